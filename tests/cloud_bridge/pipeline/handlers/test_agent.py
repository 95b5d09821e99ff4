"""Agent requests, through the real bridge and a scripted model."""

import asyncio
from contextlib import aclosing, closing
from types import SimpleNamespace

import pytest

from cloud_bridge.models.embedded import VISION, EmbeddedModel
from cloud_bridge.models.hosted import HostedModel
from cloud_bridge.pipeline.handlers import agent
from cloud_bridge.settings import StorageSettings
from cloud_bridge.storage import workspace
from cloud_bridge.storage.wearers import WearerRegistry
from device.sync.client import BridgeClient, LinkDown
from saccade.skills.bank import Bank
from tests.fakes.model_server import chat, pictures_in, refusal
from tests.fakes.room import worn
from tests.fakes.talk import Talk
from tests.fakes.worker import ADD, LIST, MILK, append, doing, steps_in, write
from tests.support import skill, until


@pytest.fixture
def say(say, model):
    model.script = MILK
    return say


@pytest.fixture
def held(monkeypatch):
    """Holds up each call for a request about files until `go_on` is set, and counts them."""
    held, stream = SimpleNamespace(go_on=asyncio.Event(), calls=0), HostedModel.stream

    async def slowly(self, prompt):
        if "The workspace has" in prompt.notes:
            held.calls += 1
            await held.go_on.wait()
        async for event in stream(self, prompt):
            yield event

    monkeypatch.setattr(HostedModel, "stream", slowly)
    return held


@pytest.mark.realtime
async def test_an_item_lands_once_over_a_dropped_link_and_undo_removes_it(
    bridge, model, room, files, monkeypatch
):
    model.script, converse, dropped = MILK, BridgeClient.converse, []

    async def drop_the_first_answer(*arguments):
        async with aclosing(converse(*arguments)) as replies:
            async for reply in replies:
                if reply.kind == "sentence" and not dropped:
                    dropped.append((files / LIST).read_text())
                    raise LinkDown("the link dropped")
                yield reply

    monkeypatch.setattr(BridgeClient, "converse", drop_the_first_answer)
    async with bridge.up(), worn(bridge) as glasses:
        await room.say(glasses, model, ADD)
        await until(lambda: "Oat milk is on your shopping list." in room.said)
        assert dropped == [(files / LIST).read_text()] == ["- oat milk\n"]
        assert len(model.requests) == 2
        assert pictures_in(model.requests[0])[-1].shape[1] == 640
        assert await room.say(glasses, model, "Undo that.") == f"I have undone: {ADD}"
    assert not (files / LIST).exists()


async def test_a_crash_before_the_write_neither_loses_nor_doubles_it(
    say, bridge, files, monkeypatch
):
    with monkeypatch.context() as crash:
        crash.setattr(workspace.Workspace, "flush", lambda _: None)
        await say(ADD, id="a")
    assert not (files / LIST).exists()
    for _ in range(2):
        with closing(WearerRegistry(bridge.data, StorageSettings())) as restarted:
            restarted.get("ada")
    assert (await say(ADD, id="a")).startswith('I added "oat milk" to shopping list.')
    assert (files / LIST).read_text() == "- oat milk\n"


async def test_undo_steps_back_once_a_turn_and_spares_the_owners_edits(say, model, files):
    (files / LIST).write_bytes(saved := b"\xef\xbb\xbf- bread\r\n")
    await say(ADD)
    model.script = doing(append(LIST, "- tea"), says="")
    assert await say(ADD) == 'I added "tea" to shopping list.'
    with (files / LIST).open("ab") as file:
        file.write(b"- jam\r\n")
    for _ in range(2):
        await say("Undo that.", id="u")
    assert (files / LIST).read_bytes() == saved + b"- oat milk\r\n- jam\r\n"
    (files / LIST).write_bytes(edited := saved + b"- soy milk\r\n")
    await say("Undo that.")
    assert (files / LIST).read_bytes() == edited


async def test_undo_reaches_no_further_than_was_meant(say, model, files):
    await say(ADD, ago=4000)
    assert "nothing to undo" in await say("Undo that.", ago=60)
    model.script = doing(says="It is there already.")
    assert await say(ADD) == "I have changed nothing. It is there already."
    assert await say("Undo that.") == "That request changed nothing."
    assert (files / LIST).exists()
    await say("Undo the last change.")
    assert not (files / LIST).exists()


async def test_undo_may_overtake_its_request_and_still_removes_only_that(say, model, files):
    await say(ADD, ago=30)
    await say("Undo that.", ago=10)
    model.script = doing(append(LIST, "- tea"))
    await say(ADD, ago=20)
    assert (files / LIST).read_text() == "- oat milk\n"


async def test_words_that_assume_a_change_that_was_not_made_are_dropped(say, model):
    model.script = doing(says="Milk is on your list now.")
    assert await say(ADD) == "I have changed nothing."


async def test_a_reply_that_is_cut_off_leaves_nothing(say, model, files):
    model.script = lambda body: chat([""], "content_filter") if steps_in(body) else MILK(body)
    await say(ADD)
    assert say.replies[-1].spoken == "The model broke off. I have changed nothing."
    assert not (files / LIST).exists()


async def test_only_words_about_the_work_go_on_with_it(say, model, files):
    model.script = doing(
        append(LIST, "- oat milk"), says="It's on the shopping list. Anything else?"
    )
    await say("Remember to add oat milk to my shopping list.")
    assert await say("Read this sign.") == "It is a cat."
    await say(ADD)
    model.script = doing(write(LIST, ""))
    await say("Remove the milk.")
    assert (files / LIST).read_text() == ""


@pytest.mark.realtime
async def test_a_plain_question_takes_one_call_and_does_not_wait_for_work(
    bridge, model, room, files, monkeypatch, held
):
    monkeypatch.setattr(agent, "FIRST_NOTICE_S", 0.05)
    model.script, model.transcript = MILK, ADD
    async with bridge.up(), worn(bridge):
        room.ask()
        await until(lambda: any("working on it" in each for each in room.said))
        model.transcript = "What is this?"
        room.ask()
        await until(lambda: "It is a cat." in room.said)
        assert len(model.requests) == 1
        held.go_on.set()
        await until(lambda: "Oat milk is on your shopping list." in room.said)


async def test_a_correction_and_a_reply_to_its_question_go_to_the_agent(say, model, files, bridge):
    model.script = doing(says="Which list?")
    await say("Add this.")
    model.script = MILK
    await say("The shopping one.")
    model.script = doing(("edit_file", {"path": LIST, "old": "oat", "new": "soy"}))
    await say("No, it's soy milk.")
    assert (files / LIST).read_text() == "- soy milk\n"
    assert [case.references for case in bridge.wearer.cases.failures()] == [["it's soy milk"]]


@pytest.mark.parametrize(
    "complaint",
    [
        "llava:7b does not support tools",
        '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set',
    ],
)
async def test_a_server_that_takes_no_tools_is_named_aloud(say, bridge, model, complaint):
    model.script = lambda body: refusal(400, complaint)
    await say(ADD)
    assert "can't use tools" in bridge.wearer.turns.latest(1)[0].failure.spoken


async def test_a_model_without_tools_says_so_and_still_reads_a_paper_list(say, bridge, model):
    embedded = EmbeddedModel(VISION).capabilities
    bridge.models.answerer.model.capabilities.uses_tools = embedded.uses_tools
    assert await say("Read my shopping list.") == "It is a cat."
    await say(ADD)
    assert "can't use tools" in bridge.wearer.turns.latest(1)[0].failure.spoken
    assert ["tools" in body for body in model.requests] == [False]


@pytest.mark.realtime
async def test_erasing_a_time_range_takes_its_work_out_too(say, model, bridge, files, room):
    await say(ADD, ago=3000)
    model.script = doing([append(LIST, "- zanzibar"), write("notes.md", "zanzibar")])
    await say(ADD, ago=30)
    async with worn(bridge) as glasses:
        await room.say(glasses, model, "Forget the last ten minutes.")
    assert (files / LIST).read_text() == "- oat milk\n"
    stored = [path for path in bridge.data.rglob("*") if path.is_file()]
    assert [path for path in stored if b"zanzibar" in path.read_bytes()] == []


@pytest.mark.realtime
async def test_a_request_whose_skill_wants_an_original_gets_it(bridge, model, room, files):
    wide = skill(
        "shopping-list", "Add this to my shopping list.", view={"overview_long_edge_px": 2000}
    )
    bridge.wearer.change_bank(lambda _: Bank([wide]), "a test")
    room.board.sensor_resolution, model.script = (2304, 1296), MILK
    async with bridge.up(), worn(bridge) as glasses:
        assert (await room.say(glasses, model, ADD)).endswith("Oat milk is on your shopping list.")
    assert (files / LIST).read_text() == "- oat milk\n"


STOPPED = "I have stopped. I have changed nothing."


async def test_stop_cancels_work_that_runs_and_work_that_waits(say, model, files, held):
    running = asyncio.create_task(say(ADD, id="a"))
    await until(lambda: held.calls)
    waiting = asyncio.create_task(say(ADD, id="b"))
    await until(lambda: len(model.forms) == 2)
    await say("Stop.")
    assert [await running, await waiting] == [STOPPED] * 2
    held.go_on.set()
    assert await say(ADD, id="a") == STOPPED
    assert (held.calls, (files / LIST).exists()) == (1, False)
    await say(ADD)
    assert (files / LIST).read_text() == "- oat milk\n"


async def test_stop_cancels_a_request_that_it_overtook_but_not_one_from_long_before(say, files):
    await say("Stop.", ago=10)
    assert await say(ADD, ago=20) == STOPPED
    assert not (files / LIST).exists()
    await say(ADD, ago=3600)
    assert (files / LIST).exists()


async def test_an_older_stop_does_not_cancel_newer_work(say, files, held):
    running = asyncio.create_task(say(ADD))
    await until(lambda: held.calls)
    await say("Stop.", ago=30)
    held.go_on.set()
    await running
    assert (files / LIST).exists()


async def test_only_a_question_back_that_changed_nothing_awaits_details(say, model, bridge):
    model.script = doing(says="Which list?")
    assert await say(ADD) == "I have changed nothing. Which list?"
    model.script = doing(append(LIST, "- tea"), says="Anything else?")
    assert await say(ADD) == 'I added "tea" to shopping list. Anything else?'
    model.script = lambda body: chat(["Which one?"])
    await say("What is this?")
    assert [each.awaits for each in bridge.wearer.turns.latest(3)] == ["details", None, None]


async def test_with_the_agent_off_a_change_is_declined_and_a_paper_list_is_read(bridge, model):
    bridge.agent, model.script = {"enabled": False}, MILK
    async with bridge.up(), bridge.link() as link:
        say = Talk(link, model)
        assert await say("Read my shopping list.") == "It is a cat."
        await say(ADD)
    assert (say.replies[-1].spoken, len(model.requests)) == ("Working with files is turned off.", 1)
