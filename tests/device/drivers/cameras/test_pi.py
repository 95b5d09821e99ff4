"""The Pi's camera, on a fake picamera2."""

import importlib.abc
import sys

import cv2
import numpy as np
import pytest

from device.drivers.cameras.base import CameraFault
from device.drivers.cameras.pi import PiCamera
from saccade.frames import PictureFrame
from tests.fakes.picamera import Board
from tests.support import scene


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        (ModuleNotFoundError("no", name="libcamera"), "--system-site-packages"),
        (ValueError("numpy.dtype size changed"), "a numpy from pip may clash"),
    ],
)
def test_a_broken_import_names_its_fix(monkeypatch, error, advice):
    class Broken(importlib.abc.MetaPathFinder):
        def find_spec(self, name, path, target=None):
            if name == "libcamera":
                raise error

    monkeypatch.setattr(sys, "meta_path", [Broken(), *sys.meta_path])
    with pytest.raises(CameraFault, match=advice):
        PiCamera()


def test_row_padding_reaches_neither_the_gate_nor_the_picture(monkeypatch):
    board = Board(monkeypatch, sensor=(704, 576))
    board.picture = scene(1, (704, 576))
    frame = PiCamera().read()
    assert np.array_equal(frame.lores, PictureFrame(0, board.picture).lores)
    assert cv2.PSNR(frame.original(), board.picture) > 25


@pytest.mark.parametrize(
    ("sensor", "size"),
    [((4608, 2592), (2304, 1296)), ((3280, 2464), (1640, 1232)), ((1456, 1088), (1456, 1088))],
)
def test_the_whole_field_of_view_is_kept(monkeypatch, sensor, size):
    board = Board(monkeypatch, sensor)
    PiCamera()
    assert board.configurations[0]["main"]["size"] == size
