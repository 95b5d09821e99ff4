"""What is open when a token or a session is revoked."""

import asyncio
import os
import threading
from contextlib import asynccontextmanager

import aiohttp
import pytest
from aiohttp import web

from device.sync.client import LinkDown
from device.system import clock
from saccade import wire
from tests.fakes.model_server import chat, endless
from tests.fakes.owner import signed_in
from tests.fakes.talk import Talk
from tests.fakes.worker import ADD, LIST, MILK, steps_in
from tests.support import arrived, ask, keyframe, question, run, until

CHAT = {"messages": [{"role": "user", "content": "What is this?"}], "stream": True}


@asynccontextmanager
async def glasses(bridge):
    headers = {"Authorization": f"Bearer {bridge.token}"}
    async with bridge.up(), aiohttp.ClientSession(bridge.url, headers=headers) as client:
        yield client


def held_back(model):
    """The model says one sentence, and a secret when the event that is returned is set."""
    go_on, whole = threading.Event(), chat(["It is a cat. The ", "code is kumquat."]).body

    async def reply(request):
        stream = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await stream.prepare(request)
        first, gap, rest = whole.partition(b"\n\n")
        await stream.write(first + gap)
        await asyncio.to_thread(go_on.wait, 30)
        await stream.write(rest)
        return stream

    model.script = lambda body: reply
    return go_on


@pytest.mark.realtime
async def test_an_idle_socket_is_closed_when_another_process_revokes_its_token(bridge):
    async with glasses(bridge) as client, client.ws_connect(wire.CONVERSATION_ROUTE) as socket:
        await asyncio.to_thread(run, "saccade-bridge", "revoke", "ada", "--data", bridge.data)
        assert (await socket.receive(timeout=10)).type is aiohttp.WSMsgType.CLOSE


@pytest.mark.parametrize("paired_again", [False, True])
async def test_a_socket_that_was_open_takes_no_question(bridge, model, paired_again):
    async with glasses(bridge) as client, client.ws_connect(wire.CONVERSATION_ROUTE) as socket:
        bridge.devices.revoke("ada")
        if paired_again:
            bridge.devices.pair("ada")
        await socket.send_bytes(
            wire.pack(wire.Ask(now=clock.device_time(), question=question("q")))
        )
        assert [frame async for frame in socket] == []
    assert (model.paths, bridge.wearer.turns.get("q")) == ([], None)


async def test_no_more_of_an_answer_reaches_the_glasses(bridge, model):
    async def messages():
        yield wire.Ask(now=clock.device_time(), question=question("q"))

    async def listen():
        async for reply in link.converse(messages()):
            if reply.kind == "sentence":
                if not heard:
                    bridge.devices.revoke("ada")
                heard.append(reply.text)
                go_on.set()

    go_on, heard = held_back(model), []
    async with bridge.up(), bridge.link() as link:
        with pytest.raises(LinkDown):
            await listen()
    assert heard == ["It is a cat."]


async def test_no_more_of_an_answer_reaches_a_chat_stream(bridge, model):
    go_on = held_back(model)
    async with glasses(bridge) as client, client.post("/v1/chat/completions", json=CHAT) as reply:
        assert b"It is a cat." in await reply.content.readuntil(b"\n\n")
        bridge.devices.revoke("ada")
        go_on.set()
        with pytest.raises(aiohttp.ClientPayloadError):
            await reply.content.readany()


@pytest.mark.realtime
async def test_a_turn_stops_calling_the_model_and_another_devices_turn_goes_on(bridge, model):
    thinking = endless(lambda _: " ")
    model.script = lambda body: thinking
    async with glasses(bridge) as client, bridge.link(token=bridge.devices.pair("b", "ada")) as b:
        asking = asyncio.ensure_future(client.post("/v1/chat/completions", json=CHAT))
        await until(lambda: model.requests)
        go_on, other = held_back(model), asyncio.create_task(ask(b, question("q")))
        bridge.devices.revoke("ada")
        await until(lambda: thinking.closed, 10)
        assert (await asking).status == 401
        (stopped,) = await until(lambda: bridge.wearer.turns.latest(1))
        go_on.set()
        assert (await other)[-1] == wire.Done()
    assert "revoked" in stopped.failure.cause


async def test_a_request_in_flight_changes_no_file(bridge, model, files):
    def revoking(body):
        if steps_in(body):
            bridge.devices.revoke("ada")
        return MILK(body)

    model.script = revoking
    async with bridge.up(), bridge.link() as link:
        with pytest.raises(LinkDown):
            await Talk(link, model)(ADD)
        await until(lambda: bridge.wearer.turns.get("q1"))
    assert not (files / LIST).exists()


async def slowly(body, meanwhile):
    yield body[:5]
    await asyncio.sleep(0.1)
    meanwhile()
    yield body[5:]


async def test_an_upload_that_was_on_its_way_is_refused(bridge):
    upload = wire.pack(wire.Upload(now=clock.device_time(), records=[keyframe("k")]))
    body = slowly(upload, lambda: bridge.devices.revoke("ada"))
    async with glasses(bridge) as client, client.post(wire.RECORDS_ROUTE, data=body) as reply:
        assert (reply.status, arrived(bridge)) == (401, [])


async def test_a_form_that_was_on_its_way_is_refused(bridge):
    async with bridge.up(), signed_in(bridge) as owner:
        form = f"csrf={owner.csrf}&name=thief".encode()
        body = slowly(form, lambda: bridge.devices.owner_key("ada"))
        assert (await owner.send("POST", "/devices", data=body)).status == 401
    assert [each.name for each in bridge.devices.all()] == ["ada"]


@pytest.mark.parametrize("how", ["a new key", "signing out"])
async def test_an_export_breaks_off(bridge, files, how):
    (files / "large.bin").write_bytes(os.urandom(1_000_000) * 40)  # more than a socket holds
    async with (
        bridge.up(),
        signed_in(bridge) as owner,
        owner.client.post("/export", data={"csrf": owner.csrf}) as reply,
    ):
        await reply.content.readexactly(1000)
        if how == "a new key":
            bridge.devices.owner_key("ada")
        else:
            await owner.post("/sign-out")
        with pytest.raises(aiohttp.ClientPayloadError):
            await reply.read()
