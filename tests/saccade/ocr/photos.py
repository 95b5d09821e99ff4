"""Made-up photos of printed sheets, and strips where their lines would be."""

import cv2
import numpy as np

from saccade.ocr.strips import Strip
from tests.support import scene

LETTER = ["Dear Sam,", "Your parcel has arrived.", "Collect it before Friday.", "The fee is 4.50"]


def sheet(lines):
    paper = np.full((100 + 60 * len(lines), 620, 3), 245, np.uint8)
    for number, line in enumerate(lines):
        place = 50, 90 + 60 * number
        cv2.putText(paper, line, place, cv2.FONT_HERSHEY_SIMPLEX, 1.1, (20, 20, 20), 2, cv2.LINE_AA)
    return paper


def held_up(paper, degrees=0, centre=(1400, 600)):
    """A camera's original of a sheet in front of a scene, turned anticlockwise."""
    room = cv2.resize(scene(1), (2304, 1296))
    middle = paper.shape[1] / 2, paper.shape[0] / 2
    placing = cv2.getRotationMatrix2D(middle, degrees, 1)
    placing[:, 2] += np.subtract(centre, middle)
    return cv2.warpAffine(paper, placing, (2304, 1296), room, borderMode=cv2.BORDER_TRANSPARENT)


def strip(left, right, y, height=20):
    return Strip(np.linspace((left, y), (right, y), 9), height)
