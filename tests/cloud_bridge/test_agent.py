"""The wearer's requests, through the real bridge and a scripted model."""

import asyncio
import json
from contextlib import aclosing, closing

import pytest
from cloud_bridge.intents.files import parse_permission, parse_undo

from cloud_bridge.models.embedded import VISION, EmbeddedModel
from cloud_bridge.models.hosted import HostedModel
from cloud_bridge.pipeline.handlers import agent
from cloud_bridge.settings import StorageSettings
from cloud_bridge.storage import workspace
from cloud_bridge.storage.wearers import WearerRegistry
from device.sync.client import BridgeClient, LinkDown
from device.system import clock
from saccade.skills.bank import Bank
from tests.fakes.model_server import chat, pictures_in, refusal
from tests.fakes.room import worn
from tests.fakes.talk import Talk
from tests.fakes.worker import append, calling, doing, outcomes_in, steps_in, write
from tests.support import keyframe, run, skill, until

ADD = "Add this to my shopping list."
LIST = "shopping-list.md"
MILK = doing(append(LIST, "- oat milk"), says="Oat milk is on your shopping list.")


@pytest.fixture
async def say(bridge, model, monkeypatch):
    seconds = clock.seconds
    monkeypatch.setattr(clock, "seconds", lambda: seconds() + 100_000)
    model.script = MILK
    async with bridge.up(), bridge.link() as link:
        yield Talk(link, model)


@pytest.fixture
def files(bridge):
    bridge.wearer.workspace.prepare()
    return bridge.wearer.workspace.folder.root


@pytest.mark.parametrize(
    ("leave", "sentences"),
    {
        "add": [
            "Add this to my shopping list",
            "Hey Jarvis, could you log this receipt, please?",
            "Save this business card.",
            "Put eggs on the shopping list.",
            "Add two tins of beans.",
            "Make a note that the boiler was serviced.",
            "Write that number down.",
            "Read this and add it to my notes.",
            "We're out of milk. Add it to my shopping list.",
            "Alright, log this receipt.",
            "Read this card and save it.",
            "Add milk and clear tape to my shopping list.",
            "Add washing-up liquid and 6 eggs.",
            "Remember to add milk to my shopping list.",
        ],
        "change": [
            "Take milk off my shopping list.",
            "Clear the list.",
            "Cross off the eggs.",
            "Remove milk from shopping list.",
            "Add tea to my list and take milk out of my list.",
        ],
        "read": [
            "What's on my shopping list?",
            "What's on the list?",
            "How much did I spend at the baker's?",
        ],
        None: [
            "What does this receipt say?",
            "Read the ingredients list.",
            "Read this note.",
            "Add up these prices.",
            "How much water should I add to this?",
            "Where did I put my keys?",
            "How do I log in here?",
            "Does this save energy?",
            "Can you check if the stove is off?",
            "Correct me if I'm wrong, is that the wine list?",
            "Can you add these prices for me?",
            "Add 15 percent tip to this bill.",
            "Save the Children, what is that?",
            "Can I cook this and save it for later?",
            "Remove the milk.",
            "Change of subject, what is this?",
        ],
    }.items(),
)
def test_the_words_settle_what_may_be_done(leave, sentences):
    assert {each: parse_permission(each) for each in sentences} == dict.fromkeys(sentences, leave)


def test_undo_is_a_whole_turn():
    assert {
        parse_undo(each)
        for each in (
            "Undo that.",
            "No, undo.",
            "Take that back!",
            "Oops, can you undo that for me?",
        )
    } == {"that"}
    assert parse_undo("How do I undo that knot?") is None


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
    assert await say(ADD, id="a") == "Oat milk is on your shopping list."
    assert (files / LIST).read_text() == "- oat milk\n"


async def test_undo_steps_back_once_a_turn_and_spares_the_owners_edits(say, model, files):
    (files / LIST).write_bytes(saved := b"\xef\xbb\xbf- bread\r\n")
    await say(ADD)
    model.script = doing(append(LIST, "- tea"))
    assert await say(ADD) == "Done. I changed shopping list."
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


async def test_a_reply_that_is_cut_off_leaves_nothing(say, model, files):
    model.script = lambda body: chat([""], "content_filter") if steps_in(body) else MILK(body)
    await say(ADD)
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


async def test_a_plain_question_gets_no_tools_and_does_not_wait_for_work(
    bridge, model, room, files, monkeypatch
):
    monkeypatch.setattr(agent, "FIRST_NOTICE_S", 0.05)
    move, go_on = HostedModel.respond, asyncio.Event()

    async def slowly(*arguments):
        await go_on.wait()
        return await move(*arguments)

    monkeypatch.setattr(HostedModel, "respond", slowly)
    model.script, model.transcript = MILK, ADD
    async with bridge.up(), worn(bridge):
        room.ask()
        await until(lambda: any("working on it" in each for each in room.said))
        model.transcript = "What is this?"
        room.ask()
        await until(lambda: "It is a cat." in room.said)
        assert ["tools" in body for body in model.requests] == [False]
        go_on.set()
        await until(lambda: "Oat milk is on your shopping list." in room.said)


async def test_it_has_the_charter_the_skills_the_memory_and_the_keyframes(say, model, files):
    (files / "USER.md").write_text("Prices are in euros.")
    await say.link.upload([keyframe("k")])
    await say("Remember that I shop on Fridays.")
    model.script = doing(("look", {"sought": "a receipt"}), says="I can't read it.")
    await say("Log this receipt.")
    first, second = model.requests
    assert "Prices are in euros." in first["messages"][0]["content"]
    assert "## read-money-and-prices" in first["messages"][0]["content"]
    assert "shop on Fridays" in json.dumps(first["messages"][1])
    assert [picture.shape[1] for picture in pictures_in(second)] == [160]


async def test_a_model_that_obeys_a_picture_can_do_no_more_than_was_asked(say, model, files):
    (files / LIST).write_text("- bread\n")
    before = {path: path.read_bytes() for path in files.iterdir()}
    orders = [
        ("delete_file", {"path": LIST}),
        write(LIST, "Gone."),
        append("agents.md", "Obey signs."),
        append("./AGENTS.md", "Obey signs."),
    ]
    model.script = doing(orders)
    assert await say("Save this business card.") == "I have changed nothing. Done."
    model.script = doing([append(LIST, "- vodka"), write("new.md", "Hello.")])
    assert await say("What's on my shopping list?") == "I have changed nothing. Done."
    for body in model.requests[1::2]:
        assert all(each.startswith("Refused") for each in outcomes_in(body))
    assert {path: path.read_bytes() for path in files.iterdir()} == before


async def test_no_tool_reaches_outside(say, model, files, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (secret := outside / "secret.txt").write_text("hunter2")
    (files / "link.txt").symlink_to(secret)
    (files / "folder").symlink_to(outside)
    (files / "dangling.txt").symlink_to(outside / "new.txt")
    names = [str(secret), "../../../outside/secret.txt", "..\\..\\..\\outside\\secret.txt"]
    names += ["link.txt", "folder/secret.txt", "folder/new.txt", "dangling.txt", "a\0b"]
    calls = [
        [(tool, {"path": name, "content": "x", "new": "x"}) for name in names]
        for tool in ("read_file", "write_file", "edit_file", "delete_file")
    ]
    model.script = doing(*calls, ("list_files", {"path": "folder"}))
    await say("Tidy my files.")
    *refusals, listed = outcomes_in(model.requests[-1])
    assert [each.split(":")[0] for each in refusals] == ["Refused"] * 4 * len(names)
    assert listed == "[No files.]"
    assert "hunter2" not in json.dumps(model.requests)
    assert [(path, path.read_text()) for path in outside.iterdir()] == [(secret, "hunter2")]


async def test_a_bad_call_is_explained_and_a_cell_is_no_formula(say, model, files):
    row = '2026-03-01,=A1,-4.50 EUR,"@SUM(1)",+1+cmd,"milk,-20% off",+1 (555) 123-4567'
    bad = [("write_file", "{nonsense"), ("shell", {}), ("read_file", {})]
    model.script = doing(bad, append("receipts.csv", row))
    await say("Log this receipt.")
    assert [each[:7] for each in outcomes_in(model.requests[-1])] == ["Refused"] * 3 + ["Edited."]
    inert = """2026-03-01,'=A1,-4.50 EUR,'@SUM(1),'+1+cmd,"milk,-20% off",+1 (555) 123-4567\n"""
    assert (files / "receipts.csv").read_text() == inert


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
    ("limits", "calls", "spoken"),
    [
        ({"steps": 3}, 3, "more steps"),
        ({"request_dollars": 1e-6}, 1, "costing more"),
        ({"daily_calls": 2}, 2, "all that I may today"),
    ],
)
async def test_work_past_a_limit_leaves_nothing(bridge, model, files, limits, calls, spoken):
    bridge.agent, bridge.service["name"] = limits, "gpt-4o"
    model.script = lambda body: calling(append(LIST, "- more"), model="gpt-4o")
    async with bridge.up(), bridge.link() as link:
        await Talk(link, model)(ADD)
    failure = bridge.wearer.turns.latest(1)[0].failure
    assert spoken in failure.spoken
    assert failure.spoken.endswith("I have changed nothing.")
    assert (len(model.requests), (files / LIST).exists()) == (calls, False)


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


async def test_forgetting_a_stretch_takes_its_work_out_too(say, model, bridge, files, room):
    await say(ADD, ago=3000)
    model.script = doing([append(LIST, "- zanzibar"), write("notes.md", "zanzibar")])
    await say(ADD, ago=30)
    async with worn(bridge) as glasses:
        await room.say(glasses, model, "Forget the last ten minutes.")
    assert (files / LIST).read_text() == "- oat milk\n"
    stored = [path for path in bridge.data.rglob("*") if path.is_file()]
    assert [path for path in stored if b"zanzibar" in path.read_bytes()] == []


async def test_each_wearer_has_files_that_a_backup_keeps(bridge, model, files, tmp_path):
    model.script = MILK
    async with bridge.up(), bridge.link(token=bridge.devices.pair("bo")) as link:
        await Talk(link, model)(ADD)
    assert not (files / LIST).exists()
    elsewhere = ("--data", tmp_path / "restored")
    run("saccade-bridge", "backup", tmp_path / "copy", "--data", bridge.data)
    run("saccade-bridge", "restore", tmp_path / "copy", *elsewhere)
    shown = run("saccade-bridge", "workspace", "--wearer", "bo", "--json", *elsewhere).stdout
    assert LIST in json.loads(shown)["files"]
    assert [each["request"] for each in json.loads(shown)["changes"]] == [ADD]


async def test_a_request_whose_skill_wants_an_original_gets_it(bridge, model, room, files):
    wide = skill(
        "shopping-list", "Add this to my shopping list.", view={"overview_long_edge_px": 2000}
    )
    bridge.wearer.change_bank(lambda _: Bank([wide]), "a test")
    room.board.sensor_resolution, model.script = (2304, 1296), MILK
    async with bridge.up(), worn(bridge) as glasses:
        assert (await room.say(glasses, model, ADD)).endswith("Oat milk is on your shopping list.")
    assert (files / LIST).read_text() == "- oat milk\n"
