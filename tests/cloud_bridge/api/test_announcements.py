"""The route on which programs announce, and the choice of the glasses that are told."""

import asyncio

import aiohttp
import pytest

from cloud_bridge.announcing import announcer
from saccade import wire


async def post(bridge, token, **options):
    headers = {"Authorization": f"Bearer {token}"}
    async with aiohttp.request(
        "POST", f"{bridge.url}/v1/announce", headers=headers, **options
    ) as it:
        return it.status, await it.text()


async def test_it_needs_the_right_and_a_short_message(bridge, monkeypatch):
    monkeypatch.setattr(announcer, "MAX_WAITING", 1)
    token = bridge.devices.pair("house", "ada", "program", may_announce=True)
    hello = {"json": {"message": "Hello", "title": "Ignored"}}
    async with bridge.up():
        for other in (bridge.token, bridge.devices.pair("asker", "ada", "program")):
            status, text = await post(bridge, other, **hello)
            assert (status, "--announce" in text) == (403, True)
        for body in ({"message": " \U0001f514"}, {"message": "a" * 501}, {"text": "Hi"}, [1]):
            assert (await post(bridge, token, json=body))[0] == 400
        assert (await post(bridge, token, data=b"\xff{"))[0] == 400
        assert [(await post(bridge, token, **hello))[0] for _ in range(2)] == [200, 429]
    bridge.devices.revoke("house")
    assert not bridge.devices.find(bridge.devices.pair("house", role="program")).may_announce


async def test_only_the_glasses_that_were_last_in_contact_are_told(bridge):
    token = bridge.devices.pair("house", "ada", "program", may_announce=True)
    spare, others = bridge.devices.pair("spare", "ada"), bridge.devices.pair("bo")
    async with (
        bridge.up(),
        bridge.link() as worn,
        bridge.link(token=spare) as shelved,
        bridge.link(token=others) as bos,
    ):
        for link in (shelved, worn, bos):
            await link.upload([])
        async with worn.listening() as ours, shelved.listening() as idle, bos.listening() as his:
            for socket in (ours, idle, his):
                await socket.send(wire.Ready())
            await post(bridge, token, json={"message": "It costs $4.\n"})
            async with asyncio.timeout(10):
                first = await ours.receive()
            assert first.text == "Message from house: It costs 4 dollars."
            assert [await idle.rest(0.05), await his.rest(0.01)] == [None, None]

            await shelved.upload([])
            await post(bridge, token, json={"message": "Second"})
            assert await idle.rest(0.05) is None
            await ours.send(wire.Ready(spoken=first.id))
            async with asyncio.timeout(10):
                assert (await idle.receive()).text == "Message from house: Second"


async def test_the_messages_of_a_revoked_program_are_not_spoken(bridge):
    tokens = [bridge.devices.pair(n, "ada", "program", may_announce=True) for n in ("old", "new")]
    async with bridge.up(), bridge.link() as link, link.listening() as socket:
        for token in tokens:
            await post(bridge, token, json={"message": "Hello."})
        bridge.devices.revoke("old")
        await socket.send(wire.Ready())
        async with asyncio.timeout(10):
            assert (await socket.receive()).text == "Message from new: Hello."


async def test_a_program_cannot_listen(bridge):
    token = bridge.devices.pair("house", "ada", "program", may_announce=True)
    async with bridge.up(), bridge.link(token=token) as link:
        with pytest.raises(Exception, match="403"):
            async with link.listening():
                pass
