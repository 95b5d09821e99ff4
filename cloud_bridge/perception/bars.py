"""The search for patches of parallel bars, which shows a barcode that is too small to decode."""

import cmath
import math
from dataclasses import dataclass

import cv2
import numpy as np

from saccade.pictures import Pixels, fit

WITH_MARGINS = 1.7  # the width of a straightened patch, in widths of its bars

_WINDOW_PX = 13
_LEAST_COHERENCE = 0.7  # the share of a window's gradients that must lie in one direction
_LEAST_SLOPE = 2.0  # grey levels a pixel
_MAX_PATCHES = 30


@dataclass(frozen=True)
class Bars:
    """A patch of parallel bars: its centre and size in pixels, and how like a barcode it is.

    `width` is across the bars, in the direction `angle` (radians clockwise from the x axis).
    """

    x: float
    y: float
    width: float
    height: float
    angle: float
    score: float = 0

    def covers(self, other: "Bars") -> bool:
        offset = complex(other.x - self.x, other.y - self.y) * cmath.rect(1, -self.angle)
        return abs(offset.real) < self.width / 2 and abs(offset.imag) < self.height / 2


def find_bars(grey: Pixels, long_edge: int) -> list[Bars]:
    """The patches that show when the picture is shrunk to `long_edge`, the likeliest first."""
    small = fit(grey, long_edge)
    gradients, scale = _Gradients(small), max(grey.shape) / max(small.shape)
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(gradients.striped())
    patches = []
    for label in 1 + np.argsort(-boxes[1:count, cv2.CC_STAT_AREA])[:_MAX_PATCHES]:
        left, top, width, height, _ = boxes[label]
        ys, xs = np.nonzero(labels[top : top + height, left : left + width] == label)
        if bars := gradients.measure(xs + left, ys + top, scale):
            patches.append(bars)
    distinct: list[Bars] = []
    for bars in sorted(patches, key=lambda bars: -bars.score):
        if not any(each.covers(bars) for each in distinct):
            distinct.append(bars)
    return distinct


class _Gradients:
    """A picture's structure tensor: the strength and direction of the edges around each pixel."""

    def __init__(self, grey: Pixels) -> None:
        dx, dy = (cv2.Scharr(grey, cv2.CV_32F, x, 1 - x, scale=1 / 32) for x in (1, 0))
        # A gradient's angle is doubled, so that the two edges of a bar add up.
        self._cos, self._sin, self._energy, self._net_x, self._net_y = (
            cv2.blur(each, (_WINDOW_PX, _WINDOW_PX))
            for each in (dx * dx - dy * dy, 2 * dx * dy, dx * dx + dy * dy, dx, dy)
        )

    def striped(self) -> Pixels:
        """A mask of the pixels that lie among parallel edges."""
        # A lone edge has one direction too, but its gradients do not cancel as those of bars do.
        aligned = cv2.magnitude(self._cos, self._sin) - 2 * (self._net_x**2 + self._net_y**2)
        mask = (aligned > _LEAST_COHERENCE * self._energy) & (self._energy > _LEAST_SLOPE**2)
        return cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))

    def measure(self, xs: Pixels, ys: Pixels, scale: float) -> Bars | None:
        """The whole patch that these pixels are part of, since a wide bar splits the mask."""
        direction = complex(self._cos[ys, xs].mean(), self._sin[ys, xs].mean())
        energy, angle = float(self._energy[ys, xs].mean()), cmath.phase(direction) / 2
        if abs(direction) < _LEAST_COHERENCE * energy:  # a curve, such as a ring
            return None
        across, centre = cmath.rect(1, angle), complex(xs.mean(), ys.mean())
        height = math.sqrt(12) * float(((xs + 1j * ys) / across).imag.std())

        rows, columns = self._energy.shape
        reach = max(rows, columns)
        line = centre + across * np.arange(-reach, reach + 1)
        inside = (line.real >= 0) & (line.real < columns) & (line.imag >= 0) & (line.imag < rows)
        at = line.imag.astype(int).clip(0, rows - 1), line.real.astype(int).clip(0, columns - 1)
        aligned = self._cos[at] * math.cos(2 * angle) + self._sin[at] * math.sin(2 * angle)
        barred = inside & (aligned > 0.6 * self._energy[at]) & (aligned > energy / 12)
        steps = np.flatnonzero(barred)
        if not len(steps):
            return None
        runs = np.split(steps, 1 + np.flatnonzero(np.diff(steps) > _WINDOW_PX / 2))
        run = min(runs, key=lambda each: np.abs(each - reach).min())
        width = float(run[-1] - run[0])
        if width < 2.5 * _WINDOW_PX:
            return None
        centre = (line[run[0]] + line[run[-1]]) / 2 * scale
        score = float(np.sqrt(aligned[run]).sum()) * min(height, width / 2)
        return Bars(centre.real, centre.imag, width * scale, height * scale, angle, score)


def straighten(grey: Pixels, bars: Bars, size: tuple[int, int], slant: float = 0) -> Pixels:
    """The patch with its bars upright and a margin on either side, at `size`.

    Its rows climb by `slant`, since a code seen from an angle is not square to its bars.
    """
    width = bars.width * WITH_MARGINS
    cos, sin = math.cos(bars.angle), math.sin(bars.angle)
    zoom = max(1.0, size[0] / width)
    axes = np.array([[(cos - slant * sin) / zoom, -sin], [(sin + slant * cos) / zoom, cos]])
    whole = (round(width * zoom), max(size[1], round(bars.height)))
    origin = np.array([bars.x, bars.y]) - axes @ whole / 2
    patch = cv2.warpAffine(
        grey,
        np.column_stack([axes, origin]),
        whole,
        flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return cv2.resize(patch.astype(np.float32), size, interpolation=cv2.INTER_AREA)
