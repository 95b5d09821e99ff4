"""What the owner can see and do on the page. test_browser.py has it in Chromium."""

import asyncio
import base64
import io
import json
import time
import zipfile
from datetime import datetime

import pytest

from cloud_bridge.learning.feedback import FeedbackRecorder
from cloud_bridge.learning.skills.audit import SkillAudit
from cloud_bridge.privacy import erasure
from cloud_bridge.seeds import seed_bank
from cloud_bridge.storage import backup
from cloud_bridge.storage.devices import plain_name
from cloud_bridge.storage.proposals import Proposal
from device.system import clock
from saccade import wire
from saccade.errors import SaccadeError
from tests.fakes.model_server import chat
from tests.fakes.owner import signed_in
from tests.fakes.talk import Talk
from tests.support import arrived, column, files_under, keyframe, skill, traces, until, uplink


@pytest.fixture
async def owner(bridge, model, monkeypatch):
    booted = time.monotonic() - 100_000
    monkeypatch.setattr(clock, "seconds", lambda: time.monotonic() - booted)
    bridge.service["name"] = "gpt-4o"
    async with bridge.up(), bridge.link() as link, signed_in(bridge) as owner:
        owner.link, owner.say = link, Talk(link, model)
        yield owner


def seen(id, ago, seed=1):
    return keyframe(
        id, at=wire.DeviceTime(boot=clock.device_time().boot, t=clock.seconds() - ago), seed=seed
    )


def minute(ago):
    return datetime.fromtimestamp(time.time() - ago).strftime("%Y-%m-%dT%H:%M")


def card(name, body="1. Do it."):
    return skill(name, body=body).files


async def test_the_day_leads_to_every_keyframe_and_to_other_days(owner):
    frames = [seen(f"k{n}", 5 + n / 100, n) for n in range(30)]
    await owner.link.upload([*frames, seen("old", 90_000)])
    day = await owner.get("/")
    assert len(day.links(r"/keyframes/k\d+")) < 30
    hours = [await owner.get(link) for link in day.links(r"/hours/\d+")]
    assert len({link for page in (day, *hours) for link in page.links(r"/keyframes/k\d+")}) == 30
    assert (await owner.get("/keyframes/k3/picture")).body == frames[3].picture
    (earlier,) = day.links(r"/\?day=.*")
    assert (await owner.get(earlier)).links("/keyframes/[^/]*") == ["/keyframes/old"]
    found = await owner.get("/search", q="in the last ten minutes")
    assert found.links(r"/keyframes/k\d+")
    assert not found.links("/keyframes/old")
    for path in (
        "/?day=soon",
        "/?day=9999-12-31",
        "/hours/x",
        "/keyframes/none",
        "/answers?page=-1",
    ):
        assert (await owner.get(path)).status == 404


async def test_an_answer_shows_the_very_pictures_that_the_model_got(owner, model):
    await owner.link.upload([seen(f"k{n}", 10 * n, n) for n in range(1, 4)])
    await owner.say("Remember that I am allergic to peanuts.")
    await owner.say("Can I eat this, with my allergy?", id="q")
    page = await owner.get("/answers/q")
    parts = [part for part in model.requests[0]["messages"][-1]["content"] if "image_url" in part]
    sent = [base64.b64decode(part["image_url"]["url"].split(",")[1]) for part in parts]
    assert [(await owner.get(link)).body for link in page.links(".*/pictures/.*")] == sent
    for shown in (
        "It is a cat.",
        "check-food-and-medicine",
        "peanuts",
        "900 in, 12 out",
        "$0.0024",
    ):
        assert shown in page.text


async def test_a_typed_question_is_paid_for_once_and_a_correction_is_used(owner, bridge, model):
    form = {"id": (await owner.get("/")).field("id"), "question": "What is my cat called?"}
    answer, again = await owner.post("/ask", form), await owner.post("/ask", form)
    assert (answer.path, len(model.requests)) == (again.path, 1)
    page = await owner.post(f"{answer.path}/verdict", verdict="wrong", truth="She is called Mo")
    assert "Corrected to: She is called Mo" in page.text
    await owner.say("What is my cat called?")
    assert "She is called Mo" in owner.say.prompt
    assert "Right." in (await owner.post(f"{answer.path}/verdict", verdict="right")).text
    assert "called Mo" not in (await owner.get("/memories")).text
    assert (await owner.post("/ask", question=" ")).status == 400


async def test_a_skill_is_written_edited_and_rolled_back(owner, bridge):
    typed = {"SKILL.md": "\ufeff" + card("tea")["SKILL.md"].replace("\n", "\r\n"), "VIEW.yaml": " "}
    digest = (await owner.post("/new-skill", typed)).field("digest")
    assert bridge.wearer.bank().skills["tea"].body == "1. Do it."
    await owner.post("/skills/tea", card("tea", "1. Brew it."), digest=digest)
    for files, cause in [
        (card("tea", "1. Stew it."), "has changed since"),
        ({"SKILL.md": "1. Stew it."}, "SKILL.md"),
        (card("tea", "1. Stew it.") | {"VIEW.yaml": "nonsense: 1"}, "nonsense"),
    ]:
        refused = await owner.post("/skills/tea", files, digest=digest)
        assert (refused.status, cause in refused.text, "Stew it." in refused.text) == (400, 1, 1)
    assert "-1. Brew it. +1. Do it." in (await owner.get("/versions/2")).text
    await owner.post("/versions/2")
    assert bridge.wearer.bank().skills["tea"].digest == digest
    await owner.post("/skills/tea/remove")
    assert bridge.wearer.bank().version == seed_bank().version


async def test_a_proposal_shows_its_evidence_and_waits_for_a_decision(owner, bridge):
    await owner.say("What is in the carton?", id="q")
    await owner.say("No, it's oat milk.")
    for name in ("good", "bad"):
        proposal = Proposal(files=card(name), status="passed", reason="no harm", sources=["q"])
        bridge.wearer.proposals.put(proposal)
    assert "2 proposals wait" in (await owner.get("/skills")).text
    bad, good = (await owner.get("/proposals")).links(r"/proposals/\w+")
    assert "oat milk" in (await owner.get(good)).text
    await owner.post(good, decision="approve")
    await owner.post(bad, decision="reject")
    assert (await owner.post(bad, decision="approve")).status == 400
    assert {*bridge.wearer.bank().skills} - {*seed_bank().skills} == {"good"}
    assert [each["status"] for each in SkillAudit(bridge.wearer).proposals()] == [
        "added",
        "rejected",
    ]


async def test_memories_and_files_are_changed_and_removed(owner, bridge, tmp_path):
    await owner.post("/memories", fact="My code is kumquat")
    (id,) = column(bridge.wearer.database.path, "SELECT id FROM memories")
    forget = f"/memories/{id}/forget"
    assert forget in (await owner.get("/memories", q="KUMQUAT")).html
    await owner.post(forget)
    assert b"kumquat" not in files_under(bridge.data)

    folder = bridge.wearer.workspace.folder
    folder.write("lists/a b&c.md", b"- tea\n")
    (link,) = (await owner.get("/files")).links(r"/file\?name=lists.*")
    form = {"name": "lists/a b&c.md", "digest": (await owner.get(link)).field("digest")}
    await owner.post("/file", form, text="- tea\r\n- jam\r\n")
    assert "has changed since" in (await owner.post("/file", form, text="- gin")).text
    assert (await owner.get("/file/download", name=form["name"])).body == b"- tea\n- jam\n"
    for name in ("../../devices.db", "/etc/hostname", "", "a\0b"):
        assert (await owner.get("/file/download", name=name)).status == 404
        assert (await owner.post("/file", name=name, text="x")).status == 400
    await owner.post("/file/delete", form, sure="on")
    assert folder.read(form["name"]) is None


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


async def test_a_deleted_stretch_goes_from_both_sides_and_stays_gone(owner, bridge, store, model):
    model.script = lambda body: chat(["Marzipan."])
    before, secret, after = (seen(id, ago, ago) for id, ago in (("a", 900), ("s", 600), ("z", 300)))
    for frame in (before, secret, after):
        store.add_keyframe(frame, frame.picture[::-1])
    await (glasses := uplink(owner.link, store)).drain()
    await owner.say("What is that?", ago=590)
    store.add_keyframe(seen("unsent", 595), b"")
    stretch = {"from": minute(610), "to": minute(580)}
    assert "1 keyframe and 1 question" in (await owner.get("/delete", **stretch)).text
    await owner.post("/delete", stretch)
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
        assert (await owner.post("/delete", stretch | bad)).status == 400


async def test_deleting_everything_leaves_no_bytes_even_after_a_restore(bridge, model, tmp_path):
    model.script, secret = lambda body: chat(["Marzipan."]), keyframe("k", seed=7)
    async with bridge.up(), bridge.link() as link, signed_in(bridge) as owner:
        await link.upload([secret])
        for words in ("What is the marzipan?", "No, it's marzipan.", "Remember the marzipan."):
            await Talk(link, model)(words, id=f"q{len(words)}-{words[0]}")
        await owner.post("/new-skill", card("marzipan", "1. Marzipan."))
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


async def test_glasses_are_paired_seen_and_revoked(owner, bridge, store):
    paired = await owner.post("/devices", name="Ada's spare")
    token = paired.text.partition('token = "')[2].partition('"')[0]
    assert token not in (await owner.get("/devices")).html
    async with bridge.link(token=token) as link:
        await uplink(link, store).drain()
        await link.upload([], status=wire.DeviceStatus(outbox=7, bank=seed_bank().version))
    text = (await owner.get("/devices")).text.partition("adas-spare")[2]
    assert (
        f"7 records and 0 questions were waiting at its last upload Bank {seed_bank().version}"
        in text
    )
    assert (await owner.post("/devices", name="adas-spare")).status == 400
    await owner.post("/devices/adas-spare/revoke", sure="on")
    assert bridge.devices.find(token) is None


async def test_spending_stands_beside_a_stream_and_stops_at_the_owners_cap(owner, bridge, model):
    await owner.link.upload([seen("k", 5)], status=wire.DeviceStatus(watched_s=3600))
    await owner.post("/spending", questions=" $0.002", daily_mb="50 MB")
    assert await owner.say("What is it?") == "It is a cat. It is asleep."
    assert (await owner.say("And now?"), len(model.requests)) == ("", 1)
    text = (await owner.get("/spending")).text
    assert "$0.0024 in 1 call $0.0020, reached" in text
    assert "unknown" not in text.partition("The stream is")[0]
    assert bridge.wearer.bank().gate == {"daily_mb": 50}
    for bad in ({"index": "9"}, {"agent": "1,5"}, {"agent": "nan"}, {"daily_mb": "-1"}):
        assert (await owner.post("/spending", bad)).status == 400
    assert bridge.wearer.ledger("questions").own_cap() == 0.002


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


async def test_an_owner_cannot_lay_claim_to_a_newcomers_name(owner, bridge):
    await owner.post("/devices", name="bob")
    await owner.post("/devices/bob/revoke", sure="on")
    with pytest.raises(SaccadeError, match="paired on ada's page"):
        bridge.devices.pair("bob")
    assert bridge.devices.find(bridge.devices.pair("bob", "bob")).wearer == "bob"


def test_a_name_may_have_marks():
    assert [plain_name(name) for name in ("राम", "Jose\u0301")] == ["राम", "josé"]


async def test_oddly_named_files_are_exported_and_backed_up(owner, bridge, tmp_path):
    bridge.wearer.workspace.prepare()
    names, root = (
        ("9.41\u202fAM.txt", "Icon\r", "a.md ", "a.md"),
        bridge.wearer.workspace.folder.root,
    )
    for name in names:
        (root / name).write_text(name.strip())
    archive = zipfile.ZipFile(io.BytesIO((await owner.post("/export")).body))
    assert {f"workspace/{name}" for name in names} <= {*archive.namelist()}
    backup.back_up(bridge.data, tmp_path / "copy")
    assert all((tmp_path / "copy/workspaces/ada" / name).exists() for name in names)
    assert (await owner.get("/file", name=names[0])).status == 200
    assert (await owner.post("/file/delete", name="a.md ", sure="on")).status == 400
    assert (root / "a.md").exists()


async def test_a_rollback_keeps_the_allowance_and_a_slip_hides_no_conflict(owner, bridge):
    digest = (await owner.post("/new-skill", card("tea"))).field("digest")
    await owner.post("/skills/tea", card("tea", "1. Elsewhere."), digest=digest)
    slip = await owner.post("/skills/tea", {"SKILL.md": "oops"}, digest=digest)
    assert "has changed since" in slip.text
    await owner.post("/spending", daily_mb="50")
    await owner.post("/versions/1")
    assert ("tea" in bridge.wearer.bank().skills, bridge.wearer.bank().gate) == (
        False,
        {"daily_mb": 50},
    )


async def test_a_keyframes_minute_is_unambiguous_and_any_time_can_be_sought(owner):
    await owner.link.upload([seen("k", 5)], status=wire.DeviceStatus(time_zone="Asia/Kolkata"))
    (link,) = (await owner.get("/keyframes/k")).links(r"/delete\?.*")
    assert link.endswith("%2B0530")
    assert "1 keyframe" in (await owner.send("GET", link)).text
    for words in ("in the last 999999 days", "100000 weeks ago"):
        assert (await owner.get("/search", q=words)).status == 200
