"""A recording in place of the microphone, and a WAV file in place of the speaker."""

import asyncio
from pathlib import Path

import numpy as np

from device.drivers.audio.base import VOICE_RATE
from device.system import clock
from saccade.errors import SaccadeError
from saccade.files import require_file
from saccade.sound import SPEECH_RATE, Samples, decode, open_wav

MAX_WAV_BYTES = 2_000_000_000
_CHUNK = SPEECH_RATE // 10


class FileMicrophone:
    """A microphone that plays a recording, in real time so that it keeps in step with a video."""

    def __init__(self, path: Path) -> None:
        require_file(path)
        self._path = path
        self._file = path.open("rb")
        self._pieces = decode(self._file, SPEECH_RATE)
        self._due: float | None = None
        try:
            self._first: Samples | None = self._next_chunk()  # a bad file is refused at once
        except SaccadeError:
            self._file.close()
            raise

    async def read(self, seconds: float = 0.08) -> Samples | None:
        chunk = await asyncio.to_thread(self._next_chunk) if self._first is None else self._first
        self._first = None
        self._due = (self._due or clock.seconds()) + len(chunk) / SPEECH_RATE
        await clock.sleep(self._due - clock.seconds())
        return chunk if len(chunk) else None

    def _next_chunk(self) -> Samples:
        chunk = np.zeros(0, np.int16)
        try:
            while len(chunk) < _CHUNK and (piece := next(self._pieces, None)) is not None:
                chunk = np.concatenate([chunk, piece])
        except SaccadeError as error:
            raise SaccadeError(f"{self._path}: {error}") from error
        return chunk

    async def aclose(self) -> None:
        self._file.close()


class FileSpeaker:
    """A speaker that writes its sounds to a WAV file, with no gaps.

    The file is whole after each sound, so it can be read meanwhile.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = path.open("wb")
        self._wav = open_wav(self._file, VOICE_RATE)

    async def play(self, sound: Samples) -> None:
        await asyncio.to_thread(self._write, sound)

    def _write(self, sound: Samples) -> None:
        if 2 * self._wav.getnframes() > MAX_WAV_BYTES:
            raise SaccadeError(f"{self._path} has reached the limit of {MAX_WAV_BYTES:,} bytes")
        self._wav.writeframes(sound.tobytes())
        self._file.flush()

    async def aclose(self) -> None:
        await asyncio.to_thread(self._wav.close)
        await asyncio.to_thread(self._file.close)


class NoSpeaker:
    """A speaker that plays nothing."""

    async def play(self, sound: Samples) -> None:
        """Do nothing. What would have been said is still in the log."""

    async def aclose(self) -> None:
        """Do nothing, since nothing was opened."""
