"""The policies that choose a question's frames. None of them sees the options or the answer."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from cloud_bridge.core.evidence import Evidence
from saccade import pictures
from saccade.errors import SaccadeError
from saccade.frames import Frame
from saccade.gate import GateSettings
from saccade.views.selection import evenly
from workbench.media import FPS, VideoKeyframes, frame_id

LONG_EDGE = 768  # of the baselines' frames
MAX_COUNT = 256
MAX_ALL = 7200
MAX_PICTURES = 3600  # in one request, for the baselines, which send more than a wearer would


@dataclass(frozen=True)
class FramePolicy:
    """A value of `--frames`: gate, all, or fill or uniform with a count."""

    kind: str
    count: int = 0

    @classmethod
    def parse(cls, typed: str) -> Self:
        match = re.fullmatch(r"(gate|all)|(fill|uniform)[-_ :]?([0-9]{1,9})", typed.strip().lower())
        if match is None or (match[2] and not 1 <= int(match[3]) <= MAX_COUNT):
            raise SaccadeError(
                f"{typed} is no choice of frames: use gate, fill-N, uniform-N or all, "
                f"with N from 1 to {MAX_COUNT}"
            )
        return cls(match[1] or match[2], int(match[3] or 0))

    def __str__(self) -> str:
        return f"{self.kind}-{self.count}" if self.count else self.kind


class _FrameBuffer:
    """A bounded buffer of frames at a steady rate, which halves whenever it is full."""

    def __init__(self, period_s: float, most: int) -> None:
        self._period_s, self._most, self._due = period_s, most, 0.0
        self.frames: list[tuple[float, bytes]] = []

    def add(self, frame: Frame) -> None:
        if frame.t + 1e-6 < self._due:
            return
        small = pictures.fit(frame.original(), LONG_EDGE)
        self.frames.append((frame.t, pictures.encode(small, "jpeg", 90)))
        if len(self.frames) > self._most:
            self.frames, self._period_s = self.frames[::2], 2 * self._period_s
        self._due = (math.floor(frame.t / self._period_s + 1e-6) + 1) * self._period_s


class SampledVideo:
    """The frames that some policies need from a video, collected in one pass."""

    def __init__(
        self, frames: Iterable[Frame], policies: Iterable[FramePolicy], gate: GateSettings
    ) -> None:
        kinds = {policy.kind for policy in policies}
        self._keyframes = VideoKeyframes(gate)
        self._dense, self._seconds = _FrameBuffer(1 / FPS, 4 * MAX_COUNT), _FrameBuffer(1, MAX_ALL)
        for frame in self._keyframes.watch(frames) if kinds & {"gate", "fill"} else frames:
            if kinds & {"uniform", "fill"}:
                self._dense.add(frame)
            if "all" in kinds:
                self._seconds.add(frame)
        self._end = frame.t
        self._last = Evidence(frame_id(frame.t), pictures.photo(frame.original()), 0, fresh=True)

    def evidence(
        self, policy: FramePolicy, question: str, keyframes: int, most: int, observed: bool = False
    ) -> list[Evidence]:
        """Return the policy's frames, newest first.

        The gate's choice has at most `keyframes` keyframes, and `most` pictures in all. If the
        question is about the last frame (`observed`), that frame is the fresh photo and counts as
        one of the policy's N.
        """
        photo = [self._last] if observed else []
        count = policy.count - len(photo)

        def without_photo(evidence: Iterable[Evidence]) -> list[Evidence]:
            return [each for each in evidence if not (observed and each.id == self._last.id)]

        def gated(count: int) -> list[Evidence]:
            picture = self._last.picture if observed else None
            return [*photo, *without_photo(self._keyframes.evidence(question, count, picture))]

        if policy.kind == "gate":
            return gated(min(keyframes, most - len(photo))) or [self._last]
        buffer = self._seconds if policy.kind == "all" else self._dense
        sampled = (Evidence(frame_id(t), jpeg, self._end - t) for t, jpeg in buffer.frames)
        others = without_photo(sampled)
        if policy.kind == "fill":
            return _fill(gated(count), others, policy.count)
        return [*photo, *(others if policy.kind == "all" else evenly(others, count))[::-1]]


def _fill(chosen: list[Evidence], others: Sequence[Evidence], count: int) -> list[Evidence]:
    """Top up to `count` frames, each time adding the one farthest in time from those chosen."""
    gaps = [min((abs(s.age_s - c.age_s) for c in chosen), default=math.inf) for s in others]
    while len(chosen) < count and max(gaps, default=0) > 0:
        chosen.append(others[gaps.index(max(gaps))])
        gaps = [min(g, abs(s.age_s - chosen[-1].age_s)) for g, s in zip(gaps, others, strict=True)]
    return sorted(chosen, key=lambda each: each.age_s)
