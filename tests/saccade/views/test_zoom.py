"""The box that is cut for a zoom."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from saccade.views import zoom
from saccade.views.drawing import Box


@given(st.lists(st.floats(0, 1), min_size=6, max_size=6))
def test_a_widened_box_holds_the_box_and_stays_in_the_frame(numbers):
    (x0, x1), (y0, y1) = sorted(numbers[:2]), sorted(numbers[2:4])
    box = zoom.widened(Box(x0, y0, x1, y1), *numbers[4:])
    assert all(0 <= each <= 1 for each in box)
    assert box.union(Box(x0, y0, x1, y1)) == pytest.approx(box)
    assert min(box.x1 - box.x0, box.y1 - box.y0) >= numbers[5] - 1e-9
