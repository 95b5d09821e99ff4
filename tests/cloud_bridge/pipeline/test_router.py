"""One table of phrases through the whole bridge, whose model always says that it is done."""

import re
import time
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from cloud_bridge.answering.claims import NOT_DONE
from cloud_bridge.core.times import date_in_words
from device.system import clock
from saccade import wire
from tests.fakes.model_server import chat, texts_in
from tests.support import files_under, question, traces

ZONE = "Pacific/Kiritimati"  # fourteen hours ahead of UTC
ASKED = ["What is this?"]
MODEL = object()

# What was said before, the phrase, its kind, the command for the glasses, and what is heard.
TABLE = [
    ([], "I'm going to the toilet, turn the camera off", "privacy", "pause", ""),
    ([], "Don't record this", "privacy", "pause", ""),
    ([], "Actually, stop watching", "privacy", "pause", ""),
    ([], "Stop stop watching", "privacy", "pause", ""),
    ([], "Oops, that was private, delete the last minute", "privacy", "erase", ""),
    ([], "I'd sooner you weren't filming in here.", "privacy", "pause", "That sounded private"),
    ([], "Start watching.", "privacy", "watch", ""),
    ([], "Is the camera on?", "privacy", None, "The camera is on"),
    ([], "Delete what you just saw.", "privacy", None, "How many minutes"),
    ([], "Forget the last 100 days.", "privacy", None, "a week is the most"),
    (["Delete what you just saw."], "Two minutes.", "privacy", "erase", ""),
    (["Delete what you just saw."], "Never mind.", "privacy", None, "I have erased nothing"),
    ([], "Stop looking for my keys", "command", "stop", ""),
    ([], "Could you speak up a bit?", "command", "louder", ""),
    ([], "What time is it?", "clock", None, r"It's \d.* [AP]M"),
    ([], "Set a timer for ten minutes.", "reminder", None, "These glasses can't do that"),
    ([], "Remind me to ring Bo at six.", "reminder", None, "These glasses can't do that"),
    ([], "Turn off the kitchen light.", "home", None, "I can't control"),
    ([], "Undo that.", "files", None, "I have nothing to undo"),
    ([], "Delete the last item on my shopping list", "files", None, MODEL),
    ([], "Add milk to my shopping list.", "files", None, MODEL),
    (ASKED, "No, it's oat milk.", "feedback", None, "I'll remember: it's oat milk"),
    ([*ASKED, "That's wrong."], "It's oat milk.", "feedback", None, "I'll remember: It's oat milk"),
    (ASKED, "It's oat milk.", "ask", None, MODEL),
    (ASKED, "No, the other one", "ask", None, MODEL),
    ([], "Remember that I'm allergic to peanuts.", "remember", None, "I'm allergic to peanuts"),
    ([], "Read the list of ingredients", "ask", None, MODEL),
    ([], "Send a text to my daughter.", "ask", None, MODEL),
]


class Glasses:
    """A device that has the first release's commands, and carries none of them out."""

    def __init__(self, link, model):
        self.link, self.model, self.turns = link, model, 0

    async def say(self, words, commands_only=False, id=None, overlaps="", **fields):
        self.turns, self.model.transcript = self.turns + 1, words
        self.sent = question(id or f"q{self.turns}").model_copy(
            update={"time_zone": ZONE, **fields}
        )

        async def messages():
            now = clock.device_time()
            yield wire.Ask(
                now=now,
                question=self.sent,
                takes_commands=True,
                commands_only=commands_only,
                overlaps=overlaps,
            )

        self.replies = [reply async for reply in self.link.converse(messages())]
        self.command = next((r.command for r in self.replies if r.kind == "heard"), None)
        said = (
            r.spoken if r.kind == "failed" else r.text
            for r in self.replies
            if r.kind in ("sentence", "failed")
        )
        return " ".join(said)


@pytest.fixture
async def glasses(say, model):
    model.script = lambda body: chat(["Okay, done."])
    return Glasses(say.link, model)


@pytest.mark.parametrize(("before", "words", "kind", "action", "heard"), TABLE)
async def test_each_phrase_reaches_its_handler_and_nothing_is_claimed(
    glasses, bridge, model, before, words, kind, action, heard
):
    for earlier in before:
        await glasses.say(earlier)
    calls, said = len(model.requests), await glasses.say(words)
    assert bridge.wearer.turns.get(glasses.sent.id).kind == kind
    assert (glasses.command and glasses.command.action) == action
    assert (len(model.requests) > calls) == (heard is MODEL)
    assert "Okay" not in said
    if heard is MODEL:
        assert NOT_DONE in said or "changed nothing" in said
    else:
        assert re.search(heard, said) if heard else said == ""
    if kind == "privacy":
        stored = files_under(bridge.data)
        assert not any(piece in stored for piece in traces(glasses.sent.photo))


async def test_an_erasure_counts_back_from_its_request_though_its_length_came_later(
    glasses, bridge
):
    at = clock.device_time()
    await glasses.say("Forget the last ten minutes.", at=at)
    [span] = glasses.command.erasure.spans
    assert (span.boot, span.start, span.end) == (at.boot, at.t - 600, at.t)
    assert glasses.command.erasure.utc == pytest.approx((time.time() - 600, time.time()), abs=30)
    await glasses.say("Delete what you just saw.", at=at.model_copy(update={"t": at.t + 1}))
    await glasses.say("One minute.", at=at.model_copy(update={"t": at.t + 21}))
    [span] = glasses.command.erasure.spans
    assert (span.start, span.end) == pytest.approx((at.t + 1 - 60, at.t + 21), abs=1)


async def test_the_length_of_an_erasure_that_waited_an_hour_is_still_taken(glasses):
    now = clock.device_time()
    await glasses.say("Delete what you just saw.", at=now.model_copy(update={"t": now.t - 3600}))
    await glasses.say("Five minutes.", at=now)
    [span] = glasses.command.erasure.spans
    assert (span.start, span.end) == pytest.approx((now.t - 3900, now.t - 3600), abs=5)


async def test_a_camera_that_gave_no_picture_is_not_just_said_to_be_on(glasses):
    assert "no picture" in await glasses.say("Is the camera on?", photo=None)


async def test_an_echo_is_dropped_though_its_numbers_are_written_otherwise(glasses, model):
    said = "It is 4 dollars and 99 cents for 500 grams."
    assert await glasses.say("It is $4.99 for 500g.", overlaps=said, follow_up=True) == ""
    assert model.requests == []


async def test_speech_that_waited_is_checked_for_privacy_and_nothing_else_is_done(glasses, bridge):
    await glasses.say("Thanks, I'm off to the toilet, so turn the camera off.", commands_only=True)
    assert glasses.command.action == "pause"
    for words in ("What time is it?", "Remember that I like tea.", "Delete what you just saw."):
        assert (await glasses.say(words, commands_only=True), glasses.command) == ("", None)
        assert bridge.wearer.turns.get(glasses.sent.id) is None
    assert bridge.wearer.memories.all() == []


@pytest.mark.parametrize("noise", ["[BLANK_AUDIO]", "(coughs)", "you", "Thanks for watching!"])
async def test_noise_calls_no_model(glasses, model, noise):
    assert await glasses.say(noise) == "I didn't catch that."
    assert await glasses.say(noise, follow_up=True) == ""
    assert model.requests == []


async def test_the_clock_and_every_prompt_have_the_wearers_date(glasses, bridge, model):
    days = [date_in_words(datetime.now(ZoneInfo(ZONE)))]
    await glasses.say("What's the date?")
    said = bridge.wearer.turns.get("q1").response
    await glasses.say("Is this out of date?")
    days.append(date_in_words(datetime.now(ZoneInfo(ZONE))))  # in case midnight has passed
    assert any(day in said for day in days)
    assert any(day in text for day in days for text in texts_in(model.requests[0]))


async def test_a_request_for_privacy_is_no_part_of_the_history_that_a_model_is_told(glasses, model):
    await glasses.say("I'd sooner you weren't filming at the clinic.")
    await glasses.say("What is this?")
    assert "clinic" not in " ".join(texts_in(model.requests[0]))


async def test_a_device_that_takes_no_commands_hears_so_and_no_model_is_asked(say, bridge, model):
    await say("Stop watching.")
    assert "can't do that" in bridge.wearer.turns.get("q1").failure.spoken
    assert await say("Thank you.") == ""
    assert model.requests == []
