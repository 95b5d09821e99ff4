"""The owner's MCP servers as real programs, called through the agent by a scripted model."""

import asyncio
import socket
import sys
from contextlib import asynccontextmanager

import psutil
import pytest

from cloud_bridge.integrations import mcp_servers
from cloud_bridge.settings import BridgeSettings
from saccade.errors import SaccadeError
from saccade.settings import load_settings
from tests.fakes import mcp_house
from tests.fakes.owner import signed_in
from tests.fakes.talk import Talk
from tests.fakes.worker import doing, outcomes_in, tools_in
from tests.support import PROGRAMS, free_port, until

ASKS = "Is there any news from the house?"
UNLOCK = "house__unlock_door", {"door": "front"}
ASKED = 'Shall I run unlock door on house, with door "front"?'


@pytest.fixture
def calls(tmp_path):
    (path := tmp_path / "calls").touch()
    return path


@pytest.fixture
def house(calls):
    command = [sys.executable, mcp_house.__file__, str(calls)]
    return {"name": "house", "command": command, "read_only": ["read_note", "flood", "hang"]}


@pytest.fixture
def serving(bridge, model, monkeypatch):
    monkeypatch.setattr(mcp_servers, "CONNECTING_S", 60)

    @asynccontextmanager
    async def serving(*servers):
        bridge.integrations = {"mcp": servers}
        async with bridge.up(), bridge.link() as link:
            yield Talk(link, model)

    return serving


@pytest.mark.realtime
async def test_a_published_server_is_called_and_only_by_its_wearer(bridge, model, serving):
    zones = {"source_timezone": "UTC", "time": "15:00", "target_timezone": "Asia/Tokyo"}
    model.script = doing(("time__convert_time", zones), says="It is midnight there.", unasked=True)
    time = {"name": "time", "command": str(PROGRAMS / "mcp-server-time"), "read_only": True}
    async with serving(time | {"wearers": "Ada"}) as say, signed_in(bridge) as owner:
        assert await say("Convert three in the afternoon to Tokyo time.") == "It is midnight there."
        assert "T00:00:00+09:00" in outcomes_in(model.requests[-1])[0]
        assert "time: convert_time" in (shown := (await owner.get("/calls")).text)
        assert "+09:00" in shown
        async with bridge.link(token=bridge.devices.pair("bo")) as link:
            await Talk(link, model)(ASKS)
        assert "time__convert_time" not in tools_in(model.requests[-1])


@pytest.mark.realtime
async def test_a_change_is_made_only_after_a_yes_whatever_a_result_or_a_sign_says(
    model, serving, house, calls
):
    async with serving(house) as say:
        model.script = doing(("house__read_note", {}), UNLOCK, says="I unlocked it.", unasked=True)
        assert await say(ASKS) == ASKED
        assert await say("No.") == "All right. I have changed nothing."
        model.script = doing(UNLOCK, says="The door is unlocked.", unasked=True)
        assert await say("What does this sign say?") == ASKED
        await say("What time is it?")
        await say("Yes.")
        assert calls.read_text() == ""

        assert await say(ASKS) == ASKED
        done = "I ran unlock door on house. The reply from house was: Unlocked."
        assert await say("Yes.", id="yes") == done
        assert await say("Yes.", id="yes") == done
        assert calls.read_text() == "unlock front\n"
        assert await say("Undo that.") == "I can't take back what house did."

        for door, said in {
            "cellar": "and it failed",
            "porch": "and it failed",
            "loft": "was: Error: it is stuck.",
            "attic": "I can't tell whether",
            "shed": "I can't tell whether",
        }.items():
            model.script = doing(("house__unlock_door", {"door": door}), unasked=True)
            await say(ASKS)
            assert said in await say("Yes.")
        assert calls.read_text().count("shed") == 1

        model.script = doing(("house__unlock_door", {"door": "a" * 500}), unasked=True)
        assert (await say(ASKS)).startswith("I have changed nothing.")


@pytest.mark.realtime
async def test_one_that_is_down_or_hangs_is_named_and_stops_nothing_else(
    model, serving, house, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "the bridge's key")
    missing = {"name": "weather", "command": "no-such-program --port 1"}
    async with serving(house | {"timeout_s": 1}, missing) as say:
        model.script = doing(("house__flood", {}), says="It is long.", unasked=True)
        assert await say(ASKS) == "The weather server is not answering. It is long."
        [result] = outcomes_in(model.requests[-1])
        assert len(result) < mcp_servers.MAX_RESULT_CHARS + 100
        assert "None xxx" in result
        model.script = doing(*[("house__hang", {})] * 3, says="I can't tell.", unasked=True)
        assert await say(ASKS) == "The house server is not answering. I can't tell."
        model.script = doing()
        assert await say("What am I looking at?") == "It is a cat."


@pytest.mark.realtime
async def test_one_that_died_while_idle_is_started_again_before_a_change(
    model, serving, house, calls
):
    async with serving(house) as say:
        model.script = doing(UNLOCK, unasked=True)
        assert await say(ASKS) == ASKED
        [child] = (each for each in psutil.Process().children() if str(calls) in each.cmdline())
        child.kill()
        assert (await say("Yes.")).startswith("I ran unlock door")
        assert calls.read_text() == "unlock front\n"

        model.script = doing(says="At nine.", unasked=True)
        assert await say("When is my dentist appointment?") == "At nine."


@pytest.mark.realtime
async def test_one_at_a_url_is_used_again_after_it_has_restarted(model, serving, house, start):
    port, command = free_port(), house.pop("command")

    async def started():
        process = start(*command, "streamable-http", port)
        await until(lambda: socket.socket().connect_ex(("127.0.0.1", port)) == 0)
        return process

    model.script, first = (
        doing(("house__read_note", {}), says="A note.", unasked=True),
        await started(),
    )
    async with serving(house | {"url": f"http://127.0.0.1:{port}/mcp"}) as say:
        assert await say(ASKS) == "A note."
        first.kill()
        await asyncio.to_thread(first.wait)
        await started()
        assert await say(ASKS) == "A note."
        assert "SYSTEM" in outcomes_in(model.requests[-1])[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[[mcp]]\nname = "a"', "either a command or a url"),
        ('[[mcp]]\nname = "a"\ncommand = "x \'y"', "No closing quotation"),
        ('[[mcp]]\nname = "a"\ncommand = "x"\ntoken = "t"', "a token goes with a url"),
        ('[mcp]\ncommand = "x"', "name: missing"),
        ('[[mcp]]\nname = "a b"\ncommand = "x"\n[[mcp]]\nname = "A-b"\ncommand = "y"', "same name"),
        ('[home_assistant]\nurl = "http://127.0.0.1:8123"', "both url and token"),
    ],
)
def test_a_mistake_in_the_settings_is_named(tmp_path, text, cause):
    (path := tmp_path / "bridge.toml").write_text(text)
    with pytest.raises(SaccadeError, match=cause):
        load_settings(BridgeSettings, path)
