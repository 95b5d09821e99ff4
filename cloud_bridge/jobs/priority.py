"""Threads for work that no wearer is waiting on, which is most of a fleet's."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import TypeVar

from cloud_bridge.models.base import ModelError

LONGEST_WAIT_S = 1800
_PATIENCE_S = 30
T = TypeVar("T")

# Half of the cores, at a low priority. Linux keeps a niceness for each thread.
_THREADS = ThreadPoolExecutor(max((os.cpu_count() or 1) // 2, 1), "spare-time", os.nice, (10,))


async def at_low_priority(work: Callable[..., T], *arguments: object) -> T:
    """The work must take no lock that a question needs, such as a database's."""
    return await asyncio.get_running_loop().run_in_executor(_THREADS, work, *arguments)


class ForegroundActivity:
    """Whether any wearer is waiting for an answer."""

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
        """On a bridge that is never free, background work goes on slowly."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._idle.wait(), _PATIENCE_S)

    async def run_when_idle(self, work: Callable[[], Awaitable[T]]) -> T:
        """A turn cancels the work, which then starts again."""
        try:
            async with asyncio.timeout(LONGEST_WAIT_S):
                while True:
                    await self._idle.wait()
                    working = asyncio.ensure_future(work())
                    interrupted = asyncio.ensure_future(self._active.wait())
                    try:
                        await asyncio.wait(
                            [working, interrupted], return_when=asyncio.FIRST_COMPLETED
                        )
                        if working.done():
                            return working.result()
                    finally:
                        working.cancel()
                        interrupted.cancel()
        except TimeoutError as error:
            raise ModelError("the model was never free for long enough") from error
