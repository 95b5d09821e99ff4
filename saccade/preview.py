"""A keyframe's preview: the smallest WebP that still looks like the picture."""

import math

import cv2
import numpy as np

from saccade.pictures import Pixels, encode, fit

LONG_EDGE = 512
LEAST_SSIM = 0.95
_QUALITIES = (15, 85)
_GAIN = 0.022  # the share of the loss that one more step of WebP's quality takes away
_WINDOW = (7, 7)


def preview(picture: Pixels) -> bytes:
    """Encode a preview, raising the quality until its SSIM reaches `LEAST_SSIM`.

    The quality needed varies widely: a plain wall takes a quarter of what a hedge does.
    """
    small = fit(picture, LONG_EDGE)
    similarity = _Similarity(small)
    quality, best = _QUALITIES
    while True:
        data = encode(small, "webp", quality)
        loss = 0 if quality == best else (1 - similarity(data)) / (1 - LEAST_SSIM)
        if loss <= 1:
            return data
        quality = min(quality + max(round(math.log(loss) / _GAIN), 2), best)


def ssim(picture: Pixels, encoded: bytes) -> float:
    """Structural similarity of the brightness, as scikit-image gives it by default."""
    return _Similarity(picture)(encoded)


def _moments(picture: Pixels) -> tuple[Pixels, Pixels, Pixels, Pixels]:
    """The brightness, its local mean, that mean squared, and the local mean of its square."""
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    mean = cv2.boxFilter(grey, cv2.CV_32F, _WINDOW)
    return grey, mean, mean * mean, cv2.sqrBoxFilter(grey, cv2.CV_32F, _WINDOW)


class _Similarity:
    """The SSIM of encodings against one picture, whose own statistics are computed once."""

    def __init__(self, picture: Pixels) -> None:
        self._moments = _moments(picture)

    def __call__(self, encoded: bytes) -> float:
        decoded = cv2.imdecode(np.frombuffer(encoded, np.uint8), cv2.IMREAD_COLOR)
        assert decoded is not None
        a, mean_a, squared_a, squares_a = self._moments
        b, both, each, squares = _moments(decoded)
        products = cv2.boxFilter(cv2.multiply(a, b, dtype=cv2.CV_16U), cv2.CV_32F, _WINDOW)
        both *= mean_a
        each += squared_a
        squares += squares_a
        cells = math.prod(_WINDOW)
        c1, c2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2 * (cells - 1) / cells
        numerator = cv2.multiply(both + c1 / 2, cv2.addWeighted(products, 4, both, -4, 2 * c2))
        denominator = cv2.multiply(each + c1, cv2.addWeighted(squares, 1, each, -1, c2))
        rim = min(_WINDOW[0] // 2, (min(a.shape) - 1) // 2)
        scores = cv2.divide(numerator, denominator)
        return cv2.mean(scores[rim : a.shape[0] - rim, rim : a.shape[1] - rim])[0]
