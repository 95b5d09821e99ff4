"""Frames from a video file, upright, in standard range and at a chosen rate."""

import math
from collections.abc import Generator, Iterator
from pathlib import Path

import av
from av.container import InputContainer

from saccade.errors import SaccadeError
from saccade.files import require_file
from saccade.frames import Frame, PictureFrame
from saccade.hdr import to_sdr
from saccade.pictures import rotate

MAX_PIXELS = 8192 * 8192
_MISSING_END_S = 0.5  # whole files end this close to the length in their header


def read_video(path: Path, fps: float, with_last: bool = False) -> Generator[Frame, None, None]:
    """Yield the first frame at or after each multiple of 1/fps, timed from the first frame."""
    due, skipped = 0, False
    with _open(path) as container:
        for t, frame in _decode(path, container):
            tick = math.floor(t * fps + 1e-6)
            skipped = tick < due
            if not skipped:
                due = tick + 1
                yield _as_shown(container, t, frame)
        if with_last and skipped:
            yield _as_shown(container, t, frame)
    if due == 0:
        raise SaccadeError(f"{path} holds no frames: it is empty or cut off")


def read_range(
    path: Path, fps: float, first: int, last: int, rate: float | None = None
) -> Generator[Frame, None, None]:
    """Like `read_video`, for the frames numbered `first` to `last`. The last is always yielded.

    Frames are numbered from 0, at the video's own frame rate unless `rate` is given.
    """
    with _open(path) as container:
        stream = container.streams.video[0]
        own_rate = float(stream.guessed_rate or 25)
        origin = float((stream.start_time or 0) * (stream.time_base or 0))
        start, end = (origin + n / (rate or own_rate) - 0.5 / own_rate for n in (first, last))
        due = 0
        try:
            container.seek(int(max(start, 0) * av.time_base))
            for frame in container.decode(stream):
                t = frame.time - start - 0.5 / own_rate
                tick = math.floor((frame.time - start) * fps)
                if tick >= due or frame.time >= end:
                    due = tick + 1
                    yield _as_shown(container, max(t, 0), frame)
                if frame.time >= end:
                    return
        except (av.FFmpegError, TypeError) as error:
            raise SaccadeError(f"{path} is damaged, or has no timestamps") from error
    raise SaccadeError(f"{path} ends before frame {last}")


def _as_shown(container: InputContainer, t: float, frame: av.VideoFrame) -> Frame:
    transfer = container.streams.video[0].codec_context.color_trc
    picture = to_sdr(frame.to_ndarray(format="bgr24"), transfer)
    return PictureFrame(t, rotate(picture, -frame.rotation))


def duration(path: Path) -> float | None:
    """The length in seconds that the file's header gives, if any."""
    with _open(path) as container:
        return container.duration / av.time_base if container.duration else None


def _open(path: Path) -> InputContainer:
    require_file(path)
    try:
        container = av.open(str(path.resolve()), metadata_errors="replace")
    except (av.FFmpegError, EOFError) as error:
        raise SaccadeError(f"{path} cannot be read: it is cut off, or not a video") from error
    video = container.streams.video
    # FFmpeg would happily play a text file as a terminal animation.
    if not video or container.format.name == "tty" or video[0].codec_context is None:
        container.close()
        raise SaccadeError(f"{path} has no video in it")
    if video[0].width * video[0].height > MAX_PIXELS:
        container.close()
        raise SaccadeError(f"{path} has frames of more than {MAX_PIXELS:,} pixels")
    return container


def _decode(path: Path, container: InputContainer) -> Iterator[tuple[float, av.VideoFrame]]:
    stream = container.streams.video[0]
    rate = float(stream.guessed_rate or 25)
    origin: float | None = None
    count, t, reached, last_is_whole = 0, 0.0, 0.0, True
    try:
        # Every stream is read, since the header's length is that of the longest.
        for packet in container.demux():
            if packet.size:
                last_is_whole = not packet.is_corrupt
            if packet.pts is not None and packet.time_base:
                end = (packet.pts + (packet.duration or 0)) * packet.time_base
                reached = max(reached, float(end))
            if packet.stream.index != stream.index:
                continue
            for frame in stream.decode(packet):
                # A bare H.264 stream, as rpicam-vid writes, has no timestamps.
                at = count / rate if frame.pts is None else frame.time
                origin = at if origin is None else origin
                count, t = count + 1, at - origin
                yield t, frame
    except av.FFmpegError as error:
        raise SaccadeError(f"{path} is cut off or damaged at {t:.1f} s") from error
    declared_s = (container.duration or 0) / av.time_base
    if not last_is_whole or (reached and reached < declared_s - max(_MISSING_END_S, 2 / rate)):
        raise SaccadeError(f"{path} is cut off at {t:.1f} s of {declared_s:.1f} s")
