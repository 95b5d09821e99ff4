"""The whole bridge on a disk that is really full, where its owner must be able to make room."""

import asyncio
import time
from contextlib import closing

import pytest

from cloud_bridge.privacy import erasure, retention
from cloud_bridge.settings import StorageSettings
from cloud_bridge.storage.backup import sole_use
from cloud_bridge.storage.wearers import Wearer
from device.system import clock
from saccade.reserve import FILE_NAME, keep_reserve, reserve_released
from tests.conftest import Bridge
from tests.fakes.disk import fill, small_disk
from tests.fakes.owner import signed_in
from tests.fakes.talk import Talk
from tests.support import files_under, seen


@pytest.fixture
async def bridge(tmp_path, model, monkeypatch):
    """A stopped bridge that has a keyframe, a fact and a file, and then no room."""
    seconds = clock.seconds
    monkeypatch.setattr(clock, "seconds", lambda: seconds() + 100_000)
    with small_disk(tmp_path / "disk", 40) as disk:
        bridge = Bridge(disk / "bridge", model)
        with closing(bridge.devices), closing(bridge.wearers), sole_use(bridge.data):
            bridge.key = bridge.devices.owner_key("ada")
            async with bridge.up(), bridge.link() as link:
                await link.upload([seen("secret", 70)])
                await Talk(link, model)("Remember that I like marzipan.", 60, id="fact")
            bridge.wearer.workspace.prepare()
            bridge.wearer.workspace.folder.write("notes.md", b"kumquat")
        keep_reserve(bridge.data)
        fill(disk)
        yield bridge


def is_stored(bridge, word):
    return word in files_under(bridge.data / "wearers") + files_under(bridge.data / "workspaces")


@pytest.mark.parametrize("restarted", [False, True])
async def test_a_spoken_erasure_is_done_and_confirmed(bridge, model, monkeypatch, restarted):
    if restarted:
        now = clock.device_time
        monkeypatch.setattr(clock, "device_time", lambda: now().model_copy(update={"boot": "new"}))
    async with bridge.up(), bridge.link() as link:
        fill(bridge.data.parent)
        talk = Talk(link, model)
        talk.commands = ["erase"]
        await talk("Delete the last five minutes.")
    heard, last = talk.replies[1], talk.replies[-1]
    assert (heard.kind, last.kind) == ("heard", "done")
    assert heard.command.erasure
    assert not is_stored(bridge, b"marzipan")


async def test_a_pause_reaches_the_glasses(bridge, model):
    async with bridge.up(), bridge.link() as link:
        fill(bridge.data.parent)
        talk = Talk(link, model)
        talk.commands = ["pause"]
        await talk("Stop recording.")
    assert (talk.replies[1].command.action, talk.replies[-1].kind) == ("pause", "done")


async def test_the_owner_signs_in_deletes_and_signs_out(bridge):
    with sole_use(bridge.data):
        async with bridge.up(), signed_in(bridge, key=bridge.key) as owner:
            fill(bridge.data.parent)
            then = {"from": "2020-01-01 00:00", "to": "2090-01-01 00:00"}
            done = await owner.submit(await owner.form("/delete", "Delete", **then))
            assert "Deleted." in done.text
            fill(bridge.data.parent)
            assert (await owner.post("/sign-out")).path == "/sign-in"
    assert not is_stored(bridge, b"marzipan")


async def test_the_owner_forgets_a_memory_and_deletes_a_file(bridge):
    async with bridge.up(), signed_in(bridge, key=bridge.key) as owner:
        fill(bridge.data.parent)
        assert "Forgotten" in (await owner.submit(await owner.form("/memories", "Forget"))).text
        fill(bridge.data.parent)
        form = await owner.form("/file", "Delete", name="notes.md")
        assert "Removed" in (await owner.submit(form)).text
    assert not is_stored(bridge, b"kumquat")


async def test_the_owner_revokes_glasses(bridge):
    async with bridge.up(), signed_in(bridge, key=bridge.key) as owner:
        fill(bridge.data.parent)
        assert "Revoked" in (await owner.submit(await owner.form("/devices", "Revoke"))).text


async def test_a_fact_is_forgotten_by_voice(bridge, model):
    async with bridge.up(), bridge.link() as link:
        fill(bridge.data.parent)
        assert "I've forgotten" in await Talk(link, model)("Forget that I like marzipan.")


@pytest.fixture
def wearer(bridge):
    with reserve_released(bridge.data):
        wearer = Wearer(bridge.data / "wearers/ada.db", StorageSettings())
    with closing(wearer):
        fill(bridge.data.parent)
        yield wearer


def test_old_records_still_expire(wearer, monkeypatch):
    later = time.time() + 7200
    monkeypatch.setattr(time, "time", lambda: later)
    retention.sweep(wearer, days=0.01)
    assert wearer.timeline.picture("secret") is None


def test_the_reserve_is_not_taken_back_in_the_middle_of_an_erasure(bridge, wearer, monkeypatch):
    held = []

    def meanwhile():
        with monkeypatch.context() as patch:
            patch.setattr(erasure, "finish_erasures", lambda _: None)
            asyncio.run(erasure.erasure_job().step(wearer))
        held.append((bridge.data / FILE_NAME).exists())

    monkeypatch.setattr(wearer.database, "let_others_in", meanwhile)
    erasure.delete(wearer, 0, time.time())
    assert (held, (bridge.data / FILE_NAME).exists()) == ([False], True)
