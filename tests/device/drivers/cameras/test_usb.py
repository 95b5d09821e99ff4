"""A USB camera."""

import cv2
import numpy as np
import pytest

from device.drivers.cameras.base import CameraFault
from device.drivers.cameras.usb import UsbCamera
from tests.support import scene


def test_a_usb_camera_skips_its_stale_frame_and_reports_unplugging(monkeypatch):
    class Capture:
        def __init__(self, number):
            self.frames = [scene(1), scene(2)]

        def isOpened(self):
            return True

        def set(self, name, value):
            return False

        def read(self):
            return (True, self.frames.pop(0)) if self.frames else (False, None)

        grab = read

    monkeypatch.setattr(cv2, "VideoCapture", Capture)
    camera = UsbCamera(0)
    assert np.array_equal(camera.read().original(), scene(2))
    with pytest.raises(CameraFault, match="stopped giving pictures"):
        camera.read()
