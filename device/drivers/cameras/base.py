"""What the device needs of a camera."""

from typing import Protocol

from saccade.errors import SaccadeError
from saccade.frames import Frame


class CameraFault(SaccadeError):
    """The hardware failed, and opening it again may help."""

    def __init__(self, message: str) -> None:
        super().__init__(message, "The camera is not working.")


class Camera(Protocol):
    """Every method may block, and all are called from one thread."""

    ended: bool

    def read(self) -> Frame:
        """What the camera sees now, timed by `device.system.clock`."""

    def focus(self) -> None:
        """Focus afresh, if it can."""

    def spare(self, power: bool) -> None:
        """Run the sensor slowly, or at its usual rate, if it can."""

    def close(self) -> None: ...
