"""Small print in a full-size picture, so that a skill has something to crop."""

import cv2

from saccade.pictures import Pixels


def print_label(picture: Pixels) -> None:
    picture[500:760, 1500:1800] = 240
    for row in range(8):
        place = 1515, 535 + 28 * row
        cv2.putText(picture, "TWO TABLETS A DAY", place, 0, 0.8, (20, 20, 20), 2, cv2.LINE_AA)
