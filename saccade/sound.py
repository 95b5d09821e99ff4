"""Sound as mono 16-bit samples, and its encodings."""

import io
import wave
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import av
import numpy as np
from numpy.typing import NDArray

from saccade.errors import SaccadeError

Samples = NDArray[np.int16]

SPEECH_RATE = 16_000
_OPUS_BITS_PER_S = 24_000


def decode(source: BinaryIO, rate: int, container: str | None = None) -> Iterator[Samples]:
    """Yield any audio file's samples piece by piece, mixed down and resampled."""
    resampler = av.AudioResampler("s16", "mono", rate)
    try:
        with av.open(source, "r", format=container, metadata_errors="replace") as file:
            if not file.streams.audio:
                raise SaccadeError("it has no sound in it")
            for frame in file.decode(audio=0):
                yield from map(_samples, resampler.resample(frame))
            yield from map(_samples, resampler.resample(None))
    except (av.FFmpegError, EOFError, ValueError) as error:
        raise SaccadeError("it is cut off, or not a sound file") from error


def _samples(frame: av.AudioFrame) -> Samples:
    return frame.to_ndarray().reshape(-1).astype(np.int16, copy=False)


def _frame(speech: Samples) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(speech.reshape(1, -1), format="s16", layout="mono")
    frame.sample_rate = SPEECH_RATE
    return frame


def to_opus(speech: Samples) -> bytes:
    """Encode speech as Ogg Opus, about a tenth of its size."""
    data = io.BytesIO()
    with av.open(data, "w", format="ogg") as file:
        stream = file.add_stream("libopus", rate=SPEECH_RATE, layout="mono")
        stream.bit_rate = _OPUS_BITS_PER_S
        file.mux([*stream.encode(_frame(speech)), *stream.encode(None)])
    return data.getvalue()


def from_opus(data: bytes, max_seconds: float) -> Samples:
    return _concatenate(decode(io.BytesIO(data), SPEECH_RATE, "ogg"), max_seconds)


def _concatenate(decoded: Iterable[Samples], max_seconds: float) -> Samples:
    pieces, length = [np.zeros(0, np.int16)], 0
    for piece in decoded:
        pieces.append(piece)
        length += len(piece)
        if length > max_seconds * SPEECH_RATE:
            raise SaccadeError(f"it is longer than the limit of {max_seconds:g} s")
    return np.concatenate(pieces)


class OpusEncoder:
    """An encoder of the wearer's speech for upload as it is spoken, in Opus packets of 20 ms.

    It uses no Ogg container, which would hold packets back until a page was full.
    """

    def __init__(self) -> None:
        self._codec = av.AudioCodecContext.create("libopus", "w")
        self._codec.sample_rate, self._codec.layout = SPEECH_RATE, "mono"
        self._codec.format, self._codec.bit_rate = "s16", _OPUS_BITS_PER_S

    def encode(self, speech: Samples) -> list[bytes]:
        return [bytes(each) for each in self._codec.encode(_frame(speech))] if len(speech) else []


def from_packets(packets: Iterable[bytes], max_seconds: float) -> Samples:
    def pieces() -> Iterator[Samples]:
        codec = av.AudioCodecContext.create("libopus", "r")
        codec.layout = "mono"
        resampler = av.AudioResampler("s16", "mono", SPEECH_RATE)
        try:
            for packet in packets:
                for frame in codec.decode(av.Packet(packet)):
                    yield from map(_samples, resampler.resample(frame))
        except av.FFmpegError as error:
            raise SaccadeError("it is not Opus") from error

    return _concatenate(pieces(), max_seconds)


def to_wav(speech: Samples) -> bytes:
    data = io.BytesIO()
    with open_wav(data, SPEECH_RATE) as file:
        file.writeframes(speech.tobytes())
    return data.getvalue()


def open_wav(target: BinaryIO, rate: int) -> wave.Wave_write:
    file = wave.open(target, "wb")  # noqa: SIM115 - the caller closes it
    file.setparams((1, 2, rate, 0, "NONE", ""))
    return file
