"""picamera2 and libcamera, with padded rows, few buffers and a sensor that can hang."""

import sys
import threading
from functools import cache
from types import SimpleNamespace

import cv2
import numpy as np


@cache
def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


def padded(picture, size):
    """YUV420 as the driver lays it out, with noise in the padding."""
    width, height = size
    planes = cv2.cvtColor(
        cv2.resize(picture, size, interpolation=cv2.INTER_AREA), cv2.COLOR_BGR2YUV_I420
    )
    stride = (width // 128 + 1) * 128
    array = noise(height * 3 // 2, stride).copy()
    array[:height, :width] = planes[:height]
    array[height:].reshape(height, -1)[:, : width // 2] = planes[height:].reshape(height, -1)
    return array


class Request:
    def __init__(self, board):
        self._board, self._picture, self._released = board, board.picture, False
        board.buffers_out += 1

    def make_array(self, name):
        assert not self._released, "the buffer has gone back to the driver"
        return padded(self._picture, self._board.configurations[-1][name]["size"])

    def release(self):
        assert not self._released
        self._released = True
        self._board.buffers_out -= 1


class Board:
    """Install it, then set `picture`, clear `responding` or change `connected`."""

    def __init__(self, monkeypatch, sensor=(1280, 960), autofocus=True):
        self.picture = np.zeros((480, 640, 3), np.uint8)
        self.sensor_resolution = sensor
        self.camera_controls = {"AfMode": (0, 2, 0)} if autofocus else {}
        self.camera_controls["FrameDurationLimits"] = (17_849, 1_000_000, None)
        self.configurations, self.calls = [], []
        self.buffers_out, self.connected = 0, True
        self.responding = threading.Event()
        self.responding.set()
        modes = SimpleNamespace(AfModeEnum=SimpleNamespace(Continuous="continuous"))
        colours = SimpleNamespace(Smpte170m=lambda: "smpte170m")
        monkeypatch.setitem(
            sys.modules, "libcamera", SimpleNamespace(controls=modes, ColorSpace=colours)
        )
        monkeypatch.setitem(sys.modules, "picamera2", SimpleNamespace(Picamera2=self))

    def __call__(self):
        return self

    def global_camera_info(self):
        return [{"Model": "imx708"}] * self.connected

    def create_video_configuration(self, **configuration):
        return configuration

    def configure(self, configuration):
        self.configurations.append(configuration)

    def camera_configuration(self):
        return self.configurations[-1]

    def set_controls(self, controls):
        if unknown := controls.keys() - self.camera_controls.keys():
            raise RuntimeError(f"Control {unknown} is not advertised by libcamera")
        self.calls += controls.values()

    def autofocus_cycle(self, wait):
        self.set_controls({"AfMode": "cycle"})

    def capture_request(self, wait):
        self.responding.wait()  # a wedged driver ignores the timeout
        if not self.connected or self.buffers_out >= self.configurations[-1]["buffer_count"]:
            raise TimeoutError
        self.calls.append("capture")
        return Request(self)

    def start(self):
        self.calls.append("start")

    def cancel_all_and_flush(self):
        self.calls.append("flush")

    def close(self):
        self.calls.append("close")
