"""The main text of a photo, and the sides that it runs off."""

import numpy as np
import pytest

from saccade.ocr.region import main_region
from tests.saccade.ocr.photos import strip


def region(left, top, others=(), paper_below=20):
    photo = np.zeros((360, 640, 3), np.uint8)
    photo[max(top - 20, 0) : top + 75 + paper_below, max(left - 20, 0) : left + 220] = 255
    lines = [strip(left, left + 200, top + 25 * number) for number in range(4)]
    return main_region(photo, [*lines, *others])


@pytest.mark.parametrize(
    ("left", "top", "cut", "cuts_lines"),
    [
        (200, 100, (), False),
        (0, 100, ("left",), True),
        (438, 100, ("right",), True),
        (200, 4, ("top",), False),
        (438, 282, ("right", "bottom"), True),
    ],
)
def test_the_sides_that_cut_the_text(left, top, cut, cuts_lines):
    found = region(left, top)
    assert (found.cut, found.cuts_lines) == (cut, cuts_lines)


def test_a_sheet_that_runs_off_between_two_lines_is_cut_off():
    assert region(200, 240, paper_below=100).cut == ("bottom",)
    assert region(200, 240).cut == ()


def test_a_word_in_the_background_is_left_out():
    assert region(300, 150, [strip(0, 60, 20)]) == region(300, 150)
