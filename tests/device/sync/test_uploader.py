"""Uploads over a bad link, and the sharing of originals."""

import asyncio
import time
from contextlib import closing, suppress
from dataclasses import replace

import pytest

from cloud_bridge.privacy.erasure import erase_memory
from device.drivers import network
from device.system import clock
from saccade import pictures
from tests.fakes.talk import Talk
from tests.support import (
    PATIENCE,
    arrived,
    column,
    held_label,
    keyframe,
    question,
    uplink,
)


@pytest.mark.models
@pytest.mark.parametrize("days", [30, -30])
async def test_a_step_of_the_date_on_both_sides_keeps_order_and_ages(
    bridge, store, monkeypatch, days
):
    now, real = clock.seconds(), time.time
    async with bridge.up(), bridge.link() as link:
        sender = uplink(link, store, daily_mb=100)
        store.add_keyframe(keyframe("first", at=clock.device_time(now - 20)), b"")
        assert await sender.drain()
        monkeypatch.setattr(time, "time", lambda: real() + days * 86_400)
        store.add_keyframe(keyframe("second", at=clock.device_time(now - 10)), b"")
        assert await sender.drain()
    seen = bridge.wearer.timeline.before(time.time(), 9)
    assert [each.id for each in seen] == ["first", "second"]
    assert seen[1].at.utc - seen[0].at.utc == pytest.approx(10, abs=5)


async def relay(bridge, reply_bytes):
    """A link that passes requests on, and of each connection's replies only so many bytes."""

    async def connect(reader, writer):
        async def pump(source, sink, limit):
            while data := await source.read(65536):
                sink.write(data[: max(limit, 0)])
                limit -= len(data)
            sink.close()

        theirs, ours = await asyncio.open_connection("127.0.0.1", bridge.port)
        with suppress(OSError, asyncio.CancelledError):
            await asyncio.gather(
                pump(reader, ours, 10**9), pump(theirs, writer, reply_bytes.pop(0))
            )

    server = await asyncio.start_server(connect, "127.0.0.1")
    return closing(server), f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"


@pytest.mark.realtime
@pytest.mark.parametrize("passed", [0, 2000], ids=["the receipt", "half of the bank"])
async def test_a_link_that_swallows_replies(bridge, store, passed):
    store.add_keyframe(keyframe("k"), b"")
    server, url = await relay(bridge, [passed, 10**9])
    async with bridge.up(), bridge.link(url=url, timeout_s=1.5 * PATIENCE) as link:
        with server:
            sender = uplink(link, store)
            assert not await sender.drain()
            assert column(store.database.path, "SELECT version FROM bank_versions") == []
            assert await sender.drain()
    assert arrived(bridge) == ["k"]
    assert column(store.database.path, "SELECT version FROM bank_versions") == [
        bridge.wearer.bank().version
    ]


LABEL = held_label()


@pytest.mark.models
@pytest.mark.parametrize(
    ("shares", "metered", "arrives"),
    [(True, False, True), (True, True, False), (False, False, False)],
)
async def test_only_a_judged_original_is_shared_and_erasing_its_memory_removes_it(
    bridge, model, store, monkeypatch, shares, metered, arrives
):
    async def is_metered():
        return metered

    monkeypatch.setattr(network, "is_metered", is_metered)
    for id in ("q1", "q2"):
        store.add_question(asked := question(id))
        store.add_photo(asked, pictures.encode(LABEL, "jpeg", 88))
    async with bridge.up(), bridge.link(share_originals=shares) as link:
        talk = Talk(link, model)
        for words in ("What is this?", "What is that?", "No, it's a dog."):
            await talk(words)
        assert await uplink(link, store).drain()
    assert bridge.wearer.originals.ids() == ({"q2"} if arrives else set())
    erase_memory(bridge.wearer, bridge.wearer.memories.get("q2"))
    assert bridge.wearer.originals.ids() == set()


@pytest.mark.parametrize("then", ["time passes", "the link comes and goes"])
async def test_a_link_that_is_not_up_yet_at_the_start_is_no_fault(bridge, store, monkeypatch, then):
    async with bridge.link() as link:
        sender = replace(uplink(link, store), joining_s=45)
        assert not await sender.drain()
        assert not sender.faults.current
        if then == "time passes":
            monkeypatch.setattr(clock, "seconds", lambda now=clock.seconds: now() + 45)
        else:
            async with bridge.up():
                assert await sender.drain()
            sender.hurry()
        assert not await sender.drain()
        assert [*sender.faults.current] == ["link"]
