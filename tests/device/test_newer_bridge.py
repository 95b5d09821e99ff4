"""The device against a later release's bridge, whose kinds, keys and commands it does not know."""

import pytest

from device.system import clock
from device.voice import commands, offline_queue
from saccade import wire
from saccade.skills.history import BankHistory
from tests.device.raw_bridge import ANSWER, BANK, command, settled, take_turn
from tests.fakes.room import worn
from tests.support import keyframe, question, until

HOLOGRAM = {"kind": "hologram", "frames": [b"\0", {"depth": 1.5}]}
CANNOT = {
    "live": "These glasses can't do that. They may need an update.",
    "queued": "These glasses can't do what you asked earlier. They may need an update.",
}


@pytest.fixture
def take(raw_bridge, room, store):
    """Takes one turn, live or queued. Returns what was said, once a later keyframe has gone up."""
    raw_bridge.extra = {"mood": "sunny", "parts": [{"a": None}]}

    async def take(how):
        if how == "queued":
            store.add_question(question("queued"))
        async with worn(raw_bridge, store={"folder": store.database.path.parent}) as glasses:
            await (take_turn(glasses, room) if how == "live" else settled(glasses))
            assert store.waiting_questions() == []
            store.add_keyframe(keyframe("later"), b"")
            glasses.uploader.hurry()
            await until(lambda: "later" in raw_bridge.records)
            assert glasses.faults.current == {}
        return room.said

    return take


@pytest.mark.parametrize("how", ["live", "queued"])
async def test_unknown_kinds_and_keys_in_a_reply_are_skipped(raw_bridge, take, how):
    raw_bridge.replies = [HOLOGRAM, ANSWER[0], HOLOGRAM, ANSWER[1], {"kind": "unknown"}]
    reminder = ["Earlier you asked: What is it?"] if how == "queued" else []
    assert await take(how) == [*reminder, "A cat."]


@pytest.mark.parametrize("how", ["live", "queued"])
async def test_an_unknown_command_is_declined_and_settled(raw_bridge, take, how):
    raw_bridge.replies = [HOLOGRAM, *command("levitate", metres=2)]
    assert await take(how) == [CANNOT[how]]
    assert len(raw_bridge.asks) == 1


@pytest.mark.parametrize("how", ["live", "queued"])
async def test_the_erasure_of_an_unknown_command_is_still_done(raw_bridge, store, take, how):
    store.add_keyframe(keyframe("secret"), b"original")
    raw_bridge.replies = command("levitate", erase=True, metres=2)
    assert await take(how) == [CANNOT[how], "I have forgotten the minute before you asked."]
    assert store.original("secret") is None
    assert "erasure" in raw_bridge.records


async def test_a_reply_that_cannot_be_read_is_not_taken_for_a_captive_portal(raw_bridge, take):
    raw_bridge.replies = command({"not": "a name"})
    assert await take("live") == ["I can't read the bridge's reply."]


async def test_a_queued_reply_that_cannot_be_read_holds_uploads_only_for_a_while(
    raw_bridge, room, store, monkeypatch
):
    monkeypatch.setattr(offline_queue.Backoff, "next", lambda _: 0)
    raw_bridge.replies = command({"not": "a name"})
    store.add_question(question("queued"))
    store.add_keyframe(keyframe("waiting"), b"")
    async with worn(raw_bridge, store={"folder": store.database.path.parent}):
        await until(lambda: "waiting" in raw_bridge.records and not store.waiting_questions())
    assert len(raw_bridge.asks) == offline_queue.MAX_SCANS + 1


async def test_unknown_keys_in_a_receipt_and_in_bank_changes_are_skipped(raw_bridge, room, store):
    raw_bridge.extra = {"quota": {"left": 5}, "signature": b"\1"}
    store.add_keyframe(keyframe("k", at=clock.device_time()), b"")
    async with worn(raw_bridge, store={"folder": store.database.path.parent}) as glasses:
        await settled(glasses)
        assert await glasses.uploader.drain()
    assert raw_bridge.records.count("k") == 1
    assert store.counts()["keyframes_sent"] >= 1
    assert BankHistory(store.database, 2).current().skills == BANK.skills
    assert room.said == []


@pytest.mark.parametrize("how", ["live", "queued"])
async def test_a_new_command_is_one_entry_and_every_ask_lists_it(
    raw_bridge, take, monkeypatch, how
):
    async def wave(handler):
        handler.speech_queue.say("Waving.")

    monkeypatch.setitem(commands.COMMANDS, "wave", commands.CommandActions(live=wave, late=wave))
    raw_bridge.replies = command("wave")
    assert await take(how) == ["Waving."]
    (ask,) = raw_bridge.asks
    assert ask["obeys"]
    assert {*ask["commands"]} == {*commands.COMMANDS} >= {*wire.FIRST_COMMANDS, "wave"}
