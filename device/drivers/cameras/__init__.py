"""The camera drivers: the Pi's camera, a USB camera and a video file."""

from device.drivers.cameras.base import Camera
from device.drivers.cameras.file import FileCamera
from device.drivers.cameras.pi import PiCamera
from device.drivers.cameras.usb import UsbCamera
from device.settings import CameraSettings


def open_camera(settings: CameraSettings) -> Camera:
    if settings.file:
        return FileCamera(settings.file, settings.fps)
    if settings.usb is not None:
        return UsbCamera(settings.usb)
    return PiCamera()
