"""The buffer of a turn's replies, which outlives the connection that asked for them."""

import asyncio
from collections.abc import AsyncIterator

from cloud_bridge.pipeline.device_requests import DeviceRequests
from saccade import wire


class ReplyStream:
    """The replies to one turn so far, which any number of connections can follow from the start.

    Its `requests` reach the glasses among the replies.
    """

    def __init__(self) -> None:
        self._replies: list[wire.Reply] = []
        self._more = asyncio.Event()
        self.requests = DeviceRequests(self.add)

    def add(self, reply: wire.Reply) -> None:
        self._replies.append(reply)
        self._more.set()
        self._more = asyncio.Event()

    async def follow(self) -> AsyncIterator[wire.Reply]:
        """Yield every reply up to the Done or Failed, but no request that has lapsed."""
        given = 0
        while not (given and isinstance(self._replies[given - 1], wire.Done | wire.Failed)):
            if given == len(self._replies):
                await self._more.wait()
            reply, given = self._replies[given], given + 1
            if not isinstance(reply, wire.DeviceRequest) or self.requests.awaits(reply.number):
                yield reply
