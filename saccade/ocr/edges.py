"""The places where text runs off the edge of a picture."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from saccade.ocr.strips import Points, Strip, usual_height
from saccade.ocr.surfaces import Surfaces
from saccade.ocr.text import Cut, Side

# Distances are in heights of a line, from a strip's outline, which is a little outside its ink.
_NO_ROOM_FOR_A_WORD = 0.3
_THROUGH_THE_INK = -0.1
_NEXT_LINE = 3.0


@dataclass(frozen=True)
class Edge:
    """One side of a picture: the axis that crosses it, and its place on that axis in pixels."""

    side: Side
    axis: int
    place: float

    def gaps(self, points: Points) -> Points:
        """The distance to each point, which is negative outside the picture."""
        places = points[:, self.axis]
        return self.place - places if self.place else places

    def gap(self, strip: Strip) -> float:
        return float(self.gaps(strip.outline).min())

    def faces(self, strip: Strip) -> bool:
        """Whether the strip runs towards this edge rather than along it."""
        return bool(np.ptp(strip.middle[:, self.axis]) > strip.length / 2)

    def cut(self, strip: Strip) -> Cut | None:
        if not self.faces(strip):
            return "all" if self.gap(strip) < _THROUGH_THE_INK * strip.height else None
        start, end = self.gaps(strip.middle[[0, -1]])
        if min(start, end) >= _NO_ROOM_FOR_A_WORD * strip.height:
            return None
        return "start" if start < end else "end"

    def hides_lines(self, strips: Sequence[Strip], surfaces: Surfaces) -> bool:
        """Whether the sheet runs off this edge about where its next line would be."""
        if len(strips) < 2 or 2 * sum(map(self.faces, strips)) > len(strips):
            return False
        last = min(strips, key=self.gap)
        on_edge = last.centre
        on_edge[self.axis] = self.place
        near = self.gap(last) < _NEXT_LINE * usual_height(strips)
        return near and surfaces.joins(last.centre, on_edge, last.height / 2)


def edges_of(height: int, width: int) -> Iterator[Edge]:
    yield from (Edge("left", 0, 0), Edge("right", 0, width))
    yield from (Edge("top", 1, 0), Edge("bottom", 1, height))
