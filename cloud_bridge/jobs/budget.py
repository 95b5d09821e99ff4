"""The model wrapper that books each call's cost, and stops at the daily cap."""

import asyncio
import logging
import sqlite3
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing

from cloud_bridge.core.prompt import Prompt
from cloud_bridge.jobs.priority import ForegroundActivity
from cloud_bridge.models.base import ModelError, ModelEvent, VisionModel
from cloud_bridge.models.metering import CallMeter, price_note
from cloud_bridge.settings import Cap, QuestionSettings
from cloud_bridge.storage.ledger import Ledger
from saccade.errors import SaccadeError

AT_THE_CAP = "I have spent all that I may today on questions."

log = logging.getLogger(__name__)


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
            async with aclosing(self._stream(prompt)) as events:
                async for event in events:
                    yield event

    async def _stream(self, prompt: Prompt) -> AsyncGenerator[ModelEvent, None]:
        """Book the call however it ends: also if it fails, is cancelled, or is not read on."""
        meter = CallMeter(self._model, prompt)
        call = await asyncio.to_thread(self._begin_call, meter)
        try:
            async for event in self._model.stream(prompt):
                meter.note(event)
                yield event
        except ModelError as error:
            meter.note(error)
            raise
        finally:
            await asyncio.to_thread(self._end_call, call, meter)

    def check_cap(self) -> None:
        """Raise CapReached if no more calls may be made. It blocks."""
        job, (calls, known, _) = self._ledger.job, self._ledger.spent()
        dollars, cap = self._ledger.counted(), self._ledger.cap(self._cap.daily_dollars)
        if isinstance(self._cap, QuestionSettings):
            if dollars < cap:
                return
            cause = f"questions have cost ${dollars:.2f} in 24 hours, and their cap is ${cap:g}"
            spoken = AT_THE_CAP
        else:
            if dollars < cap and calls < self._cap.daily_calls:
                return
            cause = (
                f"the {job} is at its cap, with {calls} calls and ${dollars:.2f} in 24 hours: "
                f"wait, or raise {job}.daily_dollars, {job}.daily_calls or its cap on the page"
            )
            spoken = "I have spent all that I may today on such work."
        if dollars > known:
            why = price_note(self._model) or "some calls did not report their cost"
            cause += f"; ${dollars - known:.2f} of that is an estimate: {why}"
        raise CapReached(cause, spoken)

    def _begin_call(self, meter: CallMeter) -> int:
        """The prompt counts at once, so that calls that start together see each other."""
        estimate = meter.counted()
        with self._ledger.transaction():
            self.check_cap()
            return self._ledger.begin_call(estimate)

    def _end_call(self, call: int, meter: CallMeter) -> None:
        try:
            self._ledger.end_call(call, meter.dollars, meter.counted())
        except sqlite3.DatabaseError as error:  # it must not hide how the call itself ended
            log.warning("A call counts only by its prompt, as its end was not booked: %s", error)
