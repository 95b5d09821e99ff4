"""Streamed turns that the bridge must refuse."""

import pytest

from device.system import clock
from saccade import wire


@pytest.mark.parametrize(
    ("packets", "cause"), [([b"\xff\xff"], "not Opus"), ([b"x" * 1_500_000], "over the limit")]
)
async def test_bad_parts_are_refused(bridge, packets, cause):
    async def messages():
        for _ in range(3):
            yield wire.TurnPart(packets=packets)
        yield wire.Ask(now=clock.device_time(), question=asked, streamed=True)

    asked = wire.Question(id="q", at=clock.device_time(), speech=b"", photo=None)
    async with bridge.up(), bridge.link() as link:
        replies = [reply async for reply in link.converse(messages())]
    assert cause in replies[-1].cause
