"""A scenario's keyframes, chosen once from its video alone."""

import re
from collections.abc import Sequence
from dataclasses import replace

from cloud_bridge.core.evidence import Evidence
from cloud_bridge.settings import MAX_KEYFRAMES
from saccade.gate import GateSettings
from saccade.video import read_video
from workbench.arena.scenarios import Scenario
from workbench.eval.frames import Policy, Watched
from workbench.media import FPS

FOLDER = "_clip_frames"

# The authors found that frames do harm in rounds that are not about the clip.
_CITES = re.compile(r"\b(?:clip|video|footage|(?:key)?frames?|recording)\b|_clip_", re.IGNORECASE)


def cites_the_clip(question: str) -> bool:
    return bool(_CITES.search(question))


def choose(
    scenario: Scenario, policies: Sequence[Policy], gate: GateSettings
) -> dict[Policy, list[Evidence]]:
    """In the order of time. Each one's id is its name in the workspace."""
    watched = Watched(read_video(scenario.clip, FPS), policies, gate)
    return {p: _named(watched.evidence(p, "", MAX_KEYFRAMES, MAX_KEYFRAMES)) for p in policies}


def _named(frames: Sequence[Evidence]) -> list[Evidence]:
    named, stamps = [], list[str]()
    for frame in sorted(frames, key=lambda each: float(each.id)):
        stamps.append("{:02}:{:02}".format(*divmod(int(float(frame.id)), 60)))
        again = f"_{count}" if (count := stamps.count(stamps[-1])) > 1 else ""
        name = f"{FOLDER}/{stamps[-1].replace(':', '_')}{again}.jpg"
        named.append(replace(frame, id=name, label=f"[clip @ {stamps[-1]}]"))
    return named
