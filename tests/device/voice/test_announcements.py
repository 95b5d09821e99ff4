"""Speaking unasked, from a program's request to the wearer's ear."""

import asyncio
import time

import aiohttp
import pytest

from device.sync.listening import PING_BYTES, AnnouncementSocket
from device.system.clock import DAY_S
from saccade import wire
from tests.fakes.room import worn
from tests.support import until

pytestmark = pytest.mark.realtime
QUICK = {"follow_up_s": 0.2}


@pytest.fixture
async def announce(bridge):
    token = bridge.devices.pair("home-assistant", "ada", "program", may_announce=True)

    async def announce(message, **more):
        async with session.post("/v1/announce", json={"message": message, **more}) as reply:
            assert reply.status == 200

    async with aiohttp.ClientSession(
        bridge.url, headers={"Authorization": f"Bearer {token}"}
    ) as session:
        yield announce


def messages(room):
    return [each.partition(": ")[2] for each in room.said if each.startswith("Message from home")]


async def test_it_waits_for_the_turn_and_is_heard_once_although_its_reply_is_lost(
    bridge, model, room, announce, monkeypatch
):
    send, lost = AnnouncementSocket.send, []

    async def losing(socket, ready):
        if ready.spoken and not lost:
            lost.append(ready)
            raise ConnectionError
        await send(socket, ready)

    monkeypatch.setattr(AnnouncementSocket, "send", losing)
    model.delay_s = 1
    async with bridge.up(), worn(bridge, conversation=QUICK):
        room.ask()
        await until(lambda: model.requests)
        await announce("The washing is done.")
        await until(lambda: lost and not bridge.wearer.announcements.waiting(time.time()))
    assert room.said == [
        "It is a cat.",
        "It is asleep.",
        "Message from home assistant: The washing is done.",
    ]


async def test_do_not_disturb_holds_it_over_a_restart_and_a_stale_one_is_dropped(
    bridge, model, room, announce
):
    async with bridge.up():
        async with worn(bridge, conversation=QUICK) as glasses:
            assert "is on" in await room.say(glasses, model, "Do not disturb.")
        async with worn(bridge, conversation=QUICK) as glasses:
            await announce("Someone is at the door.", expires_s=1)
            await announce("The bins go out tonight.")
            await asyncio.sleep(1.2)
            assert not messages(room)
            await room.say(glasses, model, "Turn off do not disturb.")
            await until(lambda: messages(room))
    assert messages(room) == ["The bins go out tonight."]


async def test_the_glasses_listen_again_after_the_bridge_has_restarted(bridge, room, announce):
    async with worn(bridge, conversation=QUICK):
        for message in ("One.", "Two."):
            async with bridge.up():
                await announce(message)
                await until(lambda: not bridge.wearer.announcements.waiting(time.time()))
    assert messages(room) == ["One.", "Two."]


async def test_an_idle_socket_is_kept_open_by_pings_that_are_counted(bridge, monkeypatch):
    assert DAY_S / wire.PING_S * PING_BYTES < 700_000
    monkeypatch.setattr(wire, "PING_S", 0.1)  # the bridge gives up after three
    async with bridge.up(), bridge.link() as link, link.listening() as socket:
        await socket.send(wire.Ready())
        link.take_byte_count()
        with pytest.raises(TimeoutError):
            async with asyncio.timeout(1):
                await socket.receive()
        assert 3 * PING_BYTES < link.take_byte_count() <= 10 * PING_BYTES
