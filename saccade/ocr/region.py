"""The choice of a photo's main text among all its strips, and of the sides that it runs off."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from saccade import pictures
from saccade.ocr.strips import Points, Strip, usual_angle, usual_height
from saccade.ocr.text import Side, TextRegion
from saccade.pictures import Pixels
from saccade.views.drawing import Box

# Distances are in heights of a line.
_NEAR = 2.0
_MARGIN = 3.0
_TOUCHES = 0.4
_NEXT_LINE = 3.0

_SURFACE_EDGE = 320
_SAME_COLOUR = 30
_SIDES: dict[Side, tuple[int, int]] = {
    "left": (0, 0),
    "right": (0, 1),
    "top": (1, 0),
    "bottom": (1, 1),
}
"""For each side, the axis that crosses it and its place on that axis, as a fraction."""


class Surfaces:
    """A picture with its print smoothed away, which shows where a sheet or a label ends."""

    def __init__(self, picture: Pixels) -> None:
        self._colours = cv2.medianBlur(pictures.fit(picture, _SURFACE_EDGE), 7).astype(np.float32)
        self._scale = self._colours.shape[1] / picture.shape[1]

    def joins(self, start: Points, end: Points) -> bool:
        """Whether the colour changes only gradually, as shade does, between two points."""
        steps = max(round(math.dist(start, end) * self._scale), 4)
        last = np.array(self._colours.shape[1::-1]) - 1
        xs, ys = np.clip(np.linspace(start, end, steps) * self._scale, 0, last).astype(int).T
        colours = self._colours[ys, xs]
        return bool(np.abs(colours[3:] - colours[:-3]).max() < _SAME_COLOUR)


def main_text(picture: Pixels, strips: Sequence[Strip]) -> list[Strip]:
    """The group of strips that has the most text, the largest, and the nearest to the centre."""
    size = np.array(picture.shape[1::-1])

    def weight(strip: Strip) -> float:
        off_centre = math.hypot(*(strip.centre / size - 0.5))
        return strip.length * strip.score * (1 - off_centre)

    groups = _groups(strips, Surfaces(picture))
    return max(groups, key=lambda group: sum(map(weight, group)), default=[])


def _groups(strips: Sequence[Strip], surfaces: Surfaces) -> list[list[Strip]]:
    """Group the strips that are near each other, or on one surface.

    Only the edges of their minimum spanning tree are tried, which Prim's algorithm finds.
    """
    if not strips:
        return []
    points = np.array([strip.middle for strip in strips]) @ (1, 1j)
    gaps = np.full(len(strips), np.inf)
    nearest = np.zeros(len(strips), int)
    waiting = np.ones(len(strips), bool)
    group_of, groups, last = {0: 0}, [[strips[0]]], 0
    for _ in strips[1:]:
        waiting[last] = False
        distances = np.abs(points[:, :, None] - points[last]).min(axis=(1, 2))
        nearest[distances < gaps] = last
        gaps = np.minimum(gaps, distances)
        last = int(np.argmin(np.where(waiting, gaps, np.inf)))
        if _belong_together(strips[last], strips[nearest[last]], surfaces):
            group_of[last] = group_of[nearest[last]]
        else:
            group_of[last] = len(groups)
            groups.append([])
        groups[group_of[last]].append(strips[last])
    return groups


def _belong_together(one: Strip, other: Strip, surfaces: Surfaces) -> bool:
    distances = np.linalg.norm(one.middle[:, None] - other.middle, axis=2)
    here, there = np.unravel_index(distances.argmin(), distances.shape)
    near = distances.min() < _NEAR * (one.height + other.height)
    return near or surfaces.joins(one.middle[here], other.middle[there])


def region_of(picture: Pixels, strips: Sequence[Strip], scale: float) -> TextRegion:
    """Describe the strips of a picture, which is the photo at some `scale`."""
    size = np.array(picture.shape[1::-1])
    height = usual_height(strips)
    points = np.vstack([strip.outline for strip in strips])
    margin = _MARGIN * height
    corners = np.array([points.min(axis=0) - margin, points.max(axis=0) + margin]) / size
    surfaces = Surfaces(picture)
    cut: list[Side] = []
    cut_ends = 0
    for side, (axis, place) in _SIDES.items():
        edge = place * size[axis]
        ends = sum(_ends_at(strip, axis, edge) for strip in strips)
        cut_ends += ends
        if ends or _lines_continue(strips, axis, edge, surfaces):
            cut.append(side)
    box = Box(*np.clip(corners, 0, 1).ravel().tolist())
    cuts_lines = cut_ends >= min(3, len(strips) / 2)
    return TextRegion(box, height / scale, tuple(cut), cuts_lines, usual_angle(strips))


def _gap(strip: Strip, axis: int, edge: float) -> float:
    """The distance from the strip to an edge, in its own heights. Past the edge it is negative."""
    places = strip.outline[:, axis]
    return float(edge - places.max() if edge else places.min()) / strip.height


def _crosses(strip: Strip, axis: int) -> bool:
    return abs(strip.middle[-1, axis] - strip.middle[0, axis]) > strip.length / 2


def _ends_at(strip: Strip, axis: int, edge: float) -> bool:
    return strip.is_long and _crosses(strip, axis) and _gap(strip, axis, edge) < _TOUCHES


def _lines_continue(strips: Sequence[Strip], axis: int, edge: float, surfaces: Surfaces) -> bool:
    """Whether a line touches the edge, or the sheet runs off it where a next line would be."""
    last = min(strips, key=lambda strip: _gap(strip, axis, edge) * strip.height)
    gap = _gap(last, axis, edge)
    if gap < 0:
        return True
    if len(strips) < 3 or 2 * sum(_crosses(strip, axis) for strip in strips) > len(strips):
        return False
    on_edge = last.centre.copy()
    on_edge[axis] = edge
    near = gap * last.height < _NEXT_LINE * usual_height(strips)
    return near and surfaces.joins(last.centre, on_edge)
