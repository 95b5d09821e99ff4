"""The replay of old questions, with a proposed skill and without it."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.learning.examples import Example, example_from
from cloud_bridge.learning.runner import PairedRunner
from cloud_bridge.storage.cases import EvalCase
from cloud_bridge.storage.wearers import Wearer
from saccade.skills.bank import Bank
from saccade.skills.skill import Skill

LEAST_QUESTIONS = 10


@dataclass(frozen=True)
class ReplayResult:
    """The questions that were replayed for a skill, and how many got better and worse."""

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
    """The test of a proposed skill on a wearer's judged questions, against the bank without it."""

    def __init__(self, wearer: Wearer, answerer: Answerer, questions: int) -> None:
        self._runner = PairedRunner(answerer, wearer.memories)
        self._questions = questions
        self._example = partial(example_from, wearer)
        self._examples: dict[str, Example] = {}  # so that proposals share the bank's results

    async def test(self, skill: Skill, bank: Bank, pool: Sequence[EvalCase]) -> ReplayResult:
        """Replay questions until one is worse. The skill is hot for all, so that each tests it.

        Hosted models vary from call to call, so harm counts only if a second pair shows it too.
        """
        runner, candidate = self._runner, Bank([*bank.skills.values(), skill], bank.gate)
        replayed, repairs = [], 0
        for case in await asyncio.to_thread(self._choose, skill, pool):
            replayed.append(case.id)
            example = self._examples.setdefault(case.id, self._example(case))
            before = await runner.result(bank, None, example)
            after = await runner.result(candidate, skill, example)
            repairs += after.score > before.score
            if after.score < before.score:
                after = await runner.ask(candidate, skill, example)
                if after.score < (await runner.ask(bank, None, example)).score:
                    return ReplayResult(replayed, repairs, 1)
        return ReplayResult(replayed, repairs, 0)

    def _choose(self, skill: Skill, pool: Sequence[EvalCase]) -> list[EvalCase]:
        """The questions nearest to the skill.

        Up to half are confirmed ones, which can show harm.
        """
        ranker = self._runner.answerer.ranker
        vector = ranker.vector(skill)
        nearest = sorted(pool, key=lambda case: -float(ranker.embed(case.question) @ vector))
        confirmed = [case for case in nearest if case.verdict == "right"][: self._questions // 2]
        return [*confirmed, *(c for c in nearest if c not in confirmed)][: self._questions]
