"""The means by which background work gives way to a wearer's turn."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from cloud_bridge.jobs.waiting import wait_for
from cloud_bridge.models.base import ModelError

LONGEST_WAIT_S = 1800
_PATIENCE_S = 30
T = TypeVar("T")

# Half of the cores, at a low priority. Linux keeps a niceness for each thread.
_THREADS = ThreadPoolExecutor(max((os.cpu_count() or 1) // 2, 1), "spare-time", os.nice, (10,))


async def at_low_priority(work: Callable[..., T], *arguments: object) -> T:
    """Run work on a low-priority thread. It must take no lock that a question needs."""
    return await asyncio.get_running_loop().run_in_executor(_THREADS, work, *arguments)


class ForegroundActivity:
    """A count of the turns that wearers are waiting on, which background work yields to."""

    def __init__(self) -> None:
        self._turns = 0
        self._idle, self._active = asyncio.Event(), asyncio.Event()
        self._idle.set()

    @contextmanager
    def active(self) -> Iterator[None]:
        self._turns += 1
        self._idle.clear()
        self._active.set()
        try:
            yield
        finally:
            self._turns -= 1
            if not self._turns:
                self._active.clear()
                self._idle.set()

    async def idle(self) -> None:
        """Wait until no turn is active, but not for long: a busy bridge must still index."""
        await wait_for(self._idle, _PATIENCE_S)

    async def run_when_idle(self, work: Callable[[], Awaitable[T]]) -> T:
        """Run the work while no turn is active. A turn cancels it, and it then starts again."""
        try:
            async with asyncio.timeout(LONGEST_WAIT_S):
                while True:
                    await self._idle.wait()
                    working = asyncio.ensure_future(work())
                    turn = asyncio.ensure_future(self._active.wait())
                    try:
                        await asyncio.wait([working, turn], return_when=asyncio.FIRST_COMPLETED)
                        if working.done():
                            return working.result()
                    finally:
                        working.cancel()
                        turn.cancel()
        except TimeoutError as error:
            raise ModelError("the model was never free for long enough") from error
