"""The cheap measurements that the gate makes of every frame, in a few microseconds each."""

import math
from functools import cached_property

import cv2

from saccade.frames import LORES_HEIGHT, LORES_WIDTH, Frame
from saccade.gate.spots import Planes
from saccade.pictures import Pixels, half

_NOISE_LEVELS = 6  # the most that sensor noise moves the mean of 64 pixels
_FLAT_LEVELS = 5  # a picture with less contrast than this has no layout to speak of


class Glance:
    """The measurements of one frame, made on demand from its low-resolution picture.

    It does not refer to the frame, so keeping it does not keep an original in memory.
    """

    def __init__(self, frame: Frame) -> None:
        self.t = frame.t
        self.lores = frame.lores
        self._grid: tuple[bytes, float, float] | None = None

    @cached_property
    def _cells(self) -> Pixels:
        """The mean of each 8x8 cell of Y, U and V. Rows mix, which a difference allows."""
        return half(half(half(self.lores)))

    def matches(self, other: "Glance") -> bool:
        """Whether no 8x8 cell differs in brightness or colour by more than noise."""
        return cv2.norm(self._cells, other._cells, cv2.NORM_INF) <= _NOISE_LEVELS

    def sharpness(self) -> float:
        """The energy of the gradient on every other row, read in place.

        The power makes it fall with blur about as fast as the variance of a Laplacian, which
        takes six times as long.
        """
        even, odd = self.lores[:LORES_HEIGHT:2], self.lores[1:LORES_HEIGHT:2]
        across = cv2.norm(even[:, 1:], even[:, :-1], cv2.NORM_L2SQR)
        return math.pow(across + cv2.norm(even, odd, cv2.NORM_L2SQR) + 1000, 1.35)

    def motion(self, earlier: "Glance") -> float:
        """The motion since an earlier frame, from 0 to about 1.

        Only the coarsest shapes are compared, so a swaying head counts as being at rest.
        """
        (now, mean, variance), (before, old_mean, old_variance) = self._coarse(), earlier._coarse()
        change = math.dist(now, before) ** 2 / len(now) - (mean - old_mean) ** 2
        covariance = (variance + old_variance - change) / 2
        gain = (mean + 1) / (old_mean + 1)  # flicker and exposure control are not motion
        both = variance + gain**2 * old_variance
        return max(both - 2 * gain * covariance, 0) / (both + 2 * _FLAT_LEVELS**2)

    def _coarse(self) -> tuple[bytes, float, float]:
        """A 4x3 grid, with its mean and variance. On so few cells, Python is faster than numpy."""
        if self._grid is None:
            rows = half(self.lores[4:LORES_HEIGHT:8])
            grid = cv2.resize(rows, (4, 3), None, 0, 0, cv2.INTER_AREA).tobytes()
            mean = sum(grid) / len(grid)
            self._grid = (grid, mean, math.hypot(*grid) ** 2 / len(grid) - mean**2)
        return self._grid

    def has_layout_of(self, other: "Glance") -> bool:
        """Whether the two are light and dark in the same places, whatever the exposure."""
        a, b = self._shapes(), other._shapes()
        weaker, stronger = sorted((float(a @ a), float(b @ b)))
        unexplained = stronger - max(float(a @ b), 0) ** 2 / (weaker + 1)
        return unexplained < 0.02 * stronger + 2 * a.size

    def _shapes(self) -> Pixels:
        """The brightness of each cell of a grid, less the mean."""
        grid = cv2.resize(self._cells[: LORES_HEIGHT // 8], (20, 15), interpolation=cv2.INTER_AREA)
        return grid.ravel() - cv2.mean(grid)[0]

    def planes(self) -> Planes:
        chroma = half(self.lores[LORES_HEIGHT:].reshape(LORES_HEIGHT, LORES_WIDTH // 2))
        rows = LORES_HEIGHT // 4
        return half(half(self.lores[:LORES_HEIGHT])), chroma[:rows], chroma[rows:]
