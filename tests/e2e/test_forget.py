"""An erasure through real glasses and a real bridge."""

import time

import numpy as np
import pytest

from cloud_bridge.storage.index import IndexEntry
from device.system import clock
from tests.device.support import at
from tests.fakes.model_server import chat
from tests.fakes.room import worn
from tests.support import (
    arrived,
    files_under,
    keyframe,
    traces,
)


@pytest.mark.realtime
async def test_after_forget_no_file_on_either_side_has_it(bridge, model, room, tmp_path):
    model.script = lambda body: chat(["The code is quixotic-zebra."])
    now = clock.device_time()
    old, secret = (keyframe(f"k{n}", at=now, seed=n) for n in (8, 9))
    old = old.model_copy(update={"at": at(5, "earlier")})
    async with bridge.up(), worn(bridge, store={"folder": tmp_path / "device"}) as glasses:
        bridge.wearer.timeline.anchor(at(0, "earlier"), time.time() - 3600)
        for each in (old, secret):
            glasses.store.add_keyframe(each, each.picture[::-1])
        await glasses.uploader.emptied()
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
        await glasses.capture.pause()  # or the same scene would be pictured again

        said = await room.say(glasses, model, "Forget the last ten minutes.")
        assert said == "I have forgotten the 10 minutes before you asked."
        left = files_under(tmp_path)
        needles = [*words, *pictures, *(piece for each in photos for piece in traces(each)[2:6])]
        assert [each for each in needles if each in left] == []
        assert await room.say(glasses, model, "Repeat.") == "I have nothing to repeat."
    assert arrived(bridge) == ["k8"]
