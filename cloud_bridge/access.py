"""The watch that ends work which was begun with a token or a session, once that is revoked."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import TypeVar

from cloud_bridge.storage.devices import Caller, DeviceRegistry
from saccade.errors import SaccadeError

CHECK_EVERY_S = 1.0

T = TypeVar("T")


class Revoked(SaccadeError):
    """The end of work whose token or session has been revoked since it began."""

    def __init__(self) -> None:
        spoken = "These glasses were unpaired before I could finish."
        super().__init__("the token or session has been revoked", spoken)


class AccessWatch:
    """The check that a caller may still use the bridge.

    It asks the database each time, since another process may do the revoking.
    """

    def __init__(self, devices: DeviceRegistry) -> None:
        self._devices = devices

    async def check(self, caller: Caller) -> None:
        """Raise Revoked if they may not. It comes before anything is sent or changed for them."""
        if not await asyncio.to_thread(self._devices.admits, caller):
            raise Revoked

    async def checked(self, caller: Caller, pieces: AsyncIterator[T]) -> AsyncIterator[T]:
        """Pass on what is to be sent to a caller, each piece only if they may still have it."""
        async for piece in pieces:
            await self.check(caller)
            yield piece

    @asynccontextmanager
    async def watching(self, caller: Caller) -> AsyncIterator[None]:
        """Cancel the block, wherever it waits, soon after a revocation. It then raises Revoked."""
        try:
            async with asyncio.timeout(None) as deadline:
                watch = asyncio.create_task(self._expire_when_revoked(caller, deadline))
                try:
                    yield
                finally:
                    watch.cancel()
        except TimeoutError:
            if deadline.expired():
                raise Revoked from None
            raise

    async def _expire_when_revoked(self, caller: Caller, deadline: asyncio.Timeout) -> None:
        admitted = True
        while admitted:
            await asyncio.sleep(CHECK_EVERY_S)
            with suppress(sqlite3.DatabaseError):  # `check` reports it
                admitted = await asyncio.to_thread(self._devices.admits, caller)
        deadline.reschedule(0)
