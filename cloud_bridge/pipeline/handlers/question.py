"""The handler of a question, spoken or typed, which the model answers from pictures."""

import asyncio
import time
from dataclasses import dataclass

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.answering.executor.steps import Trace
from cloud_bridge.core.answer import Answer
from cloud_bridge.core.query import Query
from cloud_bridge.jobs.budget import BudgetedModel
from cloud_bridge.learning.feedback import as_case, keep_case
from cloud_bridge.pipeline.turn import Replies, Turn
from cloud_bridge.settings import QuestionSettings


@dataclass(frozen=True)
class QuestionHandler:
    """The handler that answers a question within the owner's cap, and keeps it as a case."""

    answerer: Answerer
    cap: QuestionSettings

    async def handle(self, turn: Turn, query: Query) -> Replies:
        wearer, trace = turn.wearer, Trace()
        model = BudgetedModel(self.answerer.model, wearer.ledger("questions"), self.cap)
        # The cap is checked now, before the glasses spend data on a view.
        bank, _ = await asyncio.gather(turn.bank(), asyncio.to_thread(model.check_cap))
        answerer, started = self.answerer.with_model(model), time.time()
        async for event in answerer.stream(query, bank, wearer.memories, trace=trace):
            if isinstance(event, Answer):
                answer = event
            else:
                yield event
        turn.record.answer, turn.record.told_at = answer, started + answer.first_sentence_s
        case, sent = as_case(query, answer, bank), [step.pictures for step in trace.steps]
        await asyncio.to_thread(keep_case, wearer, case, answer.shown(query.evidence), sent)
