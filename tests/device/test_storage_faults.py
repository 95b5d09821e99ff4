"""Every command, gesture and turn on a failing store: the glasses go on, and tell the truth."""

import asyncio
import errno
import sqlite3

import pytest

from device.voice import commands, ocr, preferences
from device.voice.commands import COMMANDS, GESTURES
from saccade.database import Database
from saccade.errors import SaccadeError
from tests.device.raw_bridge import ANSWER, command, settled, take_turn
from tests.fakes.room import worn
from tests.support import files_under, keyframe, question, until

NO_STORE = "I can't use my card just now."
NOT_SAVED = "I can't write to my card, so that will not last past a restart."
NOT_ERASED = "The bridge has forgotten it, but I can't erase my card until it works again."
FORGOTTEN = "I have forgotten the minute before you asked."
USED = "You have used 5.0 megabytes of mobile data in the last 24 hours."
NO_CHARGE = "I can't tell, since my battery does not report its charge."
NOT_INSTALLED = "I can shut down only when I am installed on the glasses."
UNDISTURBED = (
    "Do not disturb is on until you turn it off. Your timers, alarms and reminders still ring."
)
SECRET = b"an original that is to be erased"

# What each says when the SD card cannot be written, and memory has taken over from it.
ON_A_DEAD_CARD = {
    "stop": [],
    "repeat": ["I have nothing to repeat."],
    **{name: ["Like this?", NOT_SAVED] for name in ("louder", "quieter", "slower", "faster")},
    "usage": [USED],
    "pause": [NOT_SAVED, "The camera is off."],
    "watch": [NOT_SAVED, "The camera is on."],
    "erase": [NOT_ERASED],
    "battery": [NO_CHARGE],
    "reminders": [],
    "do_not_disturb": [NOT_SAVED, UNDISTURBED],
    "allow_announcements": [NOT_SAVED, "Do not disturb is off."],
    "join_wifi": ["I can't join networks on this machine."],
    "shut_down": [NOT_INSTALLED],
    "shut down": [NOT_INSTALLED],
    "double": ["Reading.", "EXIT"],
    "triple": ["I have nothing to repeat."],
    "long": [NOT_SAVED, "The camera is off."],
}
WITH_NO_DATABASE = ON_A_DEAD_CARD | {"usage": [NO_STORE], "erase": [NO_STORE]}
EXPECTED = {"dead card": ON_A_DEAD_CARD, "no database": WITH_NO_DATABASE}


class Card:
    """Set `fault` to fail the SD card, every database (even in memory), or the file only once."""

    def __init__(self, monkeypatch):
        self.fault = None
        for name in ("read", "write", "scrub"):
            monkeypatch.setattr(Database, name, self._failing(getattr(Database, name)))
        save = preferences.write_atomically

        def failing_save(*arguments):
            if self.fault:
                raise OSError(errno.EIO, "Input/output error")
            save(*arguments)

        monkeypatch.setattr(preferences, "write_atomically", failing_save)

    def _failing(self, method):
        def failing(database):
            if self.fault == "corrupt":
                self.fault = None
                raise sqlite3.DatabaseError("database disk image is malformed")
            if self.fault == "no database" or (
                self.fault and not getattr(database, "in_memory", 0)
            ):
                raise OSError(errno.EIO, "Input/output error")
            return method(database)

        return failing

    def fails_at_the_next_ask(self, bridge, fault):
        def fail():
            self.fault, bridge.on_ask = fault, lambda: None

        bridge.on_ask = fail


@pytest.fixture
def card(monkeypatch):
    # The health monitor would add its own sentence about the SD card, at any moment.
    monkeypatch.setattr("device.health.HealthMonitor.run", lambda _: asyncio.sleep(0))
    monkeypatch.setattr("device.drivers.network.is_installed", lambda: asyncio.sleep(0, False))
    return Card(monkeypatch)


@pytest.fixture
def wear(raw_bridge, room, store, card):
    """Opens glasses whose store has a secret in it, and 5 MB in its ledger."""
    store.add_keyframe(keyframe("secret"), SECRET)
    with store.database.write() as db:
        db.execute("INSERT INTO spending VALUES (1e9, 4990000)")

    def wear():
        store.database.close()
        return worn(raw_bridge, store={"folder": store.database.path.parent})

    return wear


async def assert_it_still_answers(glasses, raw_bridge, room, card):
    card.fault, raw_bridge.replies = None, ANSWER
    assert "A cat." in await take_turn(glasses, room)


def test_every_command_and_gesture_is_covered():
    assert {*ON_A_DEAD_CARD} == {*COMMANDS, *GESTURES}


@pytest.mark.parametrize("fault", EXPECTED)
@pytest.mark.parametrize("action", COMMANDS)
@pytest.mark.slow
async def test_a_live_command(raw_bridge, room, card, wear, action, fault):
    raw_bridge.replies = command(action, erase=action == "erase")
    async with wear() as glasses:
        card.fails_at_the_next_ask(raw_bridge, fault)
        said, expected = await take_turn(glasses, room), EXPECTED[fault][action]
        if action == "join_wifi":  # the scan goes on after the turn
            await until(lambda: room.has_said(expected[0]))
            said = [*room.said]
        if fault == "no database":  # the question can be neither stored nor settled
            assert NO_STORE in said
            said = [each for each in said if each != NO_STORE]
            expected = [each for each in expected if each != NO_STORE]
        assert said == expected
        assert glasses.capture.paused == (action == "pause")
        await assert_it_still_answers(glasses, raw_bridge, room, card)


@pytest.mark.parametrize("fault", EXPECTED)
@pytest.mark.parametrize("action", COMMANDS)
@pytest.mark.slow
async def test_a_queued_command(raw_bridge, room, store, card, wear, action, fault):
    store.add_question(question("queued", photo=False))
    raw_bridge.replies = command(action, erase=action == "erase")
    card.fails_at_the_next_ask(raw_bridge, fault)
    still_done = ("pause", "erase", "battery", "do_not_disturb", "allow_announcements")
    expected = EXPECTED[fault][action] if action in still_done else []
    if action == "shut_down":
        expected = ['I did not shut down when you asked. Say "shut down" again.']
    async with wear() as glasses:
        await settled(glasses)
        assert room.said == ([*expected, NO_STORE] if fault == "no database" else expected)
        await assert_it_still_answers(glasses, raw_bridge, room, card)


@pytest.mark.parametrize("fault", EXPECTED)
@pytest.mark.parametrize("gesture", GESTURES)
@pytest.mark.slow
async def test_a_gesture(raw_bridge, room, card, wear, monkeypatch, gesture, fault):
    async def read_text(jpeg, say):
        say("EXIT")

    monkeypatch.setattr(ocr, "require_reader", lambda: None)
    monkeypatch.setattr(ocr, "read_text", read_text)
    async with wear() as glasses:
        await settled(glasses)
        card.fault = fault
        glasses.on_gesture(gesture)
        await until(lambda: room.said == EXPECTED[fault][gesture])
        await assert_it_still_answers(glasses, raw_bridge, room, card)


@pytest.mark.parametrize("fault", ["corrupt", *EXPECTED])
@pytest.mark.parametrize("how", ["live", "queued"])
@pytest.mark.slow
async def test_a_question(raw_bridge, room, store, card, wear, how, fault):
    if how == "queued":
        store.add_question(question("queued"))
        raw_bridge.on_ask = lambda: card.fails_at_the_next_ask(raw_bridge, fault)  # after the scan
    else:
        card.fails_at_the_next_ask(raw_bridge, fault)
    async with wear() as glasses:
        await (take_turn(glasses, room) if how == "live" else settled(glasses))
        assert "A cat." in room.said
        assert (NO_STORE in room.said) == (fault == "no database")
        await assert_it_still_answers(glasses, raw_bridge, room, card)


@pytest.mark.parametrize(("action", "spoken"), [("usage", USED), ("erase", FORGOTTEN)])
async def test_a_command_is_done_again_on_the_file_that_replaces_a_corrupt_one(
    raw_bridge, room, card, wear, tmp_path, action, spoken
):
    raw_bridge.replies = command(action, erase=action == "erase")
    async with wear() as glasses:
        card.fails_at_the_next_ask(raw_bridge, "corrupt")
        assert await take_turn(glasses, room) == [spoken]
        assert (SECRET in files_under(tmp_path)) == (action != "erase")


@pytest.mark.parametrize("error", [OSError("no"), SaccadeError("no", "It broke.")], ids=repr)
@pytest.mark.slow
async def test_any_fault_of_a_command_or_gesture_is_spoken_and_its_erasure_is_still_done(
    raw_bridge, room, card, wear, monkeypatch, error
):
    async def fail(handler):
        raise error

    spoken = getattr(error, "spoken", "Something went wrong.")
    monkeypatch.setitem(COMMANDS, "pause", commands.CommandActions(fail))
    monkeypatch.setitem(GESTURES, "long", fail)
    raw_bridge.replies = command("pause", erase=True)
    async with wear() as glasses:
        assert await take_turn(glasses, room) == [spoken, FORGOTTEN]
        glasses.on_gesture("long")
        await until(lambda: room.said == [spoken, FORGOTTEN, spoken])
        await assert_it_still_answers(glasses, raw_bridge, room, card)
