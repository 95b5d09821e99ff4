import asyncio
import importlib.abc
import sys
import threading
from contextlib import asynccontextmanager

import cv2
import numpy as np
import pytest

from device.capture import loop as watcher_module
from device.capture.loop import CaptureLoop
from device.capture.recorder import CapturePolicy
from device.drivers.cameras.base import CameraFault
from device.drivers.cameras.pi import PiCamera
from device.drivers.cameras.usb import UsbCamera
from device.settings import CameraSettings
from device.system.faults import Faults
from saccade.frames import PictureFrame
from saccade.gate import GateSettings, Verdict
from tests.fakes.picamera import Board
from tests.support import scene, until


def decoded(data):
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)


async def usual():
    return CapturePolicy(GateSettings())


@asynccontextmanager
async def watching(store, spoken=None, **settings):
    faults = Faults((spoken if spoken is not None else []).append)
    camera = CameraSettings(fps=30, **settings)
    watcher = CaptureLoop(PiCamera, camera, usual, store, faults, lambda: None)
    task = asyncio.create_task(watcher.run())
    try:
        yield watcher
    finally:
        task.cancel()
        await watcher.close()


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


async def test_red_stays_red_and_a_sideways_camera_is_turned(monkeypatch, store):
    Board(monkeypatch).picture[:, :320] = (0, 0, 255)
    async with watching(store, rotate=90) as watcher:
        (keyframe,) = await until(lambda: store.batch(1))
        for picture in map(decoded, (keyframe.picture, (await watcher.photo()).photo)):
            assert picture.shape[0] > picture.shape[1]
            assert np.allclose(picture[20, 20], (0, 0, 255), atol=12)
            assert picture[-20].max() < 12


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


async def test_a_hang_is_spoken_once_and_no_old_frame_passes_as_new(monkeypatch, store):
    monkeypatch.setattr(watcher_module, "STEP_DEADLINE_S", 0.3)
    monkeypatch.setattr(watcher_module, "PHOTO_DEADLINE_S", 0.1)
    board, spoken, earlier = Board(monkeypatch), [], {*threading.enumerate()}
    async with watching(store, spoken) as watcher:
        await until(lambda: watcher.verdicts)
        board.responding.clear()
        await until(lambda: spoken)
        assert [await watcher.photo() for _ in range(5)] == [None] * 5
        assert [each.name for each in {*threading.enumerate()} - earlier].count("camera") == 1
        seen = watcher.verdicts.total()
        board.responding.set()
        await until(lambda: watcher.verdicts.total() > seen)
    assert spoken == ["The camera is not working."]


async def test_a_camera_that_disappears_is_opened_again(monkeypatch, store):
    board, spoken = Board(monkeypatch), []
    async with watching(store, spoken) as watcher:
        await until(lambda: watcher.verdicts[Verdict.MAJOR])
        board.connected = False
        await until(lambda: spoken)
        board.connected, board.picture = True, scene(2)
        await until(lambda: store.counts()["keyframes_stored"] == 2)
    assert board.buffers_out == 0


@pytest.mark.parametrize("autofocus", [True, False])
async def test_500_photos_configure_the_camera_once(monkeypatch, store, autofocus):
    board = Board(monkeypatch, sensor=(64, 48), autofocus=autofocus)
    board.picture = scene(0, (320, 240))
    async with watching(store) as watcher:
        assert all([await watcher.photo() for _ in range(500)])
    assert len(board.configurations) == 1
    assert board.calls.count("cycle") == (500 if autofocus else 0)


async def test_the_photo_is_the_sharpest_of_its_frames(monkeypatch, store):
    board, sharp = Board(monkeypatch, sensor=(640, 480)), scene(3)
    blurred = [cv2.blur(sharp, (15, 1)), cv2.blur(sharp, (1, 15))]
    views = iter([blurred[0], sharp, blurred[1]])
    capture = board.capture_request

    def capture_next(wait):
        board.picture = next(views)
        return capture(wait)

    board.capture_request = capture_next
    watcher = CaptureLoop(PiCamera, CameraSettings(), usual, store, Faults(print), print)
    photo = decoded((await watcher.photo()).photo)
    await watcher.close()
    assert max([sharp, *blurred], key=lambda view: cv2.PSNR(photo, view)) is sharp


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
