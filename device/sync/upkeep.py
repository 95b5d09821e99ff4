"""The store's upkeep: it expires old records, and tells the wearer of any that were lost unsent."""

import asyncio
import math
from contextlib import suppress

from device.storage.store import DeviceStore
from device.system import clock
from device.system.faults import FAULTS, FaultReporter

_EXPIRY_S = 600
_CAUSES = {"keyframes_expired": "as too old", "keyframes_dropped": "for lack of room"}


class StoreUpkeep:
    """The part that keeps the store within its retention period, a piece at a time."""

    def __init__(self, store: DeviceStore, faults: FaultReporter) -> None:
        self._store = store
        self._faults = faults
        self._next_expiry = self._next_telling = -math.inf
        self._dated = False

    async def expire(self, booted_utc: float | None, steady_since: float) -> bool:
        """Expire a piece of the store if that is due, and return whether more is left."""
        now, dated = clock.device_time(), booted_utc is not None
        if now.t < self._next_expiry and dated == self._dated:
            return False
        with suppress(*FAULTS):  # the next try will do
            if await asyncio.to_thread(self._store.expire, now, booted_utc, steady_since):
                return True
            await self._tell_of_losses()
        self._next_expiry, self._dated = now.t + _EXPIRY_S, dated
        return False

    async def tell_of_handover(self) -> None:
        """Say once that another wearer's store was erased, and what still waited in it."""
        if (unsent := self._store.ownership.untold) is None:
            return
        words = "These glasses have a new wearer, so I have erased what they held"
        counts = {"picture": unsent.keyframes, "question": unsent.questions}
        if lost := " and ".join(_counted(count, name) for name, count in counts.items() if count):
            words += f", including {lost} that had not been sent"
        self._faults.announce(f"{words}.")
        await asyncio.to_thread(self._store.ownership.told)

    async def _tell_of_losses(self) -> None:
        """At most once a day, since a long time with no link loses a few every hour."""
        if clock.seconds() < self._next_telling:
            return
        for name, count in (await asyncio.to_thread(self._store.take_news, [*_CAUSES])).items():
            self._next_telling = clock.seconds() + clock.DAY_S
            lost = f"{_counted(count, 'picture')} that I had not been able to send"
            self._faults.announce(f"I have deleted {lost}, {_CAUSES[name]}.")


def _counted(count: int, thing: str) -> str:
    return f"{count} {thing}{'' if count == 1 else 's'}"
