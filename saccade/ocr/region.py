"""The choice of a photo's main text among all its strips."""

import math
from collections.abc import Sequence

import numpy as np

from saccade.ocr.edges import edges_of
from saccade.ocr.strips import Strip, usual_angle, usual_height
from saccade.ocr.surfaces import Surfaces
from saccade.ocr.text import TextRegion
from saccade.pictures import Pixels
from saccade.views.drawing import Box

_NEAR_LINES = 2.0
_MARGIN_LINES = 3.0
_MIN_MARGIN = 0.04  # of the photo: the smaller the print, the more of its lines the detector misses
_MIN_SHARE = 0.15


def main_region(photo: Pixels, strips: Sequence[Strip]) -> TextRegion:
    """The region of the group of strips that has the most text, the largest, and most central.

    Its box takes in any other group that is not much less, such as a packet's second label.
    """
    size = np.array(photo.shape[1::-1])

    def weight(group: list[Strip]) -> float:
        return sum(
            s.length / math.sqrt(s.height) * s.score * (1 - math.hypot(*(s.centre / size - 0.5)))
            for s in group
        )

    surfaces = Surfaces(photo)
    groups = _groups(strips, surfaces)
    main = max(groups, key=weight)
    least = _MIN_SHARE * weight(main)
    kept = tuple(strip for group in groups if weight(group) >= least for strip in group)
    points = np.vstack([strip.outline for strip in kept])
    line_px = float(usual_height(main))
    margin = max(_MARGIN_LINES * line_px, _MIN_MARGIN * size.max())
    corners = np.array([points.min(axis=0) - margin, points.max(axis=0) + margin]) / size

    edges = [*edges_of(*photo.shape[:2])]
    cuts = {edge: [*filter(None, map(edge.cut, main))] for edge in edges}
    cut_ends = sum(cut != "all" for edge in edges for cut in cuts[edge])
    return TextRegion(
        Box(*np.clip(corners, 0, 1).ravel().tolist()),
        line_px,
        cut=tuple(edge.side for edge in edges if cuts[edge] or edge.hides_lines(main, surfaces)),
        cuts_lines=cut_ends >= min(3, len(main) / 2),
        angle=usual_angle(main),
        photo_px=int(size.max()),
        strips=kept,
    )


def _groups(strips: Sequence[Strip], surfaces: Surfaces) -> list[list[Strip]]:
    """Group the strips that are near each other, or on one surface.

    Only the edges of their minimum spanning tree are tried, which Prim's algorithm finds.
    """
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
    near = distances.min() < _NEAR_LINES * (one.height + other.height)
    ink = min(one.height, other.height) / 2
    return near or surfaces.joins(one.middle[here], other.middle[there], ink)
