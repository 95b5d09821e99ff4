"""The carrying out of the erasures that the bridge's receipts bring."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from device.storage.store import DeviceStore
from device.system.faults import FAULTS
from saccade import wire

log = logging.getLogger(__name__)


class ErasureSync:
    """The part that follows the bridge's log of erasures, or an older bridge's list to `forget`.

    It calls `before_erasure` for any that is new. What fails is not acknowledged, and comes again.
    `forgotten` has the ids with which to acknowledge an older bridge's.
    """

    def __init__(
        self, store: DeviceStore, before_erasure: Callable[[], Awaitable[None]] | None
    ) -> None:
        self._store = store
        self._before_erasure = before_erasure
        self.forgotten: list[str] = []

    async def apply(self, receipt: wire.Receipt) -> bool:
        """Erase what a receipt says, and return whether the bridge should now hear of it."""
        acknowledged, self.forgotten = self.forgotten, []
        erasures = [deletion.as_erasure() for deletion in receipt.forget]
        erasures += receipt.erased.erasures if receipt.erased else []
        if not (erasures or receipt.erased):
            return False
        try:
            is_news = not await asyncio.to_thread(self._store.erasures.holds_all, erasures)
            if is_news and self._before_erasure:
                await self._before_erasure()
            await asyncio.to_thread(self._store.erasures.follow, erasures, receipt.erased)
        except FAULTS as error:
            log.warning("Cannot erase what the bridge has erased: %s", error)
            return False
        self.forgotten = [deletion.id for deletion in receipt.forget]
        return bool(receipt.erased) or self.forgotten != acknowledged
