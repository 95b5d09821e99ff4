"""A relay on loopback that, by turns, works, drops, stalls and repeats."""

import asyncio
import random
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, suppress

from workbench.bench.soak.plan import SoakPlan

_MODES = {"good": 6, "drops": 1, "stalls": 1, "loses replies": 1, "repeats": 1}
_MEAN_MODE_S = 240


class FaultyLink:
    """A TCP relay between the device and the bridge, which counts the faults that it injects."""

    def __init__(self, plan: SoakPlan, rng: random.Random) -> None:
        self._plan = plan
        self._random = rng
        self._mode = "good"
        self.faults: Counter[str] = Counter()

    async def vary(self) -> None:
        """Switch between modes at random until the day is over, and then stay good."""
        while not self._plan.over:
            (self._mode,) = self._random.choices([*_MODES], [*_MODES.values()])
            await asyncio.sleep(self._random.uniform(0, 2 * _MEAN_MODE_S) / self._plan.speed)
        self._mode = "good"

    async def relay(self, device: asyncio.StreamReader, back: asyncio.StreamWriter) -> None:
        with ExitStack() as closing, suppress(OSError, asyncio.CancelledError):
            closing.callback(back.transport.abort)
            bridge, on = await asyncio.open_connection("127.0.0.1", self._plan.bridge_port)
            closing.callback(on.transport.abort)
            duplicate: asyncio.StreamWriter | None = None
            if self._mode == "repeats":
                _, duplicate = await asyncio.open_connection("127.0.0.1", self._plan.bridge_port)
                closing.callback(duplicate.close)

            def forward(data: bytes) -> None:
                on.write(data)
                if duplicate and not duplicate.is_closing():
                    duplicate.write(data)
                    self.faults["repeats"] += int(data.startswith((b"POST ", b"GET ")))

            up = self._pump(device, forward, ("stalls",), duplicate is not None)
            down = self._pump(bridge, back.write, ("stalls", "loses replies"), True)
            pumps = [asyncio.create_task(up), asyncio.create_task(down)]
            for pump in pumps:
                closing.callback(pump.cancel)
            await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED)

    async def _pump(
        self,
        source: asyncio.StreamReader,
        write: Callable[[bytes], None],
        silent_in: tuple[str, ...],
        duplicated: bool,
    ) -> None:
        """Copy one direction.

        Once it has dropped data it stays silent, like a NAT that timed out.
        """
        silent = False
        with suppress(OSError):
            while data := await source.read(65536):
                if self._mode == "drops" or (self._mode == "repeats" and not duplicated):
                    self.faults["drops"] += 1
                    write(data[: 0 if silent else self._random.randrange(len(data))])
                    return
                if self._mode in silent_in and not silent:
                    self.faults[self._mode] += 1
                    silent = True
                if not silent:
                    write(data)
