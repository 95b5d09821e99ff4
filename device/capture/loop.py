"""Reading the camera at a steady rate, and taking a fresh photo for each question."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from device.capture.recorder import CapturePolicy, KeyframeRecorder
from device.drivers.cameras.base import Camera, CameraFault
from device.settings import CameraSettings
from device.storage.store import DeviceStore
from device.system import clock
from device.system.faults import Backoff, Faults
from device.system.process import FULL_SIZE, give_back_memory
from saccade import pictures
from saccade.frames import Frame, sharpness
from saccade.gate import Verdict
from saccade.worker import Worker

STEP_DEADLINE_S = 15.0
PHOTO_DEADLINE_S = 8.0
PHOTO_TRIES = 3
_PHOTO_QUALITY = 88
_LONGEST_PAUSE_S = 20

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Shot:
    """`photo` goes up with the question. `original` stays, and has this long edge."""

    photo: bytes
    original: bytes
    long_edge: int


class _Paused(Exception):
    """The camera was paused while this call waited for its thread."""


class CaptureLoop:
    """The camera and the gate are touched only on one worker thread."""

    def __init__(
        self,
        open_camera: Callable[[], Camera],
        settings: CameraSettings,
        pace: Callable[[], Awaitable[CapturePolicy]],
        store: DeviceStore,
        faults: Faults,
        stored: Callable[[], None],
    ) -> None:
        self._open_camera = open_camera
        self._settings = settings
        self._pace = pace
        self._keeper = KeyframeRecorder(store, settings.rotate)
        self._store = store
        self._faults = faults
        self._stored = stored
        self._worker = Worker("camera")
        self._camera: Camera | None = None
        self.show_light: Callable[[bool], None] = lambda _: None
        self.verdicts: Counter[Verdict] = Counter()
        self._saved = self.verdicts.copy()
        self._watching = asyncio.Event()
        self._watching.set()

    @property
    def paused(self) -> bool:
        return not self._watching.is_set()

    async def pause(self) -> None:
        self._watching.clear()
        await self._close_camera()
        await self.start_afresh()
        self._faults.clear("camera")

    def resume(self) -> None:
        self._watching.set()

    async def start_afresh(self) -> None:
        with suppress(TimeoutError):
            await self._worker.call(self._keeper.start_afresh, 2)

    async def run(self) -> None:
        """Returns only when a video file has ended."""
        backoff, due = Backoff(1, _LONGEST_PAUSE_S), clock.seconds()
        while not (self._camera and self._camera.ended):
            self._faults.watchdog.beat("watcher", _LONGEST_PAUSE_S)
            if self.paused:
                await self._close_camera()  # if it was too busy to close when asked
                await clock.wait_for(self._watching, _LONGEST_PAUSE_S / 2)
                continue
            pace = await self._pace()
            try:
                step = partial(self._step, pace)
                verdict = await self._worker.call(step, STEP_DEADLINE_S)
            except _Paused:
                continue
            except (CameraFault, TimeoutError) as error:
                hung = CameraFault("the camera hangs: check its cable and power")
                self._faults.report("camera", error if isinstance(error, CameraFault) else hung)
                await self._close_camera()
                await clock.sleep(backoff.next())
                continue
            self._faults.clear("camera")
            backoff.reset()
            self.verdicts[verdict] += 1
            if verdict is Verdict.MAJOR:
                self._stored()
                await asyncio.to_thread(self._save_counts)
            due = max(due + pace.slowdown / self._settings.fps, clock.seconds())
            await clock.sleep(due - clock.seconds())
        self._faults.watchdog.finished("watcher")

    async def photo(self) -> Shot | None:
        """The sharpest of a few frames taken now, or None if the camera fails or is paused."""
        try:
            return await self._worker.call(self._photograph, PHOTO_DEADLINE_S)
        except _Paused:
            return None
        except (CameraFault, TimeoutError) as error:
            log.warning("No photo for this question: %s", str(error) or "the camera hangs")
            return None

    async def close(self) -> None:
        await self._close_camera()
        self._worker.stop()
        await asyncio.to_thread(self._save_counts)

    def _save_counts(self) -> None:
        """Only with a keyframe and at the end: a write for each frame would wear the card."""
        unsaved, self._saved = self.verdicts - self._saved, self.verdicts.copy()
        counts = {f"frames_{verdict.value}": n for verdict, n in unsaved.items()}
        self._store.count(counts | {"ms_watched": int(1000 * unsaved.total() / self._settings.fps)})

    async def _close_camera(self) -> None:
        def close() -> None:
            camera, self._camera = self._camera, None
            if camera:
                camera.close()
                self.show_light(False)

        with suppress(TimeoutError):
            await self._worker.call(close, 2)

    def _opened(self) -> Camera:
        if self.paused:
            raise _Paused
        if self._camera is None:
            self._camera = self._open_camera()
            self.show_light(True)
        return self._camera

    def _step(self, pace: CapturePolicy) -> Verdict:
        camera = self._opened()
        camera.spare(pace.slowdown > 1)
        frame = camera.read()
        return self._keeper.see(None if camera.ended else frame, pace)

    def _photograph(self) -> Shot:
        camera = self._opened()
        camera.focus()
        give_back_memory()
        best = camera.read()
        for _ in range(PHOTO_TRIES - 1):
            best.hold()
            best = max(best, camera.read(), key=sharpness)
        with FULL_SIZE:
            return self._shot(best)

    def _shot(self, frame: Frame) -> Shot:
        picture = pictures.turn(frame.original(), self._settings.rotate)
        original = pictures.encode(picture, "jpeg", _PHOTO_QUALITY)
        return Shot(pictures.photo(picture), original, max(picture.shape[:2]))
