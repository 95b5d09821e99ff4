"""Timers, alarms and reminders on the whole device, with the real bridge."""

import asyncio
import time
import uuid

import pytest

from device.drivers.audio import tones
from device.storage.database import DeviceDatabase
from device.system import clock, wall_clock
from device.voice.reminders import keeper
from saccade import wire
from tests.fakes.owner import signed_in
from tests.fakes.room import worn
from tests.fakes.worker import LIST, append, doing
from tests.support import bytes_under, until

pytestmark = pytest.mark.realtime
TABLETS = "Remind me in one second to take my tablets."


@pytest.fixture
def wear(bridge, tmp_path):
    return lambda **conversation: worn(
        bridge, store={"folder": tmp_path / "device"}, conversation=conversation
    )


def reboot(monkeypatch):
    monkeypatch.setattr(clock, "_BOOT", uuid.uuid4())


async def test_after_a_boot_with_no_time_it_says_so_and_then_what_was_missed(
    bridge, model, room, wear, monkeypatch
):
    monkeypatch.setattr(keeper, "NO_TIME_S", 0.1)
    async with bridge.up(), wear() as glasses:
        said = await room.say(glasses, model, "Two seconds for the egg.")
        assert said == "Your egg timer is set for 2 seconds."
    assert not model.requests
    reboot(monkeypatch)
    async with wear():
        await until(lambda: room.has_said("I don't know the time yet"))
        await asyncio.sleep(2)
        assert not room.heard(tones.RING)
        monkeypatch.setattr(time, "time", lambda now=time.time: now() + 3600)
        wall_clock.SYNCHRONIZED.touch()
        await until(lambda: room.has_said("Your egg timer ran out at"))
    assert room.has_said("I know the time now.")


@pytest.mark.parametrize("by", ["voice", "button"])
async def test_a_reminder_outlives_a_restart_until_it_is_acknowledged(
    bridge, model, room, wear, button, by
):
    def rings():
        return sum(
            "take your tablets" in each and "is set" not in each and "again" not in each
            for each in room.said
        )

    async with bridge.up():
        async with wear() as glasses:
            await room.say(glasses, model, TABLETS)
            await until(lambda: rings() == 1)
            await until(lambda: glasses.store.reminders()[0].ringing_since)
        async with wear(button_pin=17) as glasses:
            await until(lambda: rings() == 2)
            await (room.say(glasses, model, "Got it.") if by == "voice" else button())
            await until(lambda: room.has_said("I won't ring again for your reminder"))
            assert not any(each.is_active for each in glasses.store.reminders())
    assert by == "voice" or len(model.forms) == 1


async def test_the_page_lists_it_and_an_erasure_takes_it_from_both_sides_and_says_so(
    bridge, model, room, wear, tmp_path
):
    async with bridge.up(), wear() as glasses, signed_in(bridge) as owner:
        await room.say(glasses, model, "Remind me every day at 8 a.m. to take my warfarin.")
        await until(bridge.wearer.reminders.all)
        assert "to take your warfarin : 8 AM every day" in (await owner.get("/reminders")).text
        await room.say(glasses, model, "Forget the last five minutes.")
        await until(lambda: room.has_said("1 of your timers, alarms and reminders was erased too."))
        await glasses.uploader.emptied()
        assert "warfarin" not in (await owner.get("/reminders")).text
    assert b"warfarin" not in bytes_under(tmp_path)


async def test_a_timer_outlives_a_card_that_fails_and_rings_once_when_that_is_back(
    bridge, model, room, wear
):
    async with bridge.up(), wear() as glasses:
        await room.say(glasses, model, "Set a timer for one second.")
        database: DeviceDatabase = glasses.store.database
        with database._lock:
            database._recover(OSError("Input/output error"))
        await until(lambda: room.has_said("timer is done"))
        await until(lambda: not glasses.store.reminders()[0].is_active)
        with database._lock:
            database._return_to_card()
        assert not database.in_memory
        assert [each.is_active for each in glasses.store.reminders()] == [False]


async def test_a_stop_meant_for_an_answer_neither_drops_a_ring_nor_acknowledges_it(
    bridge, model, room, wear
):
    async with bridge.up(), wear() as glasses:
        await room.say(glasses, model, TABLETS)
        room.playing_s = 60
        glasses.speech_queue.say("A long sentence.")
        await until(lambda: glasses.store.reminders()[0].ringing_since)
        assert not glasses.reminders.awaits_press
        room.playing_s = 0
        glasses.session.stop()
        await until(lambda: room.has_said("This is your reminder to take your tablets."))
        assert glasses.store.reminders()[0].ringing_since
        assert glasses.reminders.awaits_press


@pytest.mark.parametrize(
    ("reply", "said"), [("Okay.", "I won't ring again"), ("Yes.", "No change is waiting")]
)
async def test_a_reply_to_a_ring_is_no_yes_to_an_earlier_offer(
    bridge, model, room, wear, files, reply, said
):
    model.script = doing(append(LIST, "- oat milk"), unasked=True)
    async with bridge.up(), wear() as glasses:
        assert "Shall I" in await room.say(glasses, model, "What is this?")
        now, soon = clock.device_time(), {"after_s": 0.1}
        request = wire.ReminderRequest(id="r", at=now, utc=time.time(), action="set", schedule=soon)
        await glasses.reminders.carry_out(request, late=False)
        await until(lambda: room.has_said("This is your reminder"))
        assert said in await room.say(glasses, model, reply)
    assert not (files / LIST).exists()


@pytest.fixture
def files(bridge):
    return bridge.wearer.workspace.folder.root
