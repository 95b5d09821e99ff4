"""The scheduler of background work, which runs each job for every wearer in turn."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field

from cloud_bridge.jobs.waiting import wait_for
from cloud_bridge.storage.wearers import Wearer, WearerRegistry
from saccade.errors import SaccadeError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class BackgroundJob:
    """Work that is done for each wearer at intervals, such as indexing.

    `step` does some of one wearer's work, and returns something true if more may be waiting.
    `lanes` wearers are served at once. Setting `wake` starts a round early.
    """

    name: str
    step: Callable[[Wearer], Awaitable[object]]
    every_s: float
    retry_s: float
    first_after_s: float = 0
    lanes: int = 1
    wake: asyncio.Event = field(default_factory=asyncio.Event)


class Scheduler:
    """The loop that runs background jobs. A fault holds up only that job for that wearer."""

    def __init__(self, wearers: WearerRegistry) -> None:
        self._wearers = wearers
        self._retry_at: dict[tuple[str, str], float] = {}

    async def run(self, job: BackgroundJob) -> None:
        await asyncio.sleep(job.first_after_s)
        while True:
            job.wake.clear()
            wearers = iter(await asyncio.to_thread(self._wearers.everyone))
            if not any(await asyncio.gather(*(self._lane(job, wearers) for _ in range(job.lanes)))):
                await wait_for(job.wake, job.every_s)

    async def _lane(self, job: BackgroundJob, wearers: Iterator[Wearer]) -> bool:
        more = False
        for wearer in wearers:
            try:
                if time.monotonic() >= self._retry_at.get((job.name, wearer.name), 0):
                    more |= bool(await job.step(wearer))
            except Exception as error:
                self._retry_at[job.name, wearer.name] = time.monotonic() + job.retry_s
                expected = isinstance(error, SaccadeError | TimeoutError)
                message = "The %s of %s will try again: %s"
                log.warning(message, job.name, wearer.name, error, exc_info=not expected)
        return more
