"""A model as background work may use it: within a spending cap, and never ahead of a wearer."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import TypeVar

from cloud_bridge.core.prompt import Prompt, Usage
from cloud_bridge.jobs.priority import ForegroundActivity
from cloud_bridge.models.base import VisionModel
from cloud_bridge.settings import Cap
from cloud_bridge.storage.ledger import Ledger
from saccade.errors import SaccadeError

T = TypeVar("T")


class CapReached(SaccadeError):
    """The work is left as it is, to go on when there is room."""


class BudgetedModel:
    """A provider can serve both at once. A model of one's own may not, so its calls give way."""

    def __init__(
        self, model: VisionModel, ledger: Ledger, settings: Cap, floor: ForegroundActivity
    ) -> None:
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
