"""The bridge as an MCP server, with the official client."""

import base64
import json
import time
from contextlib import asynccontextmanager

import aiohttp
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.fakes.model_server import chat
from tests.support import seen, until


@asynccontextmanager
async def assistant(bridge, token, mode="auto"):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=30) as http,
        Client(
            streamable_http_client(f"{bridge.url}/v1/mcp", http_client=http), mode=mode
        ) as client,
    ):
        yield client


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_an_assistant_searches_the_day_asks_and_reads_the_lists(bridge, model, files, mode):
    bridge.index, model.script = {"method": "captions"}, lambda _: chat(["1: a red cup\n2: a bus"])
    (files / "shopping-list.md").write_text("- oat milk\n")
    (files / "notes.md").write_text("The safe's code is 4120.\n")
    token = bridge.devices.pair("claude", "ada", "program")
    async with bridge.up(), bridge.link() as link:
        await link.upload(
            [seen("cup", 2).model_copy(update={"novelty": 1}), seen("bus", 1, seed=2)]
        )
        await until(lambda: bridge.wearer.index.words(["cup"]))
        async with assistant(bridge, token, mode) as client:
            tools = {each.name for each in (await client.list_tools()).tools}
            assert tools == {"search_day", "get_keyframe", "ask", "read_lists"}
            found = (await client.call_tool("search_day", {"query": "red cup"})).structured_content
            assert (found["keyframes"][0]["id"], found["keyframes"][0]["words"]) == (
                "cup",
                "a red cup",
            )
            picture, about = (await client.call_tool("get_keyframe", {"id": "cup"})).content
            assert base64.b64decode(picture.data).startswith(b"\xff\xd8")
            assert json.loads(about.text)["words"] == "a red cup"
            model.script = lambda _: chat(["By the sink."])
            answer = await client.call_tool("ask", {"question": "Where is my cup?"})
            assert "By the sink." in answer.content[0].text
            lists = (await client.call_tool("read_lists")).structured_content
            assert lists == {"shopping-list.md": "- oat milk\n"}
            assert (await client.call_tool("announce", {"message": "Hello"})).is_error
        async with assistant(bridge, bridge.devices.pair("other", "bo", "program"), mode) as client:
            assert (await client.call_tool("get_keyframe", {"id": "cup"})).is_error
    assert not bridge.wearer.announcements.latest(1)


async def test_announcing_needs_its_right_and_any_call_a_programs_token(bridge):
    token = bridge.devices.pair("claude", "ada", "program", may_announce=True)
    async with bridge.up():
        async with assistant(bridge, token) as client:
            said = (await client.call_tool("announce", {"message": "Lunch."})).content[0].text
        assert "has not been heard yet" in said
        assert [each.text for each in bridge.wearer.announcements.waiting(time.time())] == [
            "Lunch."
        ]
        for sent, body, status in (
            (bridge.token, b"{}", 403),
            ("x", b"{}", 401),
            (token, b"{", 400),
        ):
            headers = {"Authorization": f"Bearer {sent}", "Content-Type": "application/json"}
            async with aiohttp.request(
                "POST", f"{bridge.url}/v1/mcp", headers=headers, data=body
            ) as it:
                assert it.status == status
