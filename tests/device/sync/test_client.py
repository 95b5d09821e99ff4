"""The bridge client."""

import asyncio

import pytest

from device.sync.client import LinkDown
from saccade import wire
from tests.support import ask, keyframe, question


@pytest.mark.models
async def test_the_count_of_bytes_is_no_less_than_what_crosses_the_socket(bridge, store):
    crossed = []

    async def relay(reader, writer):
        async def pump(source, sink):
            while data := await source.read(65536):
                crossed.append(len(data))
                sink.write(data)
            sink.close()

        theirs, ours = await asyncio.open_connection("127.0.0.1", bridge.port)
        await asyncio.gather(pump(reader, ours), pump(theirs, writer))

    proxy = await asyncio.start_server(relay, "127.0.0.1")
    url = f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
    async with bridge.up(), proxy, bridge.link(url=url) as link:
        for number in range(5):
            await link.upload([keyframe(f"k{number}")])
        await link.bank_changes(None)
        await ask(link, question("q"))
        # The count also has the headers of packets, which a socket does not show.
        assert sum(crossed) < link.take_byte_count() < 1.3 * sum(crossed)


async def test_a_fault_in_making_a_message_ends_the_turn_at_once_and_is_logged(bridge, caplog):
    async def broken():
        yield wire.TurnPart()
        raise ValueError("the encoder broke")

    async with bridge.up(), bridge.link() as link, asyncio.timeout(20):
        with pytest.raises(LinkDown):
            await anext(link.converse(broken()))
    assert "the encoder broke" in caplog.text
