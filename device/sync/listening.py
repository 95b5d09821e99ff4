"""The device's end of the socket for announcements."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

import aiohttp

from device.system import clock
from saccade import wire

PING_BYTES = 350  # a ping, its pong and their acknowledgements, with TLS over IPv6


class AnnouncementSocket:
    """An open socket, which pings the bridge while it waits, and gives its bytes to `count`.

    It raises ConnectionError once it is closed, or if a ping is not answered before the next.
    """

    def __init__(
        self, socket: aiohttp.ClientWebSocketResponse, count: Callable[[int], None]
    ) -> None:
        self._socket, self._count = socket, count
        self._ping_at, self._awaits_pong = clock.seconds() + wire.PING_S, False

    async def send(self, message: wire.Ready) -> None:
        data = wire.pack(message)
        self._count(len(data) + PING_BYTES // 2)
        async with asyncio.timeout(wire.PING_S):
            await self._socket.send_bytes(data)

    async def receive(self) -> wire.Announcement:
        while not (announcement := await self.rest(wire.PING_S)):
            pass
        return announcement

    async def rest(self, longest_s: float) -> wire.Announcement | None:
        """Keep the socket alive for up to so long, and return any announcement that comes."""
        if clock.seconds() >= self._ping_at:
            if self._awaits_pong:
                raise ConnectionError("the bridge has not answered a ping")
            self._ping_at, self._awaits_pong = clock.seconds() + wire.PING_S, True
            self._count(PING_BYTES)
            await self._socket.ping()
        with suppress(TimeoutError):
            wait_s = min(longest_s, self._ping_at - clock.seconds()) / clock.source.speed
            return self._read(await self._socket.receive(max(wait_s, 0.001)))
        return None

    def _read(self, frame: aiohttp.WSMessage) -> wire.Announcement | None:
        self._awaits_pong = False
        if frame.type in (aiohttp.WSMsgType.PONG, aiohttp.WSMsgType.PING):
            return None
        if frame.type is not aiohttp.WSMsgType.BINARY:
            raise ConnectionError("the socket was closed")
        self._count(len(frame.data) + PING_BYTES // 2)
        message = wire.unpack(wire.ToListener, frame.data).root
        return message if isinstance(message, wire.Announcement) else None
