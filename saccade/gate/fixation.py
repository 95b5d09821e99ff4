"""The default gate: one sharp frame of each thing that the wearer's gaze rested on."""

from collections import deque
from dataclasses import dataclass

from saccade.frames import Frame
from saccade.gate import spots
from saccade.gate.decision import MINOR, SKIP, Decision, SeenAgain, Verdict
from saccade.gate.descriptors import DescriptorExtractor
from saccade.gate.glance import Glance
from saccade.gate.scenes import Scene, SceneMemory
from saccade.gate.settings import GateSettings
from saccade.pictures import Pixels

MAX_HOLD_S = 2.0
SETTLE_S = 0.7  # a candidate is judged once no better frame has come for this long
BLURRED = 0.55  # of the sharpest frame in the last second
STEADY_WEIGHT = 0.35  # what steadiness counts for beside sharpness, as an exponent
MOTION_WEIGHT = 0.2  # an exponent: how much motion raises the distance that counts as new
SWAY = 0.006  # the motion of a head at rest
WALKING = 0.02
RESTLESS_S = 10.0  # while the camera never rests, a frame is kept at least this often
REVISIT_S = 5.0  # a shorter look away does not count as a revisit
SPOT_NOVELTY = 0.5
_TUNED_STEP_S = 0.25  # the time between frames at which the motion thresholds were tuned


@dataclass
class _Candidate:
    """The best frame of the current fixation, with the motion just before and after it."""

    frame: Frame
    glance: Glance
    quality: float
    motion_in: float
    motion_out: float | None = None

    @property
    def motion(self) -> float:
        return (self.motion_in + (self.motion_out or 0)) / 2


class FixationGate:
    """The default gate, which keeps the best frame of a fixation if its scene is new or changed."""

    def __init__(self, settings: GateSettings, extract: DescriptorExtractor) -> None:
        self.thrift = 1.0
        self._extract = extract
        self._same_scene = extract.same_scene * settings.threshold
        self._previous: Glance | None = None
        self._last_decided: Glance | None = None
        self._sharpness: deque[tuple[float, float]] = deque(maxlen=256)
        self._held: _Candidate | None = None
        self._held_since = 0.0
        self._last_extracted: tuple[Glance, Pixels] | None = None
        self._scenes = SceneMemory(settings.refresh_minutes * 60)
        self._last_rest = 0.0

    def see(self, frame: Frame) -> Decision:
        glance = Glance(frame)
        previous, self._previous = self._previous or glance, glance
        if self._held is None and self._last_decided and glance.matches(self._last_decided):
            self._sharpness[-1] = (frame.t, self._sharpness[-1][1])
            self._last_rest = frame.t
            return SKIP
        step_s = frame.t - previous.t
        motion = glance.motion(previous) * _TUNED_STEP_S / (step_s or 1)
        self._consider(frame, glance, motion)
        if self._held and (
            frame.t - self._held.frame.t >= SETTLE_S
            or frame.t + step_s - self._held_since >= MAX_HOLD_S - 0.01
        ):
            return self.flush()
        return SKIP

    def _consider(self, frame: Frame, glance: Glance, motion: float) -> None:
        """Hold the frame as the candidate, if it is sharp and better than the one held."""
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
        t, at_rest = candidate.frame.t, candidate.motion < SWAY
        self._last_decided = candidate.glance if at_rest else None
        descriptor = self._descriptor(candidate.glance)
        scene, distance = self._scenes.nearest(descriptor, t)
        if candidate.motion < WALKING:
            self._last_rest = t
        threshold = self._same_scene * (1 + candidate.motion / SWAY) ** MOTION_WEIGHT
        never_rests = t - self._last_rest >= RESTLESS_S * self.thrift
        if scene is None or distance > threshold * self.thrift or never_rests:
            return self._keep(candidate, descriptor, min(distance / (8 * self._same_scene), 1))
        if at_rest and self._has_new_spot(scene, candidate.glance):
            return self._keep(candidate, descriptor, SPOT_NOVELTY)
        if distance > self._same_scene:
            self._scenes.current = None
            return MINOR
        revisited = scene is not self._scenes.current and t - scene.last_seen >= REVISIT_S
        self._scenes.current, scene.last_seen = scene, t
        return Decision(Verdict.MINOR, again=SeenAgain(t, scene.pictured)) if revisited else MINOR

    def _descriptor(self, glance: Glance) -> Pixels:
        """Return the descriptor. Extraction is slow, so it is reused while the layout stays."""
        if self._last_extracted is None or not glance.has_layout_of(self._last_extracted[0]):
            self._last_extracted = (glance, self._extract(glance))
        return self._last_extracted[1]

    def _has_new_spot(self, scene: Scene, glance: Glance) -> bool:
        """Whether something small has come or gone in a known scene.

        The current scene is compared too: once a thing is gone, an older scene may be the nearest.
        """
        planes, latest = glance.planes(), self._previous or glance
        scenes = {scene, self._scenes.current or scene}
        if not any(spots.has_changed(each.planes, planes) for each in scenes):
            scene.planes = planes
            return False
        if spots.has_changed(planes, latest.planes()):
            self._last_decided = None  # still changing, as when a hand passes: decide later
            return False
        self._scenes.expire(scene)
        return True

    def _keep(self, candidate: _Candidate, descriptor: Pixels, novelty: float) -> Decision:
        t = self._last_rest = candidate.frame.t
        self._scenes.add(descriptor, Scene(candidate.glance.planes(), pictured=t, last_seen=t))
        return Decision(Verdict.MAJOR, candidate.frame, max(novelty, 0))
