"""The reading order of strips."""

import math
import random

import pytest

from saccade.ocr.layout import rows_in_order
from saccade.ocr.strips import by_direction, rotation
from tests.saccade.ocr.photos import strip


def order(strips, angle=0):
    """Each row as the places of its strips in the given list, which is shuffled first."""
    turned = [each.moved(rotation(-angle)) for each in strips]
    rows = rows_in_order(random.Random(0).sample(turned, len(turned)), angle)
    return [[turned.index(each) for cell in row.cells for each in cell] for row in rows]


@pytest.mark.parametrize("angle", [0, 0.3, math.pi / 2, math.pi])
def test_columns_are_read_in_turn_between_a_heading_and_a_footer(angle):
    columns = [strip(x, x + 280, y) for x in (0, 300, 600) for y in range(60, 180, 25)]
    page = [strip(100, 800, 0, 36), *columns, strip(0, 880, 220)]
    assert order(page, angle) == [[number] for number in range(len(page))]


def test_a_price_stays_with_its_item():
    rows = [(strip(0, 300, y), strip(400, 460, y + 6)) for y in range(0, 100, 25)]
    assert order([each for row in rows for each in row]) == [[0, 1], [2, 3], [4, 5], [6, 7]]


def test_narrow_blocks_whose_lines_do_not_pair_up_are_read_in_turn():
    left = [strip(0, 120, y) for y in range(0, 120, 24)]
    right = [strip(160, 280, y) for y in range(12, 120, 24)]
    assert order(left + right) == [[number] for number in range(10)]


def test_a_gap_starts_a_paragraph_and_a_short_line_does_not_wrap():
    rows = rows_in_order([strip(0, *end) for end in ((400, 0), (150, 25), (400, 75), (400, 100))])
    assert [row.starts_paragraph for row in rows] == [True, False, True, False]
    assert [row.wrapped for row in rows] == [True, False, True, True]


@pytest.mark.parametrize("seed", range(5))
def test_every_strip_is_read_once(seed):
    rng = random.Random(seed)
    starts = [(rng.uniform(0, 900), rng.uniform(0, 400)) for _ in range(1 + 8 * seed)]
    strips = [strip(x, x + rng.uniform(5, 300), y, rng.uniform(8, 40)) for x, y in starts]
    assert sorted(each for row in order(strips) for each in row) == [*range(len(strips))]


def test_the_commonest_direction_comes_first():
    upright = [strip(0, 300, y).moved(rotation(math.pi / 2)) for y in (0, 30)]
    groups = [*by_direction([strip(0, 200, 0), upright[0], upright[1].reversed()])]
    assert [len(strips) for _, strips in groups] == [2, 1]
    for angle, strips in groups:
        assert all(math.cos(each.angle - angle) > 0.99 for each in strips)
