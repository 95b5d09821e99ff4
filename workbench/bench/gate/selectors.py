"""The ways of choosing frames that are compared, each timed as it runs."""

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

import cv2

from saccade.frames import Frame
from saccade.gate import Decision, Gate, Verdict
from saccade.gate.decision import SKIP
from saccade.gate.descriptors import DescriptorExtractor
from saccade.gate.glance import Glance
from saccade.pictures import Pixels
from workbench.bench.gate.labels import FPS, sample_at


class SceneDetect:
    """PySceneDetect's ContentDetector as a gate that keeps the first frame of each scene."""

    thrift = 1.0

    def __init__(self) -> None:
        from scenedetect import ContentDetector, FrameTimecode
        from scenedetect.detector import FlashFilter

        self._detector = ContentDetector(min_scene_len=2, filter_mode=FlashFilter.Mode.SUPPRESS)
        self._timecode = FrameTimecode
        self._first = True
        self.seconds = 0.0

    def see(self, frame: Frame) -> Decision:
        """Its time leaves out the conversion from YUV that it would need on the glasses."""
        at = self._timecode(sample_at(frame.t), float(FPS))
        picture = cv2.cvtColor(frame.lores, cv2.COLOR_YUV2BGR_I420)
        started = time.perf_counter()
        cut = self._detector.process_frame(at, picture) or self._first
        self.seconds += time.perf_counter() - started
        self._first = False
        return Decision(Verdict.MAJOR, frame) if cut else SKIP

    def flush(self) -> Decision:
        return SKIP


class Shared:
    """One descriptor for the gates of a sweep, so that no frame is described twice."""

    def __init__(self, describe: DescriptorExtractor) -> None:
        self.same_view = describe.same_view
        self._describe = describe
        self.known: dict[float, Pixels] = {}
        self.seconds = 0.0

    def __call__(self, glance: Glance) -> Pixels:
        if glance.t not in self.known:
            started = time.perf_counter()
            self.known[glance.t] = self._describe(glance)
            self.seconds += time.perf_counter() - started
        return self.known[glance.t]


@dataclass
class Trial:
    """One selector's run over the clips, with a new gate for each."""

    make: Callable[[], Gate]
    describe: Shared | None = None
    kept: list[set[int]] = field(default_factory=list)
    frames: dict[Verdict, int] = field(default_factory=lambda: defaultdict(int))
    seconds: dict[Verdict, float] = field(default_factory=lambda: defaultdict(float))
    describing_s: float = 0.0

    def start_clip(self) -> None:
        self._gate = self.make()
        self.kept.append(set())

    def see(self, frame: Frame | None) -> Decision:
        """No frame means the end of the clip."""
        gate = self._gate
        if frame:  # as on the glasses, where it has just been copied out of the camera's buffer
            frame.lores = frame.lores.copy()
        described = self.describe.seconds if self.describe else 0
        started = time.perf_counter()
        decision = gate.see(frame) if frame else gate.flush()
        spent = time.perf_counter() - started
        if isinstance(gate, SceneDetect):
            spent, gate.seconds = gate.seconds, 0
        self.describing_s += self.describe.seconds - described if self.describe else 0
        self.seconds[decision.verdict] += spent
        self.frames[decision.verdict] += frame is not None
        if decision.frame:
            self.kept[-1].add(sample_at(decision.frame.t))
        return decision
