"""A model as background work may use it: within a spending cap, and never ahead of a wearer."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import TypeVar

from cloud_bridge.models.base import ModelError, Prompt, Usage, VisionModel
from cloud_bridge.settings import Cap
from cloud_bridge.storage.ledger import Ledger
from saccade.errors import SaccadeError

LONGEST_WAIT_S = 1800
_PATIENCE_S = 30

T = TypeVar("T")


class CapReached(SaccadeError):
    """The work is left as it is, to go on when there is room."""


class Floor:
    """Whether any wearer is waiting for an answer."""

    def __init__(self) -> None:
        self._turns = 0
        self._free, self._taken = asyncio.Event(), asyncio.Event()
        self._free.set()

    @contextmanager
    def take(self) -> Iterator[None]:
        self._turns += 1
        self._free.clear()
        self._taken.set()
        try:
            yield
        finally:
            self._turns -= 1
            if not self._turns:
                self._taken.clear()
                self._free.set()

    async def free(self) -> None:
        """On a bridge that is never free, background work goes on slowly."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._free.wait(), _PATIENCE_S)

    async def in_a_gap(self, work: Callable[[], Awaitable[T]]) -> T:
        """A turn cancels the work, which then starts again."""
        try:
            async with asyncio.timeout(LONGEST_WAIT_S):
                while True:
                    await self._free.wait()
                    working = asyncio.ensure_future(work())
                    taken = asyncio.ensure_future(self._taken.wait())
                    try:
                        await asyncio.wait([working, taken], return_when=asyncio.FIRST_COMPLETED)
                        if working.done():
                            return working.result()
                    finally:
                        working.cancel()
                        taken.cancel()
        except TimeoutError as error:
            raise ModelError("the model was never free for long enough") from error


class Background:
    """A provider can serve both at once. A model of one's own may not, so its calls give way."""

    def __init__(self, model: VisionModel, ledger: Ledger, settings: Cap, floor: Floor) -> None:
        self.name, self.max_pictures = model.name, model.max_pictures
        self.small, self.own = model.small, model.own
        self._model = model
        self._ledger = ledger
        self._settings = settings
        self._floor = floor

    async def load(self) -> None:
        await self._model.load()

    async def reply(
        self, prompt: Prompt, write: Callable[[str], None], notify: Callable[[str], None]
    ) -> Usage:
        async def attempt() -> tuple[str, Usage]:
            pieces: list[str] = []
            async with booked(self._ledger, self._settings) as bill:
                bill.append(usage := await self._model.reply(prompt, pieces.append, notify))
            return "".join(pieces), usage

        text, usage = await (self._floor.in_a_gap(attempt) if self.own else attempt())
        write(text)
        return usage


@asynccontextmanager
async def booked(ledger: Ledger, cap: Cap) -> AsyncIterator[list[Usage]]:
    """Around one call to a model, whose usage is to be put in the list."""
    call, bill = await asyncio.to_thread(_book, ledger, cap), list[Usage]()
    yield bill
    await asyncio.to_thread(ledger.end_call, call, bill[0].dollars)


def _book(ledger: Ledger, cap: Cap) -> int:
    calls, dollars, _ = ledger.spent()
    if dollars >= ledger.cap(cap.daily_dollars) or calls >= cap.daily_calls:
        job = ledger.job
        raise CapReached(
            f"the {job} is at its cap, with {calls} calls and ${dollars:.2f} in 24 hours: "
            f"wait, or raise {job}.daily_dollars, {job}.daily_calls or its cap on the page",
            "I have spent all that I may today on such work.",
        )
    return ledger.begin_call()
