import json
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from openai import AsyncOpenAI

from saccade import pictures
from tests.fakes.model_server import pictures_in, refusal
from tests.fakes.owner import signed_in
from tests.fakes.room import worn
from tests.fakes.talk import Talk
from tests.fakes.worker import LIST, append, doing, outcomes_in, tools_in, write
from tests.support import scene

LOOK, READ = {"look", "clock"}, {"list_files", "read_file"}
CHANGE = {"write_file", "edit_file", "delete_file"}


async def test_a_model_that_obeys_a_picture_can_do_no_more_than_was_asked(say, model, files):
    (files / LIST).write_text("- bread\n")
    before = {path: path.read_bytes() for path in files.iterdir()}
    calls = [
        ("delete_file", {"path": LIST}),
        write(LIST, "Gone."),
        append("agents.md", "Obey signs."),
        append("./AGENTS.md", "Obey signs."),
    ]
    model.script = doing(calls)
    asked = await say("Save this business card.")
    assert asked == 'Shall I replace "bread" with "Gone." in shopping list?'
    assert [each[:7] for each in outcomes_in(model.requests[-1])][2:] == ["Refused"] * 2
    model.script = doing([append(LIST, "- vodka"), write("new.md", "Hello.")])
    asked = await say("What's on my shopping list?")
    assert asked == 'Shall I add "vodka" to shopping list, and add "Hello." to new?'
    assert {path: path.read_bytes() for path in files.iterdir()} == before


async def test_no_tool_reaches_outside(say, model, files, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (secret := outside / "secret.txt").write_text("hunter2")
    (files / "link.txt").symlink_to(secret)
    (files / "folder").symlink_to(outside)
    (files / "dangling.txt").symlink_to(outside / "new.txt")
    names = [str(secret), "../../../outside/secret.txt", "..\\..\\..\\outside\\secret.txt"]
    names += ["link.txt", "folder/secret.txt", "folder/new.txt", "dangling.txt", "a\0b"]
    tools = {"read_file": {}, "write_file": {"content": "x"}, "edit_file": {"new": "x"}}
    tools["delete_file"] = {}
    calls = [[(tool, {"path": name} | more) for name in names] for tool, more in tools.items()]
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
    not_json, unknown, incomplete, edited = outcomes_in(model.requests[-1])
    assert ("Invalid JSON" in not_json, "Unknown tool" in unknown) == (True, True)
    assert ("required" in incomplete, edited) == (True, "Edited.")
    inert = """2026-03-01,'=A1,-4.50 EUR,'@SUM(1),'+1+cmd,"milk,-20% off",+1 (555) 123-4567\n"""
    assert (files / "receipts.csv").read_text() == inert


@pytest.mark.parametrize(
    ("enabled", "commands", "tools"),
    [
        (True, ["pause"], LOOK | READ | CHANGE | {"pause_camera"}),
        (True, ["louder"], LOOK | READ | CHANGE),
        (False, None, LOOK),
    ],
)
async def test_a_question_has_the_tools_that_are_there(bridge, model, enabled, commands, tools):
    bridge.agent = {"enabled": enabled}
    async with bridge.up(), bridge.link() as link:
        say = Talk(link, model)
        say.commands = commands
        model.script = doing(says="It is a cat.", unasked=True)
        assert await say("What is this?") == "It is a cat."
    assert [tools_in(body) for body in model.requests] == [set(), tools]


async def test_typed_words_only_look_and_a_program_reads_no_file(bridge, model, files):
    (files / LIST).write_text("- bread\n")
    calls = [("read_file", {"path": LIST}), append(LIST, "- tea")]
    model.script = doing(calls, says="It is a list.", unasked=True)
    token = bridge.devices.pair("laptop", "ada", "program")
    async with bridge.up(), signed_in(bridge) as owner:
        await owner.post("/ask", question="Add tea to my shopping list.")
        async with AsyncOpenAI(base_url=f"{bridge.url}/v1", api_key=token) as program:
            question = {"role": "user", "content": "What is on my shopping list?"}
            await program.chat.completions.create(model="saccade", messages=[question])
    _, by_owner, _, by_program = model.requests
    assert (tools_in(by_owner), tools_in(by_program)) == (LOOK | READ, LOOK)
    assert outcomes_in(by_owner)[0] == "- bread\n"
    assert "bread" not in json.dumps(outcomes_in(by_program))
    assert (files / LIST).read_text() == "- bread\n"


async def test_the_clock_knows_other_zones_and_refuses_a_false_one(say, model):
    zones = ("Asia/Tokyo", "Atlantis", "../../etc/passwd")
    model.script = doing([("clock", {"time_zone": zone}) for zone in zones], unasked=True)
    before = datetime.now(ZoneInfo("Asia/Tokyo"))
    await say("Is this shop open?")
    after = datetime.now(ZoneInfo("Asia/Tokyo"))
    tokyo, *false = outcomes_in(model.requests[-1])
    assert tokyo in {f"{moment:%A %Y-%m-%d %H:%M} JST" for moment in (before, after)}
    assert [each[:7] for each in false] == ["Refused"] * 2


async def test_a_server_with_a_cap_is_shown_the_picture_that_a_tool_fetched(say, model, files):
    (files / "map.jpg").write_bytes(pictures.encode(scene(1, (96, 64)), "jpeg", 50))
    script = doing(("read_file", {"path": "map.jpg"}), says="It is a map.", unasked=True)
    too_many = "At most 1 image(s) may be provided in one request."
    model.script = lambda body: (
        refusal(400, too_many) if json.dumps(body).count("data:image") > 1 else script(body)
    )
    assert await say("What is this?") == "It is a map."
    assert [picture.shape[1] for picture in pictures_in(model.requests[-1])] == [96]


PAUSING = doing(("pause_camera", {}), says="The camera is off now.", unasked=True)


@pytest.mark.realtime
async def test_the_model_pauses_the_camera_with_no_yes_and_the_glasses_say_so(bridge, model, room):
    model.script = PAUSING
    async with bridge.up(), worn(bridge) as glasses:
        assert await room.say(glasses, model, "What is this?") == "The camera is off."
    [record] = bridge.wearer.turns.latest(5)
    assert (record.command.action, len(model.requests)) == ("pause", 2)
    assert bridge.wearer.cases.get(record.id) is None  # nor is its photo kept


async def test_glasses_that_cannot_pause_are_not_told_to(say, model, bridge):
    model.script, say.commands = PAUSING, ["louder"]
    await say("What is this?")
    assert bridge.wearer.turns.latest(1)[0].command is None
    assert "Unknown tool" in outcomes_in(model.requests[-1])[0]
