"""What a turn's words lead to: an order, a remark that is noted, a chore, or an answer."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.core.prompt import Picture
from cloud_bridge.core.query import Query
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.intents.commands import is_echo, parse_command
from cloud_bridge.intents.feedback import FeedbackIntent, parse_feedback
from cloud_bridge.intents.files import parse_undo
from cloud_bridge.learning.feedback import FeedbackRecorder
from cloud_bridge.models.base import ModelError
from cloud_bridge.pipeline.handlers.agent import AgentHandler
from cloud_bridge.pipeline.handlers.feedback import FeedbackHandler
from cloud_bridge.pipeline.handlers.question import QuestionHandler, recording_failure
from cloud_bridge.pipeline.replies import ReplyStream
from cloud_bridge.pipeline.transcription import NothingSaid, SpeculativeTranscription
from cloud_bridge.privacy.erasure import erase
from cloud_bridge.storage.devices import Caller
from cloud_bridge.storage.wearers import Wearer
from saccade import wire

_PICTURES_FOR_A_CHORE = 3


def heard(exchange: TurnRecord, remark: bool) -> wire.Heard:
    return wire.Heard(text=exchange.question, no_question=remark, command=exchange.command)


class IntentRouter:
    """`let_finish` waits for the turn that a remark is about. `news` wakes the evolver."""

    def __init__(
        self,
        answerer: Answerer,
        questions: QuestionHandler,
        chores: AgentHandler,
        let_finish: Callable[[Caller, wire.Ask], Awaitable[None]],
        news: asyncio.Event,
    ) -> None:
        self._answerer = answerer
        self._questions = questions
        self._chores = chores
        self._let_finish = let_finish
        self._news = news

    async def take(
        self,
        device: Caller,
        wearer: Wearer,
        ask: wire.Ask,
        hearing: SpeculativeTranscription,
        turn: ReplyStream,
    ) -> TurnRecord | None:
        """None means that there is nothing to answer or to record."""
        asked, question = await hearing.asked, ask.question
        exchange = TurnRecord(
            id=question.id,
            device=device.name,
            asked_at=asked.utc,
            at=question.at,
            dated=asked.certain,
        )
        async with recording_failure(exchange, unless=ModelError if ask.commands_only else ()):
            try:
                exchange.question, exchange.transcription_s = await hearing.words, hearing.seconds
            except NothingSaid:
                if question.follow_up:
                    return None
                raise
            if is_echo(exchange.question, ask):
                return None
            if ask.takes_commands and (order := parse_command(exchange.question, question, asked)):
                if order.erasure:
                    await asyncio.to_thread(erase, wearer, order.erasure)
                exchange.command = order
                turn.add(heard(exchange, remark=True))
            elif not ask.commands_only and parse_undo(exchange.question):
                await self._undo(device, wearer, ask, turn, exchange)
            elif not ask.commands_only:
                await self._reply(device, wearer, ask, hearing, turn, exchange)
        return exchange if exchange.command or not ask.commands_only else None

    async def _undo(
        self, device: Caller, wearer: Wearer, ask: wire.Ask, turn: ReplyStream, exchange: TurnRecord
    ) -> None:
        turn.add(heard(exchange, remark=True))
        await self._let_finish(device, ask)
        await self._chores.undo(wearer, exchange)
        for sentence in exchange.sentences:
            turn.add(wire.Sentence(text=sentence))

    async def _reply(
        self,
        device: Caller,
        wearer: Wearer,
        ask: wire.Ask,
        hearing: SpeculativeTranscription,
        turn: ReplyStream,
        exchange: TurnRecord,
    ) -> None:
        question = exchange.question
        if remark := parse_feedback(question):
            await self._let_finish(device, ask)
        earlier = await asyncio.to_thread(wearer.turns.leading_to, exchange)
        last = earlier[-1] if earlier else None
        exchange.permission = self._chores.leave(question, remark, last)
        if remark and (remark.kind == "wrong" or not exchange.permission):
            remark = replace(remark, question=question) if exchange.permission else remark
            await asyncio.to_thread(self._note, wearer, exchange, remark, ask.question.after)
            question = remark.question if exchange.feedback else question
        turn.add(heard(exchange, remark=not question))
        if exchange.feedback:
            turn.add(wire.Sentence(text=exchange.feedback.said))
            await asyncio.to_thread(wearer.memories.load)
            self._news.set()
        if not question:
            return
        gathered = await (hearing.gather(question) if exchange.feedback else hearing.gathered)
        if not (gathered.seen or exchange.permission == "read") and (
            flaw := (await hearing.photo)[1]
        ):
            turn.add(wire.Notice(text=flaw))
        exchange.pictures = [each.id for each in gathered.evidence]
        # A small model repeats any note, so it gets one only where the question leans on it.
        leans = ask.question.follow_up or not self._answerer.model.small
        query = Query(
            question,
            gathered.evidence,
            asked_at=exchange.asked_at,
            id=exchange.id,
            originals=turn.glasses if ask.renders else None,
            earlier=[(each.question, " ".join(each.sentences)) for each in earlier] * leans,
            low_vision=ask.question.low_vision,
            seen=gathered.seen,
        )
        if not exchange.permission:
            await self._questions.answer(wearer, exchange, query, turn)
            return

        async def look(sought: str) -> list[Picture]:
            found = (await hearing.gather(f"Where did I see {sought}?")).evidence
            exchange.pictures += [each.id for each in found]
            return [Picture(each.caption, each.jpeg) for each in found if not each.fresh]

        # It can look for the rest.
        query = replace(query, evidence=query.evidence[:_PICTURES_FOR_A_CHORE])
        await self._chores.do(wearer, exchange, query, look, hearing.zone, turn.add)

    def _note(
        self, wearer: Wearer, turn: TurnRecord, remark: FeedbackIntent, after: str | None
    ) -> None:
        """A remark is stored with its effect, or "forget that" sent again might forget more."""
        with wearer.database.write():
            answers = wearer.turns
            last = answers.get(after) if after else answers.last_told(turn.device, turn.asked_at)
            turn.feedback = FeedbackHandler(
                FeedbackRecorder(wearer, self._answerer.ranker.embed), turn, last
            ).take(remark)
            turn.told_at = time.time()
            if turn.feedback and not remark.question:
                answers.add(turn)
