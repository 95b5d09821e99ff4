"""Asking old questions again, with a proposed skill and without it."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from cloud_bridge.answering.answerer import Answerer, EmptyReply
from cloud_bridge.core.query import Query
from cloud_bridge.learning.scorers import score
from cloud_bridge.storage.cases import EvalCase
from cloud_bridge.storage.wearers import Wearer
from saccade.skills.bank import Bank
from saccade.skills.skill import Skill

LEAST_QUESTIONS = 10


@dataclass(frozen=True)
class ReplayResult:
    replayed: list[str]
    repairs: int
    regressions: int

    def __str__(self) -> str:
        return (
            f"{self.repairs} better and {self.regressions} worse "
            f"of {len(self.replayed)} questions replayed"
        )


def held_out(judged: Sequence[EvalCase], sources: Collection[str]) -> list[EvalCase]:
    """The questions with a known answer that a skill was not written from, if they suffice."""
    pool = [case for case in judged if case.references and case.replays and case.id not in sources]
    confirmed = any(case.verdict == "right" for case in pool)
    return pool if confirmed and len(pool) >= LEAST_QUESTIONS else []


class Replay:
    """Scores are kept, so that proposals that meet one bank share its arm."""

    def __init__(self, wearer: Wearer, answerer: Answerer, questions: int) -> None:
        self._wearer = wearer
        self._answerer = answerer
        self._questions = questions
        self._scores: dict[tuple[str, str], float] = {}

    async def trial(self, skill: Skill, bank: Bank, pool: Sequence[EvalCase]) -> ReplayResult:
        """The skill is hot for every question, or one that never came up would pass untried.

        Hosted models vary from call to call, so harm counts only if a second pair shows it too.
        """
        candidate = Bank([*bank.skills.values(), skill], bank.gate)
        replayed, repairs = [], 0
        for case in await asyncio.to_thread(self._choose, skill, pool):
            replayed.append(case.id)
            if (case.id, bank.version) not in self._scores:
                self._scores[case.id, bank.version] = await self._ask(case, bank)
            before, after = (
                self._scores[case.id, bank.version],
                await self._ask(case, candidate, skill),
            )
            if after < before and await self._ask(case, candidate, skill) < await self._ask(
                case, bank
            ):
                return ReplayResult(replayed, repairs, 1)
            repairs += after > before
        return ReplayResult(replayed, repairs, 0)

    def _choose(self, skill: Skill, pool: Sequence[EvalCase]) -> list[EvalCase]:
        """Those nearest to the skill; half are confirmed if they can be, since those show harm."""
        ranker = self._answerer.ranker
        vector = ranker.vector(skill)
        nearest = sorted(pool, key=lambda case: -float(ranker.embed(case.question) @ vector))
        confirmed = [case for case in nearest if case.verdict == "right"][: self._questions // 2]
        return [*confirmed, *(c for c in nearest if c not in confirmed)][: self._questions]

    async def _ask(self, case: EvalCase, bank: Bank, lead: Skill | None = None) -> float:
        evidence = await asyncio.to_thread(self._wearer.cases.evidence, case.id)
        query = Query(
            case.question, evidence, case.options, case.scorer != "gist", case.asked_at, case.id
        )
        try:
            answer = await self._answerer.answer(query, bank, self._wearer.memories, lead=lead)
        except EmptyReply:
            return 0.0
        return score(case, answer.text, case.references)
