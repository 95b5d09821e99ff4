"""The time of day, from receipts."""

import pytest

from device.system import clock
from device.system.wall_clock import WallClock


def test_a_slow_receipt_does_not_spoil_a_quick_one_and_a_step_is_followed(monkeypatch):
    monkeypatch.setattr(clock, "seconds", lambda: 100)
    wall = WallClock()
    assert wall.utc() is None
    wall.observe(5010, 9.9, 10.1)
    wall.observe(5020.5, 20, 40)
    wall.assume(7000)
    assert wall.utc() == pytest.approx(5100)
    wall.observe(9050, 49.9, 50.1)
    assert wall.utc() == pytest.approx(9100)
