"""The sheets, labels and screens that text lies on."""

import math

import cv2
import numpy as np

from saccade import pictures
from saccade.ocr.strips import Points
from saccade.pictures import Pixels

_SURFACE_EDGE = 320
_SAME_COLOUR = 30


class Surfaces:
    """A picture with its print smoothed away, which shows where a sheet or a label ends."""

    def __init__(self, picture: Pixels) -> None:
        self._colours = cv2.medianBlur(pictures.fit(picture, _SURFACE_EDGE), 7).astype(np.float32)
        self._scale = self._colours.shape[1] / picture.shape[1]

    def joins(self, start: Points, end: Points, ink: float) -> bool:
        """Whether the colour changes only gradually, as shade does, between two points.

        A distance `ink` is skipped at each end, since large print is not smoothed away.
        """
        skipped = (end - start) * min(ink / max(math.dist(start, end), 1), 0.5)
        start, end = start + skipped, end - skipped
        steps = max(round(math.dist(start, end) * self._scale), 4)
        last = np.array(self._colours.shape[1::-1]) - 1
        xs, ys = np.clip(np.linspace(start, end, steps) * self._scale, 0, last).astype(int).T
        colours = self._colours[ys, xs]
        return bool(np.abs(colours[3:] - colours[:-3]).max() < _SAME_COLOUR)
