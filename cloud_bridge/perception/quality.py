"""The check of what is wrong with a photo, which its wearer may not see."""

from dataclasses import dataclass
from typing import Literal, Self

import cv2
import numpy as np

from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.images import pixels_of
from saccade.pictures import Pixels, fit

Fault = Literal["dark", "covered", "glare", "featureless", "blurred"]

_JUDGED_PX = 256  # blur that is gone at this size hides print, but not what a thing is
_DARK = 45  # of 255, for all but the brightest hundredth
_BLACK, _WHITE = 25, 245
_MOST = 0.6  # of the picture
_LEAST_DETAIL = 0.02
_FINGER_DETAIL, _FINGER_RED = 0.05, 2.2
_BLURRED = 1.33
_LEAST_EDGE = 2.0


@dataclass(frozen=True)
class Photo:
    """A picture that has been decoded and checked, with its worst `fault` if it has one.

    `original` is a JPEG of it with more pixels, if that is on the bridge.
    """

    evidence: Evidence
    pixels: Pixels
    fault: Fault | None
    original: bytes | None = None

    @classmethod
    def of(cls, evidence: Evidence) -> Self:
        """Decode and check a picture. It blocks."""
        pixels = pixels_of(evidence.picture)
        return cls(evidence, pixels, fault_of(pixels))

    @classmethod
    def fresh(cls, id: str, picture: bytes) -> Self:
        """The photo that was taken for a question. It blocks."""
        return cls.of(Evidence(id, picture, 0, fresh=True))


def fault_of(picture: Pixels) -> Fault | None:
    """The worst fault. It may not matter: a plain wall still has a colour."""
    small = fit(picture, _JUDGED_PX)
    grey = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
    detail, soft = _detail(grey), crispness(grey) < _BLURRED
    blue, green, red, _ = cv2.mean(small)
    if np.percentile(grey, 99) < _DARK and red < _DARK:
        return "dark"
    # Light that has come through a finger is red.
    if detail < _FINGER_DETAIL and red > _FINGER_RED * max(green, blue):
        return "covered"
    if soft or detail < _LEAST_DETAIL:
        if np.mean(grey < _BLACK) > _MOST:
            return "covered"
        if np.mean(grey > _WHITE) > _MOST:
            return "glare"
        return "featureless" if detail < _LEAST_DETAIL else "blurred"
    return None


def _detail(grey: Pixels) -> float:
    """The share of the picture that has edges or texture, and not only shading or grain."""
    plane = grey.astype(np.float32)
    band = cv2.GaussianBlur(plane, (0, 0), 1) - cv2.GaussianBlur(plane, (0, 0), 3)
    return float(np.mean(np.abs(band) > 3))


def crispness(grey: Pixels) -> float:
    """How much steeper its strongest edges are than after a blur, in the worse direction.

    An edge that is blurred already hardly changes. A bare wall has none, and counts as sharp.
    """
    plane = grey.astype(np.float32)
    both = (plane, cv2.GaussianBlur(plane, (0, 0), 1.5))
    ratios = [np.inf]
    for dx, dy in ((1, 0), (0, 1)):
        slopes = (np.abs(cv2.Sobel(each, cv2.CV_32F, dx, dy)) / 8 for each in both)
        own, blurred = (float(np.percentile(slope, 99.5)) for slope in slopes)
        if blurred >= _LEAST_EDGE:
            ratios.append(own / blurred)
    return min(ratios)
