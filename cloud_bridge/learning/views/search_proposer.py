"""The proposer that needs no strong model: it races stock moves on the train batch."""

import asyncio
import logging
import math
from collections import Counter

from cloud_bridge.learning.examples import Example
from cloud_bridge.learning.runner import paired, scores
from cloud_bridge.learning.views.acceptance import TIE
from cloud_bridge.learning.views.differences import require_a_difference
from cloud_bridge.learning.views.edits import ProposalRefused, SkillEdit, apply, meaning
from cloud_bridge.learning.views.history import Screening
from cloud_bridge.learning.views.mutations import BUILTIN_MUTATIONS, Mutation
from cloud_bridge.learning.views.resumable import ResumableRunner
from cloud_bridge.learning.views.rounds import EvolutionState
from cloud_bridge.learning.views.strategy_book import Strategy
from saccade.skills.skill import Skill

RACED = 6

log = logging.getLogger(__name__)


class SearchProposer:
    """Moves build on a promising edit, since two small gains may be provable together."""

    def __init__(self, runner: ResumableRunner) -> None:
        self._runner = runner
        self._raced: Counter[str] = Counter()
        self._gains: dict[str, float] = {}

    async def propose(self, progress: EvolutionState) -> SkillEdit | None:
        base = progress.promising or SkillEdit("")
        start = apply(base, progress.incumbent)
        runners = await self._runners(start, progress)
        batch, gains = [*progress.batch], {}
        for examples in _stages(batch):
            before = scores(await self._runner.run(start, examples))
            for move, skill in runners:
                after = scores(await self._runner.run(skill, examples))
                gain = self._gains[move.id] = paired(before, after).gain
                gains[move.id] = Screening(strategy=move.id, questions=len(examples), gain=gain)
                log.info("  %+.3f on %d: %s", gain, len(examples), move.mechanism)
            runners.sort(key=lambda runner: -self._gains[runner[0].id])
            del runners[math.ceil(len(runners) / 2) :]
        progress.rounds[-1].screened += gains.values()
        self._raced.update([*gains])
        if not runners or self._gains[runners[0][0].id] <= TIE:
            return None
        best = runners[0][0]
        progress.book.add(
            Strategy(id=best.id, failure_mode=best.failure_mode, mechanism=best.mechanism)
        )
        rationale = "; ".join(filter(None, [base.rationale, best.mechanism]))
        return SkillEdit(rationale, {**base.settings, **best.settings}, strategy=best.id)

    async def _runners(
        self, start: Skill, progress: EvolutionState
    ) -> list[tuple[Mutation, Skill]]:
        """Those not yet raced go first, and then those that did best."""
        runners: dict[str, tuple[Mutation, Skill]] = {}
        hurt = {id for id, each in progress.book.strategies.items() if each.status == "hurt"}
        for move in sorted(
            BUILTIN_MUTATIONS, key=lambda m: (self._raced[m.id], -self._gains.get(m.id, 0))
        ):
            try:
                skill = await asyncio.to_thread(apply, SkillEdit("", move.settings), start)
                if move.id not in hurt and meaning(skill) not in {*progress.tried, *runners}:
                    answerer = self._runner.answerer
                    await require_a_difference(
                        answerer, start, skill, progress.batch, may_add=False
                    )
                    runners[meaning(skill)] = move, skill
            except ProposalRefused:
                continue
            if len(runners) == RACED:
                break
        return [*runners.values()]


def _stages(batch: list[Example]) -> list[list[Example]]:
    """Half of the sources, and then all."""
    groups = [*dict.fromkeys(each.group for each in batch)]
    first = {*groups[: len(groups) // 2]}
    return [*filter(None, [[each for each in batch if each.group in first], batch])]
