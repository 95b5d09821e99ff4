"""Standing watches, through the real bridge. A scripted detector sees keys in one picture."""

import asyncio
import time

import pytest

from cloud_bridge.announcing import watcher
from cloud_bridge.perception import objects
from cloud_bridge.perception.spotting import has_text
from cloud_bridge.pipeline.handlers import watches
from cloud_bridge.privacy.erasure import delete
from saccade import wire
from saccade.views.drawing import WHOLE
from tests.fakes.owner import signed_in
from tests.fakes.room import worn
from tests.fakes.talk import Talk
from tests.support import bytes_under, keyframe, seen, until

KEYS = "Tell me when you see my keys."


class Detector:
    broken = False

    def spot(self, picture, things):
        if self.broken:
            raise RuntimeError("out of memory")
        shows_keys = picture == keyframe("k", seed=2).picture and "keys" in things
        return {"keys": objects.Sighting(WHOLE, 0, True, "on the table")} if shows_keys else {}


@pytest.fixture(autouse=True)
def detector(bridge, monkeypatch):
    bridge.perception, detector = {}, Detector()
    monkeypatch.setattr(objects, "ObjectDetector", lambda: detector)
    return detector


@pytest.fixture
def say(say):
    say.commands, say.more = ["stop", "reminders"], {"takes_announcements": True}
    return say


async def next_words(socket, spoken=None):
    await socket.send(wire.Ready(spoken=spoken))
    async with asyncio.timeout(10):
        return await socket.receive()


async def checked(bridge):
    def waiting():
        return bridge.wearer.announcements.waiting(time.time())

    await until(lambda: waiting() or not bridge.wearer.watches.next_to_check())
    return waiting()


async def test_it_speaks_once_with_the_age_and_the_errand_and_calls_no_model(bridge, model, say):
    await say.link.upload([seen("before", 100, seed=2)])
    said = await say("Remind me to lock up when you see my keys.", ago=60)
    assert said.startswith("I'll remind you to lock up if I spot your keys in the next 24 hours.")
    receipt = await say.link.upload([seen("late", 70, seed=2), seen("other", 50)])
    assert receipt.newest_watch == "q1"
    assert await checked(bridge) == []
    await say.link.upload([seen("first", 40, seed=2), seen("second", 41, seed=2)])
    assert len(await checked(bridge)) == 1
    async with say.link.listening() as socket:
        news = await next_words(socket)
        assert news.text.startswith("I think I saw your keys 4")
        assert news.text.endswith(
            "seconds ago, on the table. You asked me to remind you to lock up."
        )
        await socket.send(wire.Ready(spoken=news.id))
        await until(lambda: not bridge.wearer.watches.all())
    assert (await say.link.upload([seen("third", 0, seed=2)])).newest_watch is None
    assert await checked(bridge) == []
    assert not model.requests


async def test_a_sighting_that_was_never_heard_or_was_erased_leaves_the_watch_standing(
    bridge, say, monkeypatch
):
    await say(KEYS, ago=600)
    with monkeypatch.context() as patch:
        patch.setattr(watcher, "NEWS_S", 0)
        await say.link.upload([seen("unheard", 300, seed=2)])
        assert await checked(bridge) == []
    await say.link.upload([seen("erased", 100, seed=2)])
    assert len(await checked(bridge)) == 1
    delete(bridge.wearer, time.time() - 150, time.time() - 50)
    assert await checked(bridge) == []
    assert await say("What are you watching for?") == "I'm watching for your keys."
    delete(bridge.wearer, 0, time.time() - 400)
    assert b"your keys" not in bytes_under(bridge.data)


async def test_they_are_limited_listed_and_cancelled(bridge, say, monkeypatch):
    monkeypatch.setattr(watches, "MAX_WATCHES", 3)
    for words in (
        KEYS,
        KEYS,
        "Watch for the exit sign.",
        "Remind me to post it when you see a post box.",
    ):
        await say(words)
    assert "have not added that" in await say("Tell me when you see a dog.")
    assert (await say("Stop watching for my wallet.")).startswith("I wasn't watching for that.")
    assert await say("Stop looking for the photo.") == ""
    assert await say("Stop looking for my keys.") == "I'm no longer watching for your keys."
    assert await say("Cancel the reminder to post it.") == "I'm no longer watching for a post box."
    await say("Tell me when you see a dog.")
    assert await say("Cancel that.") == "I'm no longer watching for a dog."
    async with signed_in(bridge) as owner:
        await owner.submit(await owner.form("/reminders", "Stop watching for the exit sign"))
    assert await say("What are you watching for?") == "I'm not watching for anything."


async def test_its_end_and_a_broken_detector_are_announced(bridge, say, detector, monkeypatch):
    monkeypatch.setattr(watches, "WATCH_S", -1)
    await say(KEYS)
    async with say.link.listening() as socket:
        news = await next_words(socket)
        assert news.text == "A day has passed, so I'm no longer watching for your keys."
        monkeypatch.setattr(watches, "WATCH_S", 100)
        detector.broken = True
        await say(KEYS)
        await say.link.upload([seen("k", 0)])
        news = await next_words(socket, news.id)
        assert news.text == "I can't watch for things just now. My object detector is not working."


async def test_released_glasses_are_told_that_they_cannot(bridge, model):
    async with bridge.up(), bridge.link() as link:
        say = Talk(link, model)
        for words in (KEYS, "Set a timer for ten minutes.", "Do not disturb."):
            await say(words)
            assert say.replies[-1].spoken == "These glasses can't do that. They may need an update."
    assert not bridge.wearer.watches.all()


@pytest.mark.realtime
async def test_the_glasses_say_when_they_cannot_watch(bridge, model, room):
    async with worn(bridge) as glasses:
        async with bridge.up():
            await room.say(glasses, model, KEYS)
            await glasses.uploader.emptied()
            said = await room.say(glasses, model, "Stop watching.")
            assert said == "The camera is off. I can't watch for things until it is on."
            said = await room.say(glasses, model, "Tell me when you see a dog.")
            assert said.endswith("The camera is off, so I can't watch for anything until it is on.")
            glasses.faults._last_spoken.clear()
        await until(lambda: room.has_said("I can't watch for things meanwhile."))


@pytest.mark.parametrize(
    ("lines", "text", "found"),
    [
        (["FIRE EXIT"], "exit", True),
        (["No longer exiting"], "exit", False),
        (["$1.42", "142"], "42", False),
        (["PLATFORM4"], "platform 4", True),
        (["Platform 41"], "platform 4", False),
    ],
)
def test_a_text_counts_only_whole(lines, text, found):
    assert has_text(lines, text) == found


async def test_a_watch_that_is_named_exactly_is_the_only_one_cancelled(bridge, say):
    await say("Tell me when you see my car.")
    await say("Tell me when you see my car keys.")
    await say("Stop watching for my car.")
    assert [each.target.name for each in bridge.wearer.watches.all()] == ["car keys"]
    assert await say("Is do not disturb on?") == "Do not disturb is off."
