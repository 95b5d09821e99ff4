"""Waiting for the wearer to move."""

import numpy as np
import pytest

from device.capture import movement


@pytest.mark.parametrize(
    ("levels", "longest_s", "moved", "left"),
    [
        ([100, 130, 160, 161, 90], 60, True, 1),
        ([102, 160], 0, False, 1),
        ([160, 100], 0, True, 1),
        ([100, 160, None, 160], 60, False, 1),
    ],
    ids=["comes to rest", "stays put", "never rests", "is interrupted"],
)
async def test_it_waits_for_a_new_view_that_is_at_rest(monkeypatch, levels, longest_s, moved, left):
    monkeypatch.setattr(movement, "_STEP_S", 0)
    levels, before = [*levels], np.full((24, 32), 100, np.uint8)

    async def look():
        level = levels.pop(0)
        return level and np.full_like(before, level)

    assert await movement.wait_for_movement(before, look, longest_s) is moved
    assert len(levels) == left
