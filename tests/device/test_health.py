"""Heat and low voltage."""

import gpiozero
import pytest
from gpiozero.pins.mock import MockFactory

from device import health
from device.health import HealthMonitor
from device.system.faults import FaultReporter
from tests.fakes.room import worn
from tests.support import (
    until,
)


@pytest.mark.parametrize(
    ("reading", "slowdown", "words"),
    [({"celsius": 76}, 2, "hot"), ({"celsius": 81}, 4, "hot"), ({"alarm": 1}, 4, "power is low")],
)
async def test_heat_and_low_voltage_slow_it_for_a_while(
    store, sensors, monkeypatch, reading, slowdown, words
):
    spoken = []
    watch = HealthMonitor(store, FaultReporter(spoken.append))
    for state in (reading, {}, reading, {}):
        sensors(**state)
        await watch.check()
        assert watch.slowdown == slowdown
    assert [words in each for each in spoken] == [True]
    monkeypatch.setattr(health, "HOLD_S", 0)
    assert watch.slowdown == 1


@pytest.mark.realtime
async def test_heat_slows_the_sensor_and_the_light_shows_the_camera(
    bridge, room, sensors, monkeypatch
):
    monkeypatch.setattr(gpiozero.Device, "pin_factory", MockFactory())
    light = gpiozero.Device.pin_factory.pin(27)
    sensors(celsius=85)
    async with worn(bridge, camera={"led_pin": 27}):
        await until(lambda: (200_000, 200_000) in room.board.calls and light.state)
        room.board.connected = False
        await until(lambda: not light.state)
