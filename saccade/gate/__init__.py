"""The gate: the filter that decides which camera frames are worth keeping."""

from collections.abc import Iterable, Iterator

from saccade.frames import Frame
from saccade.gate.decision import Decision, Gate, SeenAgain, Verdict
from saccade.gate.descriptors import HandmadeExtractor, LearnedExtractor
from saccade.gate.fixation import FixationGate
from saccade.gate.paper import PaperGate
from saccade.gate.settings import GateName, GateSettings

__all__ = [
    "Decision",
    "Gate",
    "GateName",
    "GateSettings",
    "SeenAgain",
    "Verdict",
    "decide",
    "make_gate",
]


def make_gate(settings: GateSettings) -> Gate:
    """Return a new gate of the kind that the settings name."""
    if settings.name == "paper":
        return PaperGate()
    extractor = LearnedExtractor() if settings.name == "fixation" else HandmadeExtractor()
    return FixationGate(settings, extractor)


def decide(gate: Gate, frames: Iterable[Frame]) -> Iterator[tuple[Frame, Decision]]:
    """Run a gate over a stream that ends, pairing each decision with the frame just seen."""
    frame = None
    for frame in frames:
        yield frame, gate.see(frame)
    if frame is not None and (last := gate.flush()).verdict is not Verdict.SKIP:
        yield frame, last
