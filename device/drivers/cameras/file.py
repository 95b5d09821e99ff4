"""A video file, played in real time as if it were the camera."""

from pathlib import Path

from device.drivers.cameras.base import Camera
from device.system import clock
from saccade.frames import Frame, PictureFrame
from saccade.video import read_video


class FileCamera(Camera):
    """A camera that plays a video. Once the video has ended, it keeps showing the last picture."""

    def __init__(self, path: Path, fps: float) -> None:
        self._frames = read_video(path, fps)
        self._half_step = 0.5 / fps
        self._current = next(self._frames)
        self._started = clock.seconds()

    def read(self) -> Frame:
        now = clock.seconds()
        while not self.ended and self._current.t < now - self._started - self._half_step:
            following = next(self._frames, None)
            self._current, self.ended = following or self._current, following is None
        return PictureFrame(now, self._current.original())

    def close(self) -> None:
        self._frames.close()
