"""The interface of a gate, and the decisions that it returns."""

from dataclasses import dataclass
from enum import Enum
from typing import Protocol

from saccade.frames import Frame


class Verdict(Enum):
    """The three classes into which a gate sorts frames."""

    MAJOR = "major"  # stored and sent
    MINOR = "minor"  # counted, never stored
    SKIP = "skip"


@dataclass(frozen=True)
class SeenAgain:
    """A revisit: at `t` the wearer came back to the scene of the keyframe taken at `pictured`."""

    t: float
    pictured: float


@dataclass(frozen=True)
class Decision:
    """A gate's verdict, and the keyframe or the revisit that goes with it.

    A MAJOR decision has the `frame` to keep, which may be up to two seconds old, and its `novelty`
    from 0 to 1. A MINOR decision may have a revisit in `again`.
    """

    verdict: Verdict
    frame: Frame | None = None
    novelty: float = 0.0
    again: SeenAgain | None = None


SKIP = Decision(Verdict.SKIP)
MINOR = Decision(Verdict.MINOR)


class Gate(Protocol):
    """A filter that sees a stream of frames, one at a time, and picks the keyframes."""

    thrift: float
    """A factor on the threshold for keeping a frame: 1, or more when the data budget is low."""

    def see(self, frame: Frame) -> Decision:
        """Decide from this frame and earlier ones alone."""

    def flush(self) -> Decision:
        """Decide on whatever is still held, because the stream has ended."""
