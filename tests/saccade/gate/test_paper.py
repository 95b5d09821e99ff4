"""VisualClaw's gate."""

import numpy as np

from saccade.frames import PictureFrame
from saccade.gate import Verdict
from saccade.gate.paper import PaperGate, descriptor
from tests.support import scene


def verdicts(*timed):
    gate = PaperGate()
    return [gate.see(PictureFrame(t, picture)).verdict.name for t, picture in timed]


def test_the_descriptor_is_a_unit_vector_of_128():
    vector = descriptor(PictureFrame(0, scene(1)).lores)
    assert (vector.shape, round(float(np.linalg.norm(vector)), 4)) == ((128,), 1)


def test_the_ceiling_comes_after_dhash():
    moved = np.roll(scene(1), 25, axis=1)
    assert verdicts((0, scene(1)), (60, scene(1))) == ["MAJOR", "SKIP"]
    assert verdicts((0, scene(1)), (1, moved))[1] != "MAJOR"
    assert verdicts((0, scene(1)), (10, moved))[1] == "MAJOR"


def test_a_middling_change_is_minor_until_the_threshold_has_decayed():
    moved = np.roll(scene(1), 110, axis=1)
    assert verdicts((0, scene(1)), (1, moved))[1] == "MINOR"
    assert verdicts((0, scene(1)), (9.9, moved))[1] == "MAJOR"


def test_only_a_major_decision_carries_a_frame():
    gate = PaperGate()
    for t in range(40):
        decision = gate.see(PictureFrame(t / 4, np.roll(scene(t // 10), 30 * t, axis=1)))
        assert (decision.frame is not None) == (decision.verdict is Verdict.MAJOR)
