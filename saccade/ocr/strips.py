"""Strips: the places in a picture where a run of words lies, before it is read."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from saccade.pictures import Pixels

Points = NDArray[Any]
"""An array with a row of x, y for each point, in pixels."""

_LONG = 2  # times its height; a shorter strip may be one character, which has no direction
_SAME_DIRECTION = math.cos(math.radians(40))


@dataclass(frozen=True, eq=False)
class Strip:
    """A band of text: evenly spaced points along its `middle`, which may curve, and its height."""

    middle: Points
    height: float
    score: float = 1.0

    @property
    def centre(self) -> Points:
        centre: Points = self.middle.mean(axis=0)
        return centre

    @property
    def length(self) -> float:
        return math.dist(self.middle[0], self.middle[-1])

    @property
    def angle(self) -> float:
        across, down = self.middle[-1] - self.middle[0]
        return math.atan2(down, across)

    @property
    def is_long(self) -> bool:
        return self.length >= _LONG * self.height

    @property
    def outline(self) -> Points:
        """The points along its top, then those along its bottom."""
        down = self._down() * self.height / 2
        return np.vstack([self.middle - down, self.middle + down])

    def reversed(self) -> "Strip":
        return replace(self, middle=self.middle[::-1])

    def moved(self, affine: Points) -> "Strip":
        """The same strip after a 2x3 transform that keeps shapes."""
        scale = math.hypot(*affine[0, :2])
        return Strip(self.middle @ affine[:, :2].T + affine[:, 2], self.height * scale, self.score)

    def straightened(self, picture: Pixels, height: int, max_width: int) -> Pixels:
        """Cut the strip out of the picture, level and straight."""
        # Sampling skips pixels, so large text is cut out large and then shrunk.
        factor = min(math.ceil(self.height / height), 4)
        width = min(max(round(self.length * height / self.height), 8), max_width)
        along = np.linspace(0, len(self.middle) - 1, width * factor)
        across = np.linspace(-0.5, 0.5, height * factor)[:, None] * self.height
        places = np.arange(len(self.middle))
        xs, ys = (
            (np.interp(along, places, values) + across * down).astype(np.float32)
            for values, down in zip(self.middle.T, self._down(), strict=True)
        )
        large = cv2.remap(picture, xs, ys, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        return cv2.resize(large, (width, height), interpolation=cv2.INTER_AREA)

    def _down(self) -> Points:
        return np.array([-math.sin(self.angle), math.cos(self.angle)])


def rotation(radians: float) -> Points:
    """The 2x3 transform that makes a line with this slope level."""
    cos, sin = math.cos(radians), math.sin(radians)
    return np.array([[cos, sin, 0], [-sin, cos, 0]])


def amount_of_text(strips: Sequence[Strip]) -> float:
    """The length of the text in heights of a line, which is about three characters each."""
    return sum(strip.length / strip.height for strip in strips if strip.is_long)


def usual_height(strips: Sequence[Strip]) -> float:
    """The median height, with each strip counted by about how many characters it has."""
    ordered = sorted(strips, key=lambda strip: strip.height)
    counts = np.cumsum([strip.length / strip.height for strip in ordered])
    return ordered[int(np.searchsorted(counts, counts[-1] / 2))].height


def usual_angle(strips: Sequence[Strip]) -> float:
    """The slope that most of the text has, from -pi/2 to pi/2."""
    if not (long := [strip for strip in strips if strip.is_long]):
        return 0.0
    # Doubling an angle makes a direction and its opposite the same.
    directions = np.exp(2j * np.array([strip.angle for strip in long]))
    weights = np.array([strip.length for strip in long])
    alike = np.abs(directions[:, None] - directions) < 0.5
    return float(np.angle((directions * weights)[alike[np.argmax(alike @ weights)]].sum()) / 2)


def by_direction(strips: Sequence[Strip]) -> Iterator[tuple[float, list[Strip]]]:
    """Yield each slope that text has, the commonest first, with its strips all running one way."""
    while strips:
        angle = usual_angle(strips)
        agreement = {strip: math.cos(strip.angle - angle) for strip in strips}
        alike = [s for s in strips if abs(agreement[s]) > _SAME_DIRECTION]
        if alike:
            yield angle, [s if agreement[s] > 0 else s.reversed() for s in alike]
        strips = [s for s in strips if abs(agreement[s]) <= _SAME_DIRECTION]
        if not amount_of_text(strips):
            return
