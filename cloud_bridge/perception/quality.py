"""The check of whether a photo is too dark or blurred, which its wearer may not see."""

import cv2
import numpy as np

from cloud_bridge.core.images import pixels_of
from saccade.pictures import Pixels, fit

_DARK = 45  # of 255, for all but the brightest hundredth
_BLURRED = 1.25
_LEAST_EDGE = 2.0
_JUDGED_PX = 480


def photo_warning(photo: bytes) -> str:
    """A sentence that says what is wrong with the photo, or nothing."""
    grey = cv2.cvtColor(fit(pixels_of(photo), _JUDGED_PX), cv2.COLOR_BGR2GRAY)
    if np.percentile(grey, 99) < _DARK:
        return "It's too dark to see well."
    return "The picture is blurred, so hold still." if crispness(grey) < _BLURRED else ""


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
