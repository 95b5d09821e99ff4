"""Pausing the camera, forgetting a stretch of time, and retention."""

import time
from contextlib import closing

import gpiozero
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cloud_bridge.privacy import erasure as forgetting
from cloud_bridge.privacy import retention
from cloud_bridge.settings import StorageSettings
from cloud_bridge.storage import backup
from cloud_bridge.storage.index import IndexEntry
from cloud_bridge.storage.wearers import Wearer
from device.system import clock
from saccade import wire
from saccade.errors import SaccadeError
from tests.fakes.model_server import chat
from tests.fakes.room import worn
from tests.fakes.talk import Talk
from tests.support import arrived, column, files_under, keyframe, question, traces, until, uplink

DAY = 86_400


def at(t, boot="b"):
    return wire.DeviceTime(boot=boot, t=t)


def erasure(end, seconds, boot="b", utc=None):
    span = wire.BootSpan(boot=boot, start=end - seconds, end=end)
    return wire.Erasure(id="forget", at=at(end, boot), spans=[span], utc=utc)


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
            assert (light.state, glasses.watcher.verdicts.total()) == (False, 0)
            await button(long=True)
            await until(lambda: light.state and glasses.watcher.verdicts.total())


async def test_after_forget_no_file_on_either_side_has_it(bridge, model, room, tmp_path):
    model.script = lambda body: chat(["The code is quixotic-zebra."])
    now = clock.stamp()
    old, secret = (keyframe(f"k{n}", at=now, seed=n) for n in (8, 9))
    old = old.model_copy(update={"at": at(5, "earlier")})
    async with bridge.up(), worn(bridge, store={"folder": tmp_path / "device"}) as glasses:
        bridge.wearer.timeline.anchor(at(0, "earlier"), time.time() - 3600)
        for each in (old, secret):
            glasses.store.add_keyframe(each, each.picture[::-1])
        await glasses.uplink.emptied()
        bridge.wearer.index.add("s", {"k9": IndexEntry(np.ones(4, np.float32), "xylophone")})
        await room.say(glasses, model, "What is the marzipan code?")
        await room.say(glasses, model, "No, it's velociraptor.")
        await room.say(glasses, model, "Remember that my safe opens with a kumquat.")
        (report := bridge.wearer.evolution / "skill").mkdir(parents=True)
        (report / "report.html").write_text("marzipan")
        asked = bridge.wearer.turns.latest(9)[0].id
        photos = [bridge.wearer.cases.evidence(asked)[0].picture, glasses.store.original(asked)]
        words = [b"quixotic", b"marzipan", b"velociraptor", b"kumquat", b"xylophon"]
        pictures = [*traces(secret.picture), *traces(secret.picture[::-1])]
        assert all(each in files_under(tmp_path) for each in (*words, pictures[0], pictures[-1]))
        await glasses.watcher.pause()  # or the same scene would be pictured again

        said = await room.say(glasses, model, "Forget the last ten minutes.")
        assert said == "I have forgotten the 10 minutes before you asked."
        left = files_under(tmp_path)
        needles = [*words, *pictures, *(piece for each in photos for piece in traces(each)[2:6])]
        assert [each for each in needles if each in left] == []
        assert await room.say(glasses, model, "Repeat.") == "I have nothing to repeat."
    assert arrived(bridge) == ["k8"]


async def test_forget_said_offline_is_heard_before_any_frame_goes_up(bridge, model, room, store):
    now = clock.stamp()
    store.add_keyframe(keyframe("before", at=at(now.t - 3, now.boot)), b"")
    store.add_question(question("asked", at(now.t - 2.5, now.boot)))
    store.add_question(question("forget", at(now.t - 2, now.boot)))
    store.add_keyframe(keyframe("after", at=at(now.t - 1, now.boot)), b"")
    model.transcript = ["Stop watching.", "Forget the last minute."]
    async with bridge.up(), worn(bridge, store={"folder": store.database.path.parent}) as glasses:
        await until(lambda: "after" in arrived(bridge))
        await glasses.conversation.settled()
    assert model.paths == ["/v1/audio/transcriptions"] * 2
    assert "before" not in column(store.database.path, "SELECT id FROM sent")
    assert "before" not in arrived(bridge)
    assert room.said == ["The camera is off.", "I have forgotten the minute before you asked."]


@pytest.mark.parametrize("disk_survived", [True, False])
async def test_an_erasure_is_applied_again_after_a_restore(bridge, store, tmp_path, disk_survived):
    now = clock.stamp()
    secret = keyframe("secret", at=now)
    async with bridge.up(), bridge.link() as link:
        store.add_keyframe(secret, b"")
        await uplink(link, store).drain()
        backup.back_up(bridge.data, tmp_path / "monday")
        store.erase(erasure(now.t + 1, 60, now.boot))
        await uplink(link, store).drain()
    bridge.wearers.close()
    if not disk_survived:
        for path in bridge.data.glob("wearers/*"):
            path.unlink()
    backup.restore(tmp_path / "monday", bridge.data, forgetting.reapply_erasures)
    assert arrived(bridge) == ([] if disk_survived else ["secret"])
    async with bridge.up(), bridge.link() as link:
        await uplink(link, store).drain()
        await link.upload([secret])
    assert arrived(bridge) == []
    assert not any(piece in files_under(bridge.data) for piece in traces(secret.picture))


@settings(max_examples=15)
@given(st.integers(0, 1000), st.integers(0, 150), st.integers(1, 150))
def test_exactly_the_stretch_goes_and_leaves_no_bytes(tmp_path_factory, seed, start, length):
    folder, chance = tmp_path_factory.mktemp("erased"), np.random.default_rng(seed)
    frames = [
        wire.Keyframe(
            id=f"k{t}", at=at(t), novelty=0, picture=chance.bytes(chance.integers(200, 9000))
        )
        for t in chance.permutation(200).tolist()
    ]
    with closing(Wearer(folder / "wearers/ada.db", StorageSettings())) as wearer:
        wearer.timeline.anchor(at(0), 1000)
        for each in frames:
            wearer.timeline.add("d", at(0), [each], {})
            wearer.index.add("s", {each.id: IndexEntry(np.ones(4), each.picture[:8].hex() + "q")})
        forgetting.erase(wearer, erasure(start + length, length))
        left = files_under(folder)
        for each in frames:
            kept = not start <= each.at.t <= start + length
            assert (wearer.timeline.picture(each.id) is not None) == kept
            found = [*traces(each.picture), each.picture[2:8].hex().encode()]
            assert any(piece in left for piece in found) == kept


@pytest.mark.parametrize(
    ("off_s", "left"), [(None, ["a0"]), (100, ["a0", "a1"]), (9000, ["a0", "a1", "a2"])]
)
def test_an_erasure_reaches_back_over_a_restart(store, off_s, left):
    store.expire(at(0, "a"), None if off_s is None else 1000)
    for number, t in enumerate((100, 550, 1000)):
        store.add_keyframe(keyframe(f"a{number}", at=at(t, "a")), b"")
    store.expire(at(0), None)
    spoken = 2060 + (off_s or 0)
    store.erase(erasure(60, 600, utc=(spoken - 600, spoken)))
    assert sorted(column(store.database.path, "SELECT id FROM originals")) == left


def test_the_device_keeps_a_week_and_any_question(store):
    store.expire(at(0, "a"), 0)
    store.add_keyframe(keyframe("old", at=at(10, "a")), b"")
    store.add_keyframe(keyframe("new", at=at(2 * DAY, "a")), b"")
    store.add_question(question("q", at(10, "a")))
    store.expire(at(60), None)
    assert store.counts()["keyframes_waiting"] == 2
    store.expire(at(60), 8 * DAY)
    assert column(store.database.path, "SELECT id FROM originals") == ["new"]
    assert ([each.id for each in store.batch(1e9)], store.waiting_questions()) == (["new"], ["q"])


async def test_the_bridge_lets_old_pictures_and_answers_go_but_not_what_it_was_taught(
    bridge, model
):
    async with bridge.up(), bridge.link() as link:
        await link.upload([keyframe("old")])
        talk = Talk(link, model)
        await talk("What is that?")
        await talk("Remember that I like tea.")
        between = time.time()
        await link.upload([keyframe("new", at=at(clock.seconds() + 5, clock.stamp().boot))])
    retention.expire(bridge.wearer, between + 2)
    assert (arrived(bridge), bridge.wearer.turns.latest(9)) == (["new"], [])
    assert (bridge.wearer.cases.get("q1"), len(bridge.wearer.memories.all())) == (None, 1)


async def test_frames_wait_while_the_transcriber_cannot_hear_what_waits(bridge, model, room, store):
    store.add_keyframe(keyframe("before"), b"")
    store.add_question(question("forget"))
    model.transcript = [None, "Forget the last ten minutes."]
    async with bridge.up(), worn(bridge, store={"folder": store.database.path.parent}):
        await until(lambda: any("I have forgotten" in each for each in room.said))
    assert "before" not in column(store.database.path, "SELECT id FROM sent")


def test_an_erasure_reaches_a_card_that_works_again(store):
    secret = keyframe("secret", at=at(10))
    store.add_keyframe(secret, b"")
    store.database._recover(OSError("the card is full"))
    with pytest.raises(SaccadeError, match="still holds"):
        store.erase(erasure(20, 60))
    store.database._leave_memory()
    assert [each.kind for each in store.batch(1e9)] == ["erasure"]
    assert traces(secret.picture)[0] not in files_under(store.database.path.parent)
