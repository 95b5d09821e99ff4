"""The health monitor, which watches the board's heat, its power supply and its SD card."""

import asyncio
import math

from device.drivers import board
from device.storage.store import DeviceStore
from device.system import clock
from device.system.faults import FaultReporter
from saccade.errors import SaccadeError

WARM_C, HOT_C = 75, 80  # the firmware throttles the processor from 80
POLL_S = 2.0
HOLD_S = 60.0  # slowing down removes the symptom, so speeding up at once would only bring it back


class HealthMonitor:
    """A loop that reports faults of the board, and slows the camera for heat or low voltage."""

    def __init__(self, store: DeviceStore, faults: FaultReporter) -> None:
        self._store = store
        self._faults = faults
        self._last_seen = dict.fromkeys(("warm", "hot", "undervolted"), -math.inf)

    def _lately(self, symptom: str) -> bool:
        return clock.seconds() - self._last_seen[symptom] < HOLD_S

    @property
    def slowdown(self) -> int:
        """The factor by which the frame rate is to be lowered."""
        if self._lately("hot") or self._lately("undervolted"):
            return 4
        return 2 if self._lately("warm") else 1

    async def run(self) -> None:
        while True:
            await self.check()
            await clock.sleep(POLL_S)

    async def check(self) -> None:
        celsius, undervolted, store_fault = await asyncio.to_thread(
            lambda: (board.celsius() or 0, board.is_undervolted(), self._store.database.check())
        )
        now = {"warm": celsius >= WARM_C, "hot": celsius >= HOT_C, "undervolted": undervolted}
        self._last_seen |= {symptom: clock.seconds() for symptom, present in now.items() if present}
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
            ("supply", power if self._lately("undervolted") else None),
            ("store", store_fault),
        ):
            if fault:
                self._faults.report(part, fault)
            else:
                self._faults.clear(part)
