"""The search for patches of parallel bars, which shows a barcode that is too small to decode."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from saccade.pictures import Pixels, fit

_LEAST_COHERENCE = 0.7
_LEAST_SLOPE = 3.0  # grey levels a pixel
_LEAST_SIDE_PX = 10
_WINDOW_PX = 13


@dataclass(frozen=True)
class Bars:
    """A patch of parallel bars, in pixels.

    `width` is measured across the bars, in the direction `degrees` clockwise from the x axis.
    """

    x: float
    y: float
    width: float
    height: float
    degrees: float
    score: float


def find_bars(grey: Pixels, long_edge: int) -> list[Bars]:
    """The patches that show when the picture is shrunk to `long_edge`, the likeliest first."""
    small = fit(grey, long_edge)
    scale = max(grey.shape) / max(small.shape)
    dx, dy = (cv2.Scharr(small, cv2.CV_32F, *order, scale=1 / 32) for order in ((1, 0), (0, 1)))
    # The structure tensor: a gradient's angle is doubled, so that a bar's two edges add up.
    cos, sin, energy, net_x, net_y = (
        cv2.blur(each, (_WINDOW_PX, _WINDOW_PX))
        for each in (dx * dx - dy * dy, 2 * dx * dy, dx * dx + dy * dy, dx, dy)
    )
    # A lone edge also has one direction, but its gradients do not cancel as those of bars do.
    aligned = cv2.magnitude(cos, sin) - 2 * (net_x * net_x + net_y * net_y)
    mask = ((aligned > _LEAST_COHERENCE * energy) & (energy > _LEAST_SLOPE**2)).astype(np.uint8)
    # Opening removes thin lines, and closing then joins the patches either side of a wide bar.
    mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(mask)
    found = []
    for label in sorted(range(1, count), key=lambda each: -boxes[each, cv2.CC_STAT_AREA])[:40]:
        left, top, width, height, _ = boxes[label]
        ys, xs = np.nonzero(labels[top : top + height, left : left + width] == label)
        ys, xs = ys + top, xs + left
        angle = math.atan2(sin[ys, xs].sum(), cos[ys, xs].sum()) / 2
        c, s = math.cos(angle), math.sin(angle)
        across, along = xs * c + ys * s, ys * c - xs * s
        width, height = float(np.ptp(across)), float(np.ptp(along))
        if width < 2 * _WINDOW_PX or height < 5:
            continue
        u, v = across.min() + width / 2, along.min() + height / 2
        score = float(np.sqrt(aligned[ys, xs]).sum()) * min(1, width / height)
        place = (u * c - v * s, u * s + v * c, width, height)
        x, y, width, height = (float(scale * each) for each in place)
        found.append(Bars(x, y, width, height, math.degrees(angle), score))
    return sorted(found, key=lambda bars: -bars.score)


def straighten(grey: Pixels, bars: Bars, size: tuple[int, int], margin: float) -> Pixels:
    """The patch with its bars upright, at `size`, with a `margin` of its width on either side."""
    width, height = bars.width * (1 + 2 * margin), bars.height
    c, s = math.cos(math.radians(bars.degrees)), math.sin(math.radians(bars.degrees))
    zoom = max(1.0, size[0] / width)
    axes = np.array([[c / zoom, -s], [s / zoom, c]])
    whole = (round(width * zoom), max(1, round(height)))
    origin = np.array([bars.x, bars.y]) - axes @ whole / 2
    patch = cv2.warpAffine(
        grey,
        np.column_stack([axes, origin]),
        whole,
        flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return cv2.resize(patch, size, interpolation=cv2.INTER_AREA)
