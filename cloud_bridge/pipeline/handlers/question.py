"""Answering a wearer's question, spoken or typed, within the owner's cap, and keeping its case."""

import asyncio
import logging
import secrets
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import tzinfo
from zoneinfo import ZoneInfo

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.answering.executor.steps import Trace
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.query import Query
from cloud_bridge.core.times import Moment
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.jobs.budget import CapReached
from cloud_bridge.learning.feedback import as_case, keep_case
from cloud_bridge.pipeline.replies import ReplyStream
from cloud_bridge.retrieval.frames import retrieve_frames
from cloud_bridge.retrieval.search import IndexSearch
from cloud_bridge.settings import AnswerSettings, QuestionSettings
from cloud_bridge.storage.devices import Caller
from cloud_bridge.storage.ledger import Ledger
from cloud_bridge.storage.wearers import Wearer
from saccade import wire
from saccade.errors import SaccadeError
from saccade.settings import find_zone
from saccade.skills.bank import Bank

AT_THE_CAP = "I have spent all that I may today on questions."

log = logging.getLogger(__name__)


def typed_id() -> str:
    return f"typed-{secrets.token_hex(12)}"


@dataclass(frozen=True)
class TypedQuestion:
    """It is only ever a question: it gives no order, verdict or work on files."""

    question: str
    id: str = field(default_factory=typed_id)
    photo: bytes | None = None
    earlier: Sequence[tuple[str, str]] = ()


def zone_of(wearer: Wearer, settings: AnswerSettings) -> tzinfo | None:
    """That of the glasses that were last heard from, else the bridge's. It blocks."""
    statuses = filter(None, (contact.status for contact in wearer.device_status.all().values()))
    name = next(filter(None, (find_zone(status.time_zone or "") for status in statuses)), None)
    return ZoneInfo(name) if name else settings.zone


@asynccontextmanager
async def recording_failure(
    exchange: TurnRecord, unless: type[Exception] | tuple[()] = ()
) -> AsyncIterator[None]:
    """Gives a turn its deadline, and puts whatever goes wrong in its record."""
    try:
        async with asyncio.timeout(wire.MAX_TURN_S):
            yield
    except TimeoutError:
        cause = f"no answer within {wire.MAX_TURN_S} s"
        exchange.failure = wire.Failed(cause=cause, spoken="The model is taking too long.")
    except SaccadeError as error:
        if isinstance(error, unless):
            raise
        exchange.failure = wire.Failed(cause=str(error)[:1000], spoken=error.spoken)
    if exchange.failure:
        log.info("No answer for %s: %s", exchange.device, exchange.failure.cause)


class QuestionHandler:
    def __init__(self, answerer: Answerer, search: IndexSearch, settings: QuestionSettings) -> None:
        self._answerer = answerer
        self._search = search
        self._settings = settings

    async def answer(
        self, wearer: Wearer, exchange: TurnRecord, query: Query, turn: ReplyStream
    ) -> None:
        ledger, trace = Ledger(wearer.database, "questions"), Trace()
        bank, started = await asyncio.to_thread(self._admit, wearer, ledger), time.time()
        turn.glasses.bank = bank.version
        try:
            answer = await self._answerer.answer(
                query, bank, wearer.memories, turn.add, None, trace
            )
        finally:  # a step is paid for even if it leads to no answer
            await asyncio.to_thread(ledger.add_calls, [step.usage.dollars for step in trace.steps])
        exchange.answer, exchange.told_at = answer, started + answer.first_sentence_s
        sent = [step.prompt.pictures[: step.usage.pictures][::-1] for step in trace.steps]
        case = as_case(query, answer, bank)
        await asyncio.to_thread(keep_case, wearer, case, answer.shown(query.evidence), sent)

    async def take_typed(
        self, device: Caller, wearer: Wearer, typed: TypedQuestion, turn: ReplyStream
    ) -> TurnRecord:
        now = time.time()
        exchange = TurnRecord(
            id=typed.id, device=device.name, asked_at=now, question=typed.question
        )
        async with recording_failure(exchange):
            query = await asyncio.to_thread(self._query, wearer, typed, now)
            exchange.pictures = [each.id for each in query.evidence]
            await self.answer(wearer, exchange, query, turn)
        return exchange

    def _admit(self, wearer: Wearer, ledger: Ledger) -> Bank:
        _, dollars, _ = ledger.spent()
        if dollars >= (cap := ledger.cap(self._settings.daily_dollars)):
            raise CapReached(
                f"questions have cost ${dollars:.2f} in 24 hours, and their cap is ${cap:g}",
                AT_THE_CAP,
            )
        return wearer.bank()

    def _query(self, wearer: Wearer, typed: TypedQuestion, now: float) -> Query:
        photo = Evidence(typed.id, typed.photo, 0, fresh=True) if typed.photo else None
        zone = zone_of(wearer, self._answerer.settings)
        found = retrieve_frames(
            wearer, self._search, self._answerer, typed.question, photo, Moment(now), zone
        )
        if not found.evidence and self._answerer.model.small:  # it would make something up
            raise SaccadeError("there are no pictures to answer from", "I have no pictures.")
        return Query(
            typed.question,
            found.evidence,
            asked_at=now,
            id=typed.id,
            earlier=() if self._answerer.model.small else typed.earlier,
            seen=found.seen,
        )
