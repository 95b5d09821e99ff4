"""A relay on loopback with a cellular link's delay, and bandwidth that all connections share."""

import asyncio
import time
from contextlib import ExitStack, suppress

ROUND_TRIP_S = 0.1
UP_BITS_PER_S, DOWN_BITS_PER_S = 1e6, 5e6
_SEGMENT, _HEADERS = 1448, 74  # TCP, IP and TLS


class _Lane:
    """One direction of the link: first in, first out, with a buffer as deep as a carrier's."""

    def __init__(self, bits_per_s: float) -> None:
        self._bits_per_s = bits_per_s
        self._free_at = 0.0

    async def carry(self, source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        under_way: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue(1000)

        async def deliver() -> None:
            data = b"."
            while data:
                due, data = await under_way.get()
                await asyncio.sleep(due - time.monotonic())
                sink.write(data)

        with ExitStack() as afterwards, suppress(OSError):
            afterwards.callback((delivering := asyncio.create_task(deliver())).cancel)
            data = b"."
            while data:
                data = await source.read(_SEGMENT)
                sending_s = 8 * (len(data) + _HEADERS) / self._bits_per_s
                self._free_at = max(self._free_at, time.monotonic()) + sending_s
                await under_way.put((self._free_at + ROUND_TRIP_S / 2, data))
            await delivering


class ShapedLink:
    """A relay to a port on loopback, with a cellular link's delay and bandwidth."""

    def __init__(self, port: int) -> None:
        self._port = port
        self._up, self._down = _Lane(UP_BITS_PER_S), _Lane(DOWN_BITS_PER_S)

    async def relay(self, device: asyncio.StreamReader, back: asyncio.StreamWriter) -> None:
        with ExitStack() as closing, suppress(OSError, asyncio.CancelledError):
            closing.callback(back.close)
            await asyncio.sleep(2 * ROUND_TRIP_S)  # the handshakes of TCP and TLS
            bridge, on = await asyncio.open_connection("127.0.0.1", self._port)
            closing.callback(on.close)
            lanes = (self._up.carry(device, on), self._down.carry(bridge, back))
            tasks = [asyncio.create_task(lane) for lane in lanes]
            for task in tasks:
                closing.callback(task.cancel)
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
