"""Commands by voice and by the button."""

import re

import gpiozero
import pytest

from tests.fakes.room import worn
from tests.support import (
    held_label,
    until,
)


@pytest.mark.realtime
async def test_commands_call_no_model_and_outlast_a_restart(bridge, model, room):
    async with bridge.up():
        async with worn(bridge, gate={"daily_mb": 50}) as glasses:
            answer = await room.say(glasses, model, "What is that?")
            assert await room.say(glasses, model, "Louder, please.") == "Like this?"
            assert await room.say(glasses, model, "Slow down.") == "Like this?"
            assert await room.say(glasses, model, "Say that again.") == answer
            used = await room.say(glasses, model, "How much data have I used?")
            assert re.fullmatch(
                r"You have used 0\.\d megabytes .* data budget is 50 megabytes.", used
            )
        async with worn(bridge) as glasses:
            assert await room.say(glasses, model, "Repeat.") == "I have nothing to repeat."
    assert len(model.requests) == 1
    assert room.played[-1].max() > 14_000
    assert room.paces[-1] < 0.9


@pytest.mark.realtime
@pytest.mark.models
async def test_offline_the_button_repeats_reads_and_pauses(bridge, room, button):
    room.board.picture = held_label(("TAKE TWO TABLETS",), at=(100, 100))[:480, :640]
    async with worn(bridge, conversation={"button_pin": 17}) as glasses:
        await until(lambda: room.said)
        assert room.said[0].endswith("only the button can pause the camera.")
        await button(2)
        await until(lambda: "TAKE TWO TABLETS" in room.said, 90)
        await button(3)
        await until(lambda: room.said.count("TAKE TWO TABLETS") == 2)
        await button(long=True)
        await until(lambda: room.said[-1] == "The camera is off.")
        assert glasses.session.asked == 0


@pytest.mark.realtime
async def test_stop_watching_holds_over_a_restart_and_the_light_shows_it(
    bridge, model, room, button
):
    tables = {"camera": {"led_pin": 27}, "conversation": {"button_pin": 17}}
    light = gpiozero.Device.pin_factory.pin(27)
    async with bridge.up():
        async with worn(bridge, **tables) as glasses:
            await until(lambda: light.state)
            assert await room.say(glasses, model, "Stop watching.") == "The camera is off."
            assert not light.state
        async with worn(bridge, **tables) as glasses:
            said = await room.say(glasses, model, "What is that?")
            assert "The camera is paused, so this is from earlier pictures." in said
            assert (light.state, glasses.capture.verdicts.total()) == (False, 0)
            await button(long=True)
            await until(lambda: light.state and glasses.capture.verdicts.total())
