"""A USB camera, through OpenCV."""

import cv2

from device.drivers.cameras.base import Camera, CameraFault
from device.system import clock
from saccade.frames import Frame, PictureFrame


class UsbCamera(Camera):
    """A USB camera, at 1280x720 or the nearest size that it has."""

    def __init__(self, number: int) -> None:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        self._number = number
        self._capture = cv2.VideoCapture(number)
        if not self._capture.isOpened():
            raise CameraFault(f"cannot open USB camera {number}: it is not there, or it is in use")
        # USB 2 carries this size only when compressed. A camera that lacks it picks its nearest.
        self._capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        self._capture.set(cv2.CAP_PROP_FRAME_WIDTH, 1280)
        self._capture.set(cv2.CAP_PROP_FRAME_HEIGHT, 720)
        self._capture.set(cv2.CAP_PROP_BUFFERSIZE, 1)

    def read(self) -> Frame:
        self._capture.grab()  # the driver's buffer has been full since just after the last read
        done, picture = self._capture.read()
        if not done:
            raise CameraFault(f"USB camera {self._number} has stopped giving pictures")
        return PictureFrame(clock.seconds(), picture)

    def close(self) -> None:
        self._capture.release()
