import asyncio
import io
import json
import time
import zipfile
from datetime import datetime

import pytest

from cloud_bridge.learning.feedback import FeedbackRecorder
from cloud_bridge.privacy import erasure
from cloud_bridge.storage import backup
from tests.fakes.model_server import chat
from tests.fakes.owner import signed_in, skill_files
from tests.fakes.talk import Talk
from tests.support import (
    arrived,
    files_under,
    keyframe,
    seen,
    traces,
    until,
    uplink,
)


def minute(ago):
    return datetime.fromtimestamp(time.time() - ago).strftime("%Y-%m-%dT%H:%M")


async def test_the_export_has_everything(owner, bridge):
    await owner.link.upload([frame := seen("k", 5)])
    await owner.say("What is that?", id="q")
    await owner.say("No, it's a stoat.")
    bridge.wearer.workspace.folder.write("notes/a.md", b"tea")
    with zipfile.ZipFile(io.BytesIO((await owner.post("/export")).body)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    rows = {n: [*map(json.loads, b.splitlines())] for n, b in files.items() if n.endswith("jsonl")}
    assert (files["keyframes/k.webp"], files["workspace/notes/a.md"]) == (frame.picture, b"tea")
    assert rows["answers.jsonl"][0]["question"] == "What is that?"
    assert "stoat" in rows["memories.jsonl"][0]["text"]
    assert rows["verdicts.jsonl"][0]["verdict"] == "wrong"
    assert {"answers/q/sent-1-1.jpg", "skills/read-text/VIEW.yaml"} <= files.keys()


async def test_a_deleted_time_range_goes_from_both_sides_and_stays_gone(
    owner, bridge, store, model
):
    model.script = lambda body: chat(["Marzipan."])
    before, secret, after = (seen(id, ago, ago) for id, ago in (("a", 900), ("s", 600), ("z", 300)))
    for frame in (before, secret, after):
        store.add_keyframe(frame, frame.picture[::-1])
    await (glasses := uplink(owner.link, store)).drain()
    await owner.say("What is that?", ago=590)
    store.add_keyframe(seen("unsent", 595), b"")
    time_range = {"from": minute(610), "to": minute(580)}
    assert "1 keyframe and 1 question" in (await owner.get("/delete", **time_range)).text
    await owner.post("/delete", time_range)
    assert "1 time range that you deleted" in (await owner.get("/devices")).text
    await glasses.drain()
    assert "that you deleted" not in (await owner.get("/devices")).text
    left = files_under(bridge.data.parent)
    needles = [b"Marzipan", *traces(secret.picture), *traces(secret.picture[::-1])]
    assert [each for each in needles if each in left] == []
    assert (sorted(arrived(bridge)), bool(store.original("a"))) == (["a", "z"], True)
    for bad in (
        {"to": minute(9000)},
        {"from": "noon"},
        {"from": minute(-9000), "to": minute(-9e4)},
    ):
        assert (await owner.post("/delete", time_range | bad)).status == 400


async def test_deleting_everything_leaves_no_bytes_even_after_a_restore(bridge, model, tmp_path):
    model.script, secret = lambda body: chat(["Marzipan."]), keyframe("k", seed=7)
    async with bridge.up(), bridge.link() as link, signed_in(bridge) as owner:
        await link.upload([secret])
        for words in ("What is the marzipan?", "No, it's marzipan.", "Remember the marzipan."):
            await Talk(link, model)(words, id=f"q{len(words)}-{words[0]}")
        await owner.post("/new-skill", skill_files("marzipan", "1. Marzipan."))
        await owner.post("/file", name="marzipan.md", text="Marzipan.")
        backup.back_up(bridge.data, tmp_path / "monday")
        assert (await owner.post("/delete-everything", wearer="")).status == 400
        assert arrived(bridge) == ["k"]
        await owner.post("/delete-everything", wearer=" Ada ")
        assert not any(n in files_under(bridge.data) for n in (b"arzipan", *traces(secret.picture)))
        assert await Talk(link, model)("What is it?", id="after", ago=-0.01) == "Marzipan."
        await owner.post("/delete-everything", wearer="ada")
    bridge.wearers.close()
    backup.restore(tmp_path / "monday", bridge.data, erasure.reapply_erasures)
    assert not any(n in files_under(bridge.data) for n in (b"arzipan", *traces(secret.picture)))


@pytest.mark.realtime
@pytest.mark.parametrize("overtaken", [False, True])
async def test_an_answer_goes_with_the_fact_that_it_used(owner, bridge, model, ranker, overtaken):
    FeedbackRecorder(bridge.wearer, ranker.embed).remember(
        "f", "My code is kumquat", time.time() - 600
    )
    model.script, model.delay_s = lambda body: chat(["It is kumquat."]), 1.5 * overtaken
    asking = asyncio.create_task(owner.post("/ask", question="What is my code?"))
    await (until(lambda: model.requests) if overtaken else asking)
    await owner.post("/delete", {"from": minute(700), "to": minute(500)})
    await asking
    assert "kumquat" in json.dumps(model.requests[0])
    assert b"kumquat" not in files_under(bridge.data)


async def test_the_preview_lists_all_that_a_deletion_takes(owner, bridge, model):
    model.script = lambda body: chat(["Marzipan."])
    await owner.link.upload([seen("before", 900, 1), seen("then", 600, 2)])
    await owner.say("What is that?", ago=595)
    await owner.say("Remember that I like tea.", ago=590)
    model.script = lambda body: chat(["A stoat."])
    await owner.say("Was this animal there before?", ago=100, id="later")
    text = (await owner.get("/delete", **{"from": minute(610), "to": minute(580)})).text
    for listed in ("What is that?", "I like tea", "Was this animal there", "Loses 1 picture"):
        assert listed in text
    await owner.post("/delete", {"from": minute(610), "to": minute(580)})
    assert "A stoat." in (await owner.get("/answers/later")).text
