"""Answering examples with one skill, by the same path as a wearer's question."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean
from typing import TypeVar

from cloud_bridge.answering.answerer import Answerer, EmptyReply
from cloud_bridge.answering.executor.actions import ViewAction
from cloud_bridge.answering.executor.steps import Trace
from cloud_bridge.core.prompt import Picture
from cloud_bridge.learning.examples import Example
from cloud_bridge.learning.journal import Journal
from cloud_bridge.learning.statistics import Comparison, compare
from cloud_bridge.models.base import ModelError
from saccade.skills.bank import Bank
from saccade.skills.skill import Skill, content_hash

FAILURES_IN_A_ROW = 5
_MOST_FAILED = 0.2
_AT_ONCE = 4

T = TypeVar("T")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ExampleResult:
    """`sent` has each picture that the model was given: the journal's digest, and its caption."""

    reply: str
    score: float
    sent: Mapping[str, str]
    actions: Sequence[ViewAction]
    fault: str | None
    pictures: int
    input_tokens: int | None
    view_bytes: int


Results = Mapping[Example, ExampleResult]


def scores(outcomes: Results) -> dict[Example, float]:
    return {example: outcome.score for example, outcome in outcomes.items()}


def mean_score(outcomes: Results) -> float:
    return fmean(scores(outcomes).values())


def paired(before: Mapping[Example, float], after: Mapping[Example, float]) -> Comparison:
    both = [each for each in before if each in after]
    return compare([before[e] for e in both], [after[e] for e in both], [e.group for e in both])


class PairedRunner:
    def __init__(self, answerer: Answerer, journal: Journal) -> None:
        self.answerer = answerer
        self.journal = journal
        self._known: dict[tuple[str, Example], ExampleResult] = {}

    async def run(self, skill: Skill, examples: Sequence[Example]) -> Results:
        async def one(example: Example) -> ExampleResult:
            if (skill.digest, example) not in self._known:
                self._known[skill.digest, example] = await self._ask(skill, example)
            return self._known[skill.digest, example]

        if not (outcomes := await self.for_each(examples, one, lambda _: skill.digest)):
            raise ModelError(f"{self.answerer.model.name} answered none of the questions")
        return outcomes

    async def for_each(
        self,
        examples: Sequence[Example],
        work: Callable[[Example], Awaitable[T]],
        about: Callable[[Example], object],
    ) -> dict[Example, T]:
        """One whose call fails is left out, so it counts for neither side of a comparison.

        It stays out of the work that `about` names, or a resumed run could take another course.
        """
        names = {each: content_hash([each.id, about(each)]) for each in examples}
        omitted = await asyncio.to_thread(self.journal.note, "left out")
        waiting = (each for each in examples if names[each] not in omitted)
        done: dict[Example, T] = {}
        failed, in_a_row, most = [], 0, max(_MOST_FAILED * len(examples), 1)

        async def worker() -> None:
            nonlocal in_a_row
            for example in waiting:
                try:
                    done[example], in_a_row = await work(example), 0
                except ModelError as error:
                    failed.append(names[example])
                    in_a_row += 1
                    if in_a_row >= FAILURES_IN_A_ROW or len(failed) > most:
                        raise ModelError(f"too many calls failed: {error}") from error
                    log.warning("Leaving out %s: %s", example.id, error)

        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(1 if self.answerer.model.own else _AT_ONCE):
                    workers.create_task(worker())
        except ExceptionGroup as faults:
            first = faults.exceptions[0]
            raise first from first.__cause__
        if done:
            await asyncio.to_thread(self.journal.note, "left out", failed)
        return {example: done[example] for example in examples if example in done}

    def pictures(self, outcome: ExampleResult) -> list[Picture]:
        """The very bytes that were sent, in the order shown. It blocks."""
        return [Picture(text, self.journal.picture(key)) for key, text in outcome.sent.items()]

    async def _ask(self, skill: Skill, example: Example) -> ExampleResult:
        query, trace, reply = await asyncio.to_thread(example.query), Trace(), ""
        with suppress(EmptyReply):
            reply = (await self.answerer.answer(query, Bank([skill]), lead=skill, trace=trace)).text
        steps = trace.steps
        sent = [
            each for step in steps for each in step.prompt.pictures[: step.usage.pictures][::-1]
        ]
        tokens = [step.usage.input_tokens for step in steps]
        return ExampleResult(
            reply=reply,
            score=await asyncio.to_thread(example.score, reply) if reply else 0.0,
            sent=await asyncio.to_thread(
                lambda: {self.journal.keep(each.jpeg): each.caption for each in sent}
            ),
            actions=[step.action for step in steps if step.action],
            fault=trace.fault,
            pictures=len(sent),
            input_tokens=None if None in tokens else sum(filter(None, tokens)),
            view_bytes=trace.view_bytes or sum(len(e.picture) for e in query.evidence[: len(sent)]),
        )
