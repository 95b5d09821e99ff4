"""Forms that are sent twice, or after the thing that they showed has changed."""

import asyncio
import re
import threading
import time
from contextlib import AsyncExitStack
from datetime import datetime

import pytest

from cloud_bridge.learning.skills.audit import SkillAudit
from cloud_bridge.page import data
from cloud_bridge.storage.proposals import Proposal
from tests.fakes.owner import signed_in, skill_files
from tests.support import arrived, seen, skill


def minute(ago):
    return datetime.fromtimestamp(time.time() - ago).strftime("%Y-%m-%dT%H:%M")


def notices(page):
    return re.findall(r'role="(?:status|alert)"[^>]*>(.*?)</p>', page.html)


@pytest.fixture
async def proposal(owner, bridge):
    """The address of a proposal, among one of each other thing that has a form."""
    await owner.link.upload([seen("k", 600)])
    await owner.say("What is that?", id="q")
    await owner.say("Remember that I like tea.")
    bridge.wearer.workspace.folder.write("a.md", b"- tea\n")
    SkillAudit(bridge.wearer).add([skill("tea")])
    proposal = Proposal(files=skill_files("jam"), status="passed", reason="no harm")
    bridge.wearer.proposals.put(proposal)
    return f"/proposals/{proposal.skill.digest}"


@pytest.mark.parametrize("at_once", [False, True])
async def test_a_double_tap_is_one_action_and_one_confirmation(owner, bridge, proposal, at_once):
    for page, button, typed in [
        ("/answers/q", "Mark it wrong", {"truth": "a stoat"}),
        ("/answers/q", "Mark it right", {}),
        ("/memories", "Forget", {}),
        ("/memories", "Remember", {"fact": "I like jam"}),
        ("/file?name=a.md", "Save", {"text": "- jam"}),
        ("/file?name=a.md", "Delete", {}),
        ("/skills/tea", "Remove", {}),
        ("/versions/2", "Roll back", {}),
        (proposal, "Approve", {}),
        ("/spending", "Save", {"daily_mb": "50"}),
        ("/devices", "Pair", {"name": "spare"}),
        ("/devices", "Revoke spare", {}),
        (f"/delete?from={minute(700)}&to={minute(500)}", "Delete this", {}),
        ("/data", "Delete everything", {"wearer": "ada"}),
    ]:
        form = await owner.form(page, button)
        taps = [owner.submit(form, **typed) for _ in range(2)]
        first, second = await asyncio.gather(*taps) if at_once else [await tap for tap in taps]
        assert (first.status, second.status, len(notices(second))) == (200, 200, 1), button
        assert notices(first) == notices(second), button
        if button == "Pair":
            token = second.text.partition('token = "')[2].partition('"')[0]
            assert (token in first.text, bridge.devices.find(token).name) == (True, "spare")
    assert len(bridge.wearer.erasures.all()) == 2
    sign_out = await owner.form("/", "Sign out")
    assert [notices(await owner.submit(sign_out)) for _ in range(2)] == [[], []]


async def test_a_double_tap_on_the_export_is_no_error(owner, monkeypatch):
    released = threading.Event()

    def export(*_):
        yield b"first"
        released.wait(30)
        yield b"last"

    monkeypatch.setattr(data, "dated_export", export)
    form = await owner.form("/data", "Download")
    async with owner.client.post(form.action, data=form.fields) as first:
        second = await owner.submit(form)
        released.set()
        assert (second.status, await first.read()) == (200, b"firstlast")
    assert "being downloaded already" in second.text


async def test_a_form_that_is_sent_again_later_does_not_act_again(owner, bridge):
    remember = await owner.form("/memories", "Remember")
    page = await owner.submit(remember, fact="I like jam")
    await owner.submit(page.form("Forget"))
    again = await owner.submit(remember, fact="I like jam")
    assert ("has been sent before" in again.text, bridge.wearer.memories.all()) == (True, [])
    assert "Remembered." in (await owner.submit(again.form("Remember"))).text


async def test_an_old_form_changes_nothing_and_the_page_that_says_so_can(owner, bridge, proposal):
    wearer, audit = bridge.wearer, SkillAudit(bridge.wearer)
    file, verdict = wearer.workspace.folder, wearer.cases.get("q")

    def pair_again():
        bridge.devices.revoke("ada")
        bridge.devices.pair("ada")

    def state():
        stored = wearer.bank().version, wearer.cases.get("q"), wearer.memories.all()
        return stored, file.read("a.md"), wearer.ledger("agent").own_cap(), bridge.devices.all()

    for page, button, typed, meanwhile in [
        ("/answers/q", "Mark it right", {}, lambda: wearer.cases.judge(verdict, "wrong", ["x"], 0)),
        ("/file?name=a.md", "Delete", {}, lambda: file.write("a.md", b"new")),
        ("/skills/tea", "Remove", {}, lambda: audit.add([skill("tea", body="1. New.")])),
        ("/versions/2", "Roll back", {}, lambda: audit.add([skill("gin")])),
        ("/spending", "Save", {"daily_mb": "5"}, lambda: wearer.ledger("agent").set_own_cap(0.1)),
        ("/devices", "Revoke ada", {}, pair_again),
        ("/data", "Delete everything", {"wearer": "ada"}, lambda: file.write("a.md", b"newer")),
    ]:
        form = await owner.form(page, button)
        meanwhile()
        before = state()
        refused = await owner.submit(form, **typed)
        assert ("has changed since" in refused.text, state()) == (True, before), button
        assert (await owner.submit(refused.form(button), **typed)).status == 200, button
        assert state() != before, button


async def test_a_conflict_shows_the_difference_and_keeps_what_was_typed(owner, bridge):
    folder = bridge.wearer.workspace.folder
    folder.write("a.md", b"tea\n")
    form = await owner.form("/file", "Save", name="a.md")
    await owner.submit(form, text="tea\njam\n")
    folder.write("a.md", b"tea\ngin\n")
    refused = await owner.submit(form, text="tea\njam\n")
    assert "tea -gin +jam" in refused.text
    assert (refused.form("Save").fields["text"], folder.read("a.md")) == (
        "tea\njam\n",
        b"tea\ngin\n",
    )
    assert "Saved." in (await owner.submit(form, text="tea\ngin\n")).text


async def test_an_old_delete_form_takes_no_more_than_its_preview_showed(owner, bridge):
    await owner.link.upload([seen("shown", 60)])
    form = await owner.form("/delete", "Delete this", **{"from": minute(300), "to": minute(-900)})
    await asyncio.sleep(0.3)
    await owner.link.upload([seen("after", 0), seen("waited", 90)])
    refused = await owner.submit(form)
    assert ("2 keyframes" in refused.text, len(arrived(bridge))) == (True, 3)
    confirmed = refused.form("Delete this")
    assert "Deleted." in (await owner.submit(confirmed)).text
    await owner.post("/memories", fact="I like jam")
    await owner.submit(confirmed)
    assert (arrived(bridge), len(bridge.wearer.erasures.all())) == (["after"], 1)
    assert len(bridge.wearer.memories.all()) == 1


async def test_a_form_from_before_a_restart_does_not_delete_again(bridge):
    async with AsyncExitStack() as session:
        async with bridge.up():
            owner = await session.enter_async_context(signed_in(bridge))
            await owner.post("/memories", fact="I like tea")
            await owner.submit(form := await owner.form("/data", "Delete every"), wearer="ada")
            await owner.post("/memories", fact="I like jam")
        async with bridge.up():
            assert (await owner.submit(form, wearer="ada")).status == 400
    assert [memory.text for memory in bridge.wearer.memories.all()] == ["I like jam"]
