"""The object detector, with its real models."""

import pytest

from cloud_bridge.perception.objects import ObjectDetector
from saccade import pictures
from saccade.video import read_video
from tests.support import ROOT

pytestmark = pytest.mark.models


def test_a_thing_is_found_only_in_the_picture_that_shows_it():
    frames = [*read_video(ROOT / "workbench/sample/scene.mp4", 0.5)]
    cup, cat = (
        pictures.encode(pictures.fit(frames[n].original(), 512), "jpeg", 80) for n in (0, -1)
    )
    detector = ObjectDetector()
    index, spoon = detector.search([cat, cup], "spoon")
    assert index == 1
    assert spoon.box.x0 > 0.45
    assert detector.search([cat, cup], "passport") is None
