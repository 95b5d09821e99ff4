"""What a detected thing is said to be on or near."""

import numpy as np
import pytest

from cloud_bridge.perception.owlvit import Detections
from cloud_bridge.perception.places import LANDMARKS, place_of
from saccade.views.drawing import Box

KEYS = Box(0.4, 0.4, 0.5, 0.5)
TABLE = ("table", (0.1, 0.3, 0.9, 0.9), 0.4)
LAMP = ("lamp", (0.55, 0.1, 0.8, 0.5), 0.5)


def place(*landmarks, thing="keys", confirm=lambda name, box: True):
    scores = np.zeros((len(landmarks), len(LANDMARKS)))
    for row, (name, _, score) in enumerate(landmarks):
        scores[row, [*LANDMARKS].index(name)] = score
    boxes = np.array([box for _, box, _ in landmarks])
    return place_of(thing, KEYS, Detections(boxes, scores), confirm)


@pytest.mark.parametrize(
    ("landmarks", "said"),
    [
        ([TABLE], "on the table"),
        ([LAMP, TABLE], "on the table, near the lamp"),
        ([("sink", (0.3, 0.3, 0.7, 0.7), 0.3)], "in the sink"),
        ([("table", (0.45, 0.3, 0.9, 0.9), 0.4)], "near the table"),
        ([("window", (0, 0, 1, 1), 0.4)], "near the window"),
        ([("lamp", (0.7, 0.1, 0.9, 0.5), 0.5)], None),
        ([("table", TABLE[1], 0.1)], None),
        ([("kettle", (0.39, 0.39, 0.51, 0.51), 0.9)], None),
    ],
)
def test_a_place_comes_from_the_boxes(landmarks, said):
    assert place(*landmarks) == said


def test_a_landmark_that_is_not_confirmed_is_not_named():
    assert place(LAMP, TABLE, confirm=lambda name, box: name == "lamp") == "near the lamp"


def test_a_thing_is_not_placed_by_itself():
    assert place(LAMP, thing="desk lamp") is None
