"""The turns that are under way, each run once however often it is sent."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from functools import partial

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.jobs.priority import ForegroundActivity
from cloud_bridge.models.base import ModelError, Transcriber
from cloud_bridge.pipeline.handlers.agent import AgentHandler
from cloud_bridge.pipeline.handlers.question import QuestionHandler, TypedQuestion
from cloud_bridge.pipeline.replies import ReplyStream
from cloud_bridge.pipeline.router import IntentRouter, heard
from cloud_bridge.pipeline.transcription import SpeculativeTranscription, UtteranceBuffer
from cloud_bridge.privacy.erasure import erase_if_overtaken
from cloud_bridge.retrieval.describers import Describer
from cloud_bridge.retrieval.search import IndexSearch
from cloud_bridge.settings import BridgeSettings
from cloud_bridge.storage.devices import Caller
from cloud_bridge.storage.wearers import Wearer
from saccade import wire

MAX_TURNS = 200
_FINISH_S = 60
_BROKEN = wire.Failed(cause="the bridge has a fault; see its log", spoken="The bridge has a fault.")

Take = Callable[[ReplyStream], Awaitable[TurnRecord | None]]

log = logging.getLogger(__name__)


class TurnManager:
    """A turn outlives its connection, and a question sent twice is answered and paid for once."""

    def __init__(
        self,
        transcriber: Transcriber,
        answerer: Answerer,
        describer: Describer | None = None,
        settings: BridgeSettings | None = None,
    ) -> None:
        settings = settings or BridgeSettings()
        self._transcriber = transcriber
        self.search = IndexSearch(describer)
        self.describer = describer
        self.answerer = answerer
        self.floor = ForegroundActivity()
        self.news = asyncio.Event()  # for the evolver
        self._questions = QuestionHandler(answerer, self.search, settings.questions)
        chores = AgentHandler(answerer, settings.agent)
        self._responder = IntentRouter(
            answerer, self._questions, chores, self._let_finish, self.news
        )
        self.models = f"{answerer.model.name} and {transcriber.name}"
        self._running: dict[tuple[str, str], tuple[ReplyStream, asyncio.Task[None]]] = {}

    @property
    def full(self) -> bool:
        return len(self._running) >= MAX_TURNS

    def draft(self, wearer: Wearer) -> UtteranceBuffer:
        parts = (self._transcriber, self.answerer, self.search)
        return UtteranceBuffer(
            lambda ask, packets: SpeculativeTranscription(wearer, ask, packets, *parts)
        )

    def join(
        self, device: Caller, wearer: Wearer, ask: wire.Ask, draft: UtteranceBuffer
    ) -> ReplyStream:
        async def take(turn: ReplyStream) -> TurnRecord | None:
            with ExitStack() as afterwards:
                afterwards.callback((hearing := draft.finish(ask)).drop)
                return await self._responder.take(device, wearer, ask, hearing, turn)

        new = ReplyStream(self.answerer.settings.device_wait_s, ask.question.source_px)
        turn, task = self._once(device, wearer, ask.question.id, ask.commands_only, new, take)
        if turn is new:
            task.add_done_callback(lambda _: draft.drop())
        else:
            draft.drop()
        return turn

    def type(self, device: Caller, wearer: Wearer, typed: TypedQuestion) -> ReplyStream:
        take = partial(self._questions.take_typed, device, wearer, typed)
        return self._once(device, wearer, typed.id, False, ReplyStream(0), take)[0]

    def _once(
        self, device: Caller, wearer: Wearer, id: str, screened: bool, turn: ReplyStream, take: Take
    ) -> tuple[ReplyStream, asyncio.Task[None]]:
        key = (device.wearer, id + "?" * screened)
        if key not in self._running:
            task = asyncio.create_task(self._run(device, wearer, id, screened, turn, take))
            task.add_done_callback(lambda _: self._running.pop(key))
            self._running[key] = (turn, task)
        return self._running[key]

    async def close(self) -> None:
        tasks = [task for _, task in self._running.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _run(
        self, device: Caller, wearer: Wearer, id: str, screened: bool, turn: ReplyStream, take: Take
    ) -> None:
        send = turn.add
        try:
            if exchange := await asyncio.to_thread(wearer.turns.get, id):
                if exchange.command or not screened:
                    send(heard(exchange, remark=not exchange.answer and not exchange.failure))
                    for sentence in exchange.sentences:
                        send(wire.Sentence(text=sentence))
            else:
                erasures = wearer.erasures.additions
                with self.floor.take():
                    exchange = await take(turn)
                if exchange:
                    await asyncio.to_thread(wearer.turns.add, exchange)
                    await asyncio.to_thread(erase_if_overtaken, wearer, exchange, erasures)
            send((exchange and exchange.failure) or wire.Done())
        except ModelError as error:  # a screened turn was not heard, and stays to be sent again
            send(wire.Failed(cause=str(error)[:1000], spoken=error.spoken))
        except Exception:  # one wearer's turn must not leave them in silence, or harm another's
            log.exception("The turn of %s broke", device.name)
            send(_BROKEN)

    async def _let_finish(self, device: Caller, ask: wire.Ask) -> None:
        """The wearer may object to an answer that is still being written."""
        after = ask.question.after
        if after and after != ask.question.id and (device.wearer, after) in self._running:
            await asyncio.wait([self._running[device.wearer, after][1]], timeout=_FINISH_S)
