"""The model wrapper that books each call's cost, and stops at the daily cap."""

import asyncio
from collections.abc import AsyncIterator

from cloud_bridge.core.prompt import Prompt, Usage
from cloud_bridge.jobs.priority import ForegroundActivity
from cloud_bridge.models.base import ModelEvent, VisionModel
from cloud_bridge.settings import Cap, QuestionSettings
from cloud_bridge.storage.ledger import Ledger
from saccade.errors import SaccadeError

AT_THE_CAP = "I have spent all that I may today on questions."


class CapReached(SaccadeError):
    """A call that was not made, because its job has reached the daily cap."""


class BudgetedModel(VisionModel):
    """A model whose calls are booked in one wearer's ledger, and refused past the job's cap.

    Background work names the `foreground`, so that its calls give way to a wearer's turn.
    """

    def __init__(
        self,
        model: VisionModel,
        ledger: Ledger,
        cap: Cap | QuestionSettings,
        foreground: ForegroundActivity | None = None,
    ) -> None:
        self.name, self.capabilities = model.name, model.capabilities
        self._model, self._ledger, self._cap, self._foreground = model, ledger, cap, foreground

    async def stream(self, prompt: Prompt) -> AsyncIterator[ModelEvent]:
        async def whole_reply() -> list[ModelEvent]:
            return [event async for event in self._stream(prompt)]

        if self._foreground and not self.capabilities.concurrent:
            for event in await self._foreground.run_when_idle(whole_reply):
                yield event
        else:
            async for event in self._stream(prompt):
                yield event

    async def _stream(self, prompt: Prompt) -> AsyncIterator[ModelEvent]:
        call = await asyncio.to_thread(self._begin_call)
        async for event in self._model.stream(prompt):
            yield event
            if isinstance(event, Usage):
                await asyncio.to_thread(self._ledger.end_call, call, event.dollars)

    def check_cap(self) -> None:
        """Raise CapReached if no more calls may be made. It blocks."""
        job, (calls, dollars, _) = self._ledger.job, self._ledger.spent()
        cap = self._ledger.cap(self._cap.daily_dollars)
        if isinstance(self._cap, QuestionSettings):
            if dollars >= cap:
                cause = f"questions have cost ${dollars:.2f} in 24 hours, and their cap is ${cap:g}"
                raise CapReached(cause, AT_THE_CAP)
        elif dollars >= cap or calls >= self._cap.daily_calls:
            raise CapReached(
                f"the {job} is at its cap, with {calls} calls and ${dollars:.2f} in 24 hours: "
                f"wait, or raise {job}.daily_dollars, {job}.daily_calls or its cap on the page",
                "I have spent all that I may today on such work.",
            )

    def _begin_call(self) -> int:
        self.check_cap()
        return self._ledger.begin_call()
