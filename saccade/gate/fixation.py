"""The default gate: one sharp frame of each thing that the wearer's gaze rested on."""

from collections import deque
from dataclasses import dataclass

from saccade.frames import Frame
from saccade.gate import spots
from saccade.gate.decision import MINOR, SKIP, Decision, SeenAgain, Verdict
from saccade.gate.descriptors import Descriptor
from saccade.gate.glance import Glance
from saccade.gate.scenes import Scene, SceneMemory
from saccade.gate.settings import GateSettings
from saccade.pictures import Pixels

MAX_HOLD_S = 2.0
UNBEATEN_S = 0.7  # a candidate is judged once no better frame has come for this long
BLURRED = 0.55  # of the sharpest frame in the last second
STEADY_WEIGHT = 0.35  # what steadiness counts for beside sharpness, as an exponent
UNREST_WEIGHT = 0.2  # how much newer a view has to be if it was only glimpsed
SWAY = 0.006  # the motion of a head at rest
WALKING = 0.02
RESTLESS_S = 10.0  # a picture that never rests is kept this often, however like the last
RETURN_S = 5.0  # a shorter look away is no news
SPOT_NOVELTY = 0.5
_TUNED_STEP_S = 0.25


@dataclass
class _Candidate:
    frame: Frame
    glance: Glance
    quality: float
    motion_in: float
    motion_out: float | None = None

    @property
    def unrest(self) -> float:
        return (self.motion_in + (self.motion_out or 0)) / 2


class FixationGate:
    def __init__(self, settings: GateSettings, describe: Descriptor) -> None:
        self.thrift = 1.0
        self._describe = describe
        self._same_view = describe.same_view * settings.threshold
        self._previous: Glance | None = None
        self._judged: Glance | None = None
        self._sharpness: deque[tuple[float, float]] = deque(maxlen=256)
        self._held: _Candidate | None = None
        self._held_since = 0.0
        self._described: tuple[Glance, Pixels] | None = None
        self._views = SceneMemory(settings.refresh_minutes * 60)
        self._rested = 0.0

    def see(self, frame: Frame) -> Decision:
        glance = Glance(frame)
        previous, self._previous = self._previous or glance, glance
        if self._held is None and self._judged and glance.matches(self._judged):
            self._sharpness[-1] = (frame.t, self._sharpness[-1][1])
            self._rested = frame.t
            return SKIP
        step_s = frame.t - previous.t
        motion = glance.motion(previous) * _TUNED_STEP_S / (step_s or 1)
        self._consider(frame, glance, motion)
        if self._held and (
            frame.t - self._held.frame.t >= UNBEATEN_S
            or frame.t + step_s - self._held_since >= MAX_HOLD_S - 0.01
        ):
            return self.flush()
        return SKIP

    def _consider(self, frame: Frame, glance: Glance, motion: float) -> None:
        held = self._held
        if held and held.motion_out is None:
            held.motion_out = motion
        sharpness, recent = glance.sharpness(), self._sharpness
        recent.append((frame.t, sharpness))
        while frame.t - recent[0][0] > 1.1:
            recent.popleft()
        quality = sharpness / (motion + 0.02) ** STEADY_WEIGHT
        if held and quality <= 1.02 * held.quality:  # each hold copies an original
            return
        if sharpness >= BLURRED * max([value for _, value in recent]):
            frame.hold()
            self._held = _Candidate(frame, glance, quality, motion)
            self._held_since = self._held_since if held else frame.t

    def flush(self) -> Decision:
        candidate, self._held = self._held, None
        if candidate is None:
            return SKIP
        t, at_rest = candidate.frame.t, candidate.unrest < SWAY
        self._judged = candidate.glance if at_rest else None
        vector = self._vector(candidate.glance)
        view, distance = self._views.nearest(vector, t)
        if candidate.unrest < WALKING:
            self._rested = t
        needed = self._same_view * (1 + candidate.unrest / SWAY) ** UNREST_WEIGHT
        never_rests = t - self._rested >= RESTLESS_S * self.thrift
        if view is None or distance > needed * self.thrift or never_rests:
            return self._keep(candidate, vector, min(distance / (8 * self._same_view), 1))
        if at_rest and self._has_new_spot(view, candidate.glance):
            return self._keep(candidate, vector, SPOT_NOVELTY)
        if distance > self._same_view:
            self._views.current = None
            return MINOR
        returned = view is not self._views.current and t - view.seen >= RETURN_S
        self._views.current, view.seen = view, t
        return Decision(Verdict.MINOR, again=SeenAgain(t, view.pictured)) if returned else MINOR

    def _vector(self, glance: Glance) -> Pixels:
        """Describing is the dear stage, and a picture whose layout is the same does not need it."""
        if self._described is None or not glance.has_layout_of(self._described[0]):
            self._described = (glance, self._describe(glance))
        return self._described[1]

    def _has_new_spot(self, view: Scene, glance: Glance) -> bool:
        """The current view is tried too: with a thing gone, an older one may be the nearest."""
        planes, latest = glance.planes(), self._previous or glance
        views = {view, self._views.current or view}
        if not any(spots.has_changed(each.planes, planes) for each in views):
            view.planes = planes
            return False
        if spots.has_changed(planes, latest.planes()):
            self._judged = None  # a hand on its way; what it leaves is judged next
            return False
        self._views.forget(view)
        return True

    def _keep(self, candidate: _Candidate, vector: Pixels, novelty: float) -> Decision:
        t = self._rested = candidate.frame.t
        self._views.add(vector, Scene(candidate.glance.planes(), pictured=t, seen=t))
        return Decision(Verdict.MAJOR, candidate.frame, max(novelty, 0))
