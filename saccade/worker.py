"""A thread for calls that may never return, such as those into a driver."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")

_busy_since: dict["Worker", float] = {}


def stuck_workers(longer_than_s: float) -> list[str]:
    """Return the names of the workers whose current call has taken longer than this."""
    started_before = time.monotonic() - longer_than_s
    return [worker.name for worker, since in _busy_since.copy().items() if since < started_before]


class Worker:
    """A daemon thread that runs one blocking call at a time.

    A call that hangs blocks neither the shared thread pool nor the exit of the process.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self._calls: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        self._free = asyncio.Lock()
        threading.Thread(target=self._serve, name=name, daemon=True).start()

    async def call(self, function: Callable[[], T], deadline_s: float) -> T:
        """Return the result. Raise TimeoutError if this call, or an earlier one, is too slow."""
        async with asyncio.timeout(deadline_s):
            await self._free.acquire()
            future: Future[T] = Future()
            running = asyncio.wrap_future(future)
            running.add_done_callback(self._finished)
            self._calls.put((function, future))
            await asyncio.wait([running])  # unlike a plain await, leaves it running if cancelled
            return running.result()

    def stop(self) -> None:
        self._calls.put(None)

    def _finished(self, running: asyncio.Future[Any]) -> None:
        running.exception()  # marks it as seen, in case the caller has given up
        self._free.release()

    def _serve(self) -> None:
        while call := self._calls.get():
            function, future = call
            _busy_since[self] = time.monotonic()
            try:
                future.set_result(function())
            except Exception as error:
                future.set_exception(error)
            del _busy_since[self]
            del call, function, future  # a result may be a whole picture
