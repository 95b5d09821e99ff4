"""Speaking unasked, from a program's request to the wearer's ear."""

import asyncio
import struct
import time
from socket import IPPROTO_TCP, TCP_INFO

import aiohttp
import pytest
import trustme

from device.drivers.audio import tones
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


async def test_one_that_is_cut_off_before_its_words_is_spoken_later(
    bridge, room, announce, monkeypatch
):
    play, cuts = room.play, []

    async def cutting(sound):
        if sound is tones.ANNOUNCEMENT and not cuts:
            cuts.append(glasses.speech_queue.interrupt())
        await play(sound)

    monkeypatch.setattr(room, "play", cutting)
    async with bridge.up(), worn(bridge, conversation=QUICK) as glasses:
        await announce("Lunch.")
        await until(lambda: not bridge.wearer.announcements.waiting(time.time()))
    assert (cuts, messages(room)) == ([None], ["Lunch."])


async def test_the_glasses_listen_again_after_the_bridge_has_restarted(bridge, room, announce):
    async with worn(bridge, conversation=QUICK):
        for message in ("One.", "Two."):
            async with bridge.up():
                await announce(message)
                await until(lambda: not bridge.wearer.announcements.waiting(time.time()))
    assert messages(room) == ["One.", "Two."]


def bytes_on_the_wire(socket):
    """The kernel's count for a connection, both ways, with the headers of TCP and IPv6."""
    raw = socket._socket.get_extra_info("socket")
    info = raw.getsockopt(IPPROTO_TCP, TCP_INFO, 144)
    sent, received, packets_out, packets_in = struct.unpack_from("QQII", info, 120)
    return sent + received + 72 * (packets_out + packets_in)


async def test_an_idle_socket_is_kept_open_for_under_a_megabyte_a_day(
    bridge, tmp_path, monkeypatch
):
    pings_a_day, authority = DAY_S / wire.PING_S, trustme.CA()
    authority.cert_pem.write_to_path(trusted := tmp_path / "ca.pem")
    issued = authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem
    issued.write_to_path(certificate := tmp_path / "bridge.pem")
    bridge.url = bridge.url.replace("http", "https")
    monkeypatch.setattr(wire, "PING_S", 0.3)  # over the delay of an acknowledgement
    async with (
        bridge.up(certificate=certificate),
        bridge.link(ca_file=trusted) as link,
        link.listening() as socket,
    ):

        async def pings(count):
            link.take_byte_count()
            counted = 0
            while counted < count * PING_BYTES:
                assert await socket.rest(1) is None
                counted += link.take_byte_count()
            return bytes_on_the_wire(socket)

        await socket.send(wire.Ready())
        before = await pings(1)
        each = (await pings(8) - before) / 8
    print(f"{each:.0f} bytes a ping, and {each * pings_a_day / 1e6:.2f} MB a day")
    assert 150 < each <= PING_BYTES < 1e6 / pings_a_day
