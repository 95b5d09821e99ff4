"""Watching the heat, the supply and the card, and slowing the camera while either is short."""

import asyncio
import math

from device.drivers import board
from device.storage.store import DeviceStore
from device.system import clock
from device.system.faults import Faults
from saccade.errors import SaccadeError

WARM_C, HOT_C = 75, 80  # the firmware throttles the processor from 80
POLL_S = 2.0
HOLD_S = 60.0  # slowing down removes the symptom, so speeding up at once would only bring it back


class Health:
    def __init__(self, store: DeviceStore, faults: Faults) -> None:
        self._store = store
        self._faults = faults
        self._last = dict.fromkeys(("warm", "hot", "dip"), -math.inf)

    def _lately(self, trouble: str) -> bool:
        return clock.seconds() - self._last[trouble] < HOLD_S

    @property
    def slowdown(self) -> int:
        return 4 if self._lately("hot") or self._lately("dip") else 1 + self._lately("warm")

    async def run(self) -> None:
        while True:
            await self.check()
            await clock.sleep(POLL_S)

    async def check(self) -> None:
        celsius, dip, card = await asyncio.to_thread(
            lambda: (board.celsius() or 0, board.is_undervolted(), self._store.database.tend())
        )
        now = {"warm": celsius >= WARM_C, "hot": celsius >= HOT_C, "dip": dip}
        self._last |= {trouble: clock.seconds() for trouble, present in now.items() if present}
        heat = SaccadeError(
            f"the processor is at {celsius:.0f} C, so the frame rate is lowered",
            "The glasses are hot, so I am looking less often.",
        )
        power = SaccadeError(
            "the supply's voltage is low, so the frame rate is lowered",
            "The power is low. Charge the battery, or check its cable.",
        )
        for part, fault in (
            ("cooling", heat if self._lately("warm") else None),
            ("supply", power if self._lately("dip") else None),
            ("store", card),
        ):
            if fault:
                self._faults.report(part, fault)
            else:
                self._faults.clear(part)
