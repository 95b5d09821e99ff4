"""What a turn's words lead to: an order, a remark that is noted, a chore, or an answer."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace

from cloud_bridge.agent.requests import undo_in
from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.answering.query import Query
from cloud_bridge.day.forgetting import erase
from cloud_bridge.learning.feedback import Feedback
from cloud_bridge.learning.lessons import Lessons
from cloud_bridge.learning.remarks import Remark, parse_remark
from cloud_bridge.models.base import ModelError, Picture
from cloud_bridge.storage.answers import Exchange
from cloud_bridge.storage.devices import Device
from cloud_bridge.storage.wearers import Wearer
from cloud_bridge.talk.chores import Chores
from cloud_bridge.talk.hearing import Hearing, NothingSaid
from cloud_bridge.talk.orders import is_echo, order_in
from cloud_bridge.talk.questions import Questions, recording_failure
from cloud_bridge.talk.turn import Turn
from saccade import wire

_PICTURES_FOR_A_CHORE = 3


def heard(exchange: Exchange, remark: bool) -> wire.Heard:
    return wire.Heard(text=exchange.question, remark=remark, order=exchange.order)


class Responder:
    """`let_finish` waits for the turn that a remark is about. `news` wakes the evolver."""

    def __init__(
        self,
        answerer: Answerer,
        questions: Questions,
        chores: Chores,
        let_finish: Callable[[Device, wire.Ask], Awaitable[None]],
        news: asyncio.Event,
    ) -> None:
        self._answerer = answerer
        self._questions = questions
        self._chores = chores
        self._let_finish = let_finish
        self._news = news

    async def take(
        self, device: Device, wearer: Wearer, ask: wire.Ask, hearing: Hearing, turn: Turn
    ) -> Exchange | None:
        """None means that there is nothing to answer or to record."""
        asked, question = await hearing.asked, ask.question
        exchange = Exchange(
            id=question.id,
            device=device.name,
            asked_at=asked.utc,
            at=question.at,
            dated=asked.certain,
        )
        async with recording_failure(exchange, unless=ModelError if ask.screened else ()):
            try:
                exchange.question, exchange.transcription_s = await hearing.words, hearing.seconds
            except NothingSaid:
                if question.follow_up:
                    return None
                raise
            if is_echo(exchange.question, ask):
                return None
            if ask.obeys and (order := order_in(exchange.question, question, asked)):
                if order.erasure:
                    await asyncio.to_thread(erase, wearer, order.erasure)
                exchange.order = order
                turn.add(heard(exchange, remark=True))
            elif not ask.screened and undo_in(exchange.question):
                await self._undo(device, wearer, ask, turn, exchange)
            elif not ask.screened:
                await self._reply(device, wearer, ask, hearing, turn, exchange)
        return exchange if exchange.order or not ask.screened else None

    async def _undo(
        self, device: Device, wearer: Wearer, ask: wire.Ask, turn: Turn, exchange: Exchange
    ) -> None:
        turn.add(heard(exchange, remark=True))
        await self._let_finish(device, ask)
        await self._chores.undo(wearer, exchange)
        for sentence in exchange.sentences:
            turn.add(wire.Sentence(text=sentence))

    async def _reply(
        self,
        device: Device,
        wearer: Wearer,
        ask: wire.Ask,
        hearing: Hearing,
        turn: Turn,
        exchange: Exchange,
    ) -> None:
        question = exchange.question
        if remark := parse_remark(question):
            await self._let_finish(device, ask)
        earlier = await asyncio.to_thread(wearer.answers.leading_to, exchange)
        last = earlier[-1] if earlier else None
        exchange.leave = self._chores.leave(question, remark, last)
        if remark and (remark.kind == "wrong" or not exchange.leave):
            remark = replace(remark, question=question) if exchange.leave else remark
            await asyncio.to_thread(self._note, wearer, exchange, remark, ask.question.after)
            question = remark.question if exchange.noted else question
        turn.add(heard(exchange, remark=not question))
        if exchange.noted:
            turn.add(wire.Sentence(text=exchange.noted.said))
            await asyncio.to_thread(wearer.memories.load)
            self._news.set()
        if not question:
            return
        gathered = await (hearing.gather(question) if exchange.noted else hearing.gathered)
        if not (gathered.seen or exchange.leave == "read") and (flaw := (await hearing.photo)[1]):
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
        if not exchange.leave:
            await self._questions.answer(wearer, exchange, query, turn)
            return

        async def look(sought: str) -> list[Picture]:
            found = (await hearing.gather(f"Where did I see {sought}?")).evidence
            exchange.pictures += [each.id for each in found]
            return [Picture(each.caption, each.jpeg) for each in found if not each.fresh]

        # It can look for the rest.
        query = replace(query, evidence=query.evidence[:_PICTURES_FOR_A_CHORE])
        await self._chores.do(wearer, exchange, query, look, hearing.zone, turn.add)

    def _note(self, wearer: Wearer, turn: Exchange, remark: Remark, after: str | None) -> None:
        """A remark is stored with its effect, or "forget that" sent again might forget more."""
        with wearer.database.write():
            answers = wearer.answers
            last = answers.get(after) if after else answers.last_told(turn.device, turn.asked_at)
            turn.noted = Feedback(Lessons(wearer, self._answerer.ranker.embed), turn, last).take(
                remark
            )
            turn.told_at = time.time()
            if turn.noted and not remark.question:
                answers.add(turn)
