"""One round: run a batch, take proposals until one passes the guards, and put it to the gate."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from cloud_bridge.learning.examples import Example
from cloud_bridge.learning.runner import Results, mean_score
from cloud_bridge.learning.views import guards
from cloud_bridge.learning.views.acceptance import TIE, UNPROVEN, AcceptanceResult, AcceptanceTest
from cloud_bridge.learning.views.differences import require_a_difference
from cloud_bridge.learning.views.edits import (
    ProposalRefused,
    SkillEdit,
    apply,
    changes,
    is_visual,
    meaning,
)
from cloud_bridge.learning.views.history import Round, Submission
from cloud_bridge.learning.views.rules import EvolutionRules
from cloud_bridge.learning.views.strategy_book import StrategyBook
from saccade.skills.skill import Skill

log = logging.getLogger(__name__)


@dataclass
class EvolutionState:
    """All that a proposer may know. `promising` gained at the gate, but too little to be sure."""

    incumbent: Skill
    rounds: list[Round] = field(default_factory=list)
    book: StrategyBook = field(default_factory=StrategyBook)
    batch: Results = field(default_factory=dict)
    tried: set[str] = field(default_factory=set)
    promising: SkillEdit | None = None


class Proposer(Protocol):
    async def propose(self, progress: EvolutionState) -> SkillEdit | None:
        """None if it has nothing to offer in this round. It may raise `Refused`."""


class ViewEvolver:
    def __init__(
        self, start: Skill, proposer: Proposer, gate: AcceptanceTest, rules: EvolutionRules
    ) -> None:
        self.progress = EvolutionState(start, tried={meaning(start)})
        self._proposer = proposer
        self._gate = gate
        self._rules = rules
        self._seen: dict[Example, None] = {}

    async def play(self, batch: Sequence[Example]) -> None:
        progress, aimed = self.progress, None
        progress.batch = await self._gate.runner.run(progress.incumbent, batch)
        self._seen |= dict.fromkeys(batch)
        this = Round(number=len(progress.rounds) + 1, train_score=mean_score(progress.batch))
        progress.rounds.append(this)
        log.info("Round %d: %.3f on %d train questions", this.number, this.train_score, len(batch))
        while len(this.submissions) < self._rules.max_submissions_per_round:
            submission = Submission()
            try:
                if (edit := await self._proposer.propose(progress)) is None:
                    this.ended = "there was nothing to propose"
                    break
                edit, aimed = edit.within(self._rules.scope), edit.strategy
                candidate = await self._admit(edit, submission)
            except ProposalRefused as refusal:
                self._close(submission, str(refusal))
                continue
            progress.book.record(aimed, await self._contest(edit, candidate, submission))
            return
        else:
            this.ended = "its submissions were spent"
            progress.book.record(aimed, None)
        log.info("  The round ends: %s", this.ended)

    async def _admit(self, edit: SkillEdit, submission: Submission) -> Skill:
        progress, incumbent = self.progress, self.progress.incumbent
        submission.rationale = edit.rationale
        candidate = await asyncio.to_thread(apply, edit, incumbent)
        submission.settings = changes(incumbent, candidate)
        submission.reader = candidate.body if candidate.body != incumbent.body else None
        point = (await asyncio.to_thread(self._gate.examples[0].query)).form == "point"
        parts = (incumbent, candidate, [*self._seen], progress.tried, point)
        await asyncio.to_thread(guards.check, *parts)
        if is_visual(incumbent, candidate):
            answerer = self._gate.runner.answerer
            await require_a_difference(answerer, incumbent, candidate, progress.batch)
        progress.tried.add(meaning(candidate))
        return candidate

    async def _contest(
        self, edit: SkillEdit, candidate: Skill, submission: Submission
    ) -> AcceptanceResult:
        """A sound interface may have lost through its new reader, so it is tried with the old."""
        rules, this = self._rules, self.progress.rounds[-1]
        joint = submission.reader is not None and is_visual(self.progress.incumbent, candidate)
        joint = joint and rules.viewcraft_visual_fallback
        verdict = await self._judge(edit, candidate, submission, joint)
        if not (joint and verdict.task.gain < -TIE and verdict.coverage):
            return verdict
        if verdict.coverage.gain < -TIE:
            return verdict
        spent = len(this.submissions) >= rules.max_submissions_per_round
        if spent or rules.max_gate_evaluations_per_round < 2:
            this.ended = "no allowance was left for a projection"
            return verdict
        edit, submission = replace(edit, reader=None), Submission(kind="projection")
        try:
            return await self._judge(edit, await self._admit(edit, submission), submission, False)
        except ProposalRefused as refusal:
            self._close(submission, str(refusal))
            return verdict

    async def _judge(
        self, edit: SkillEdit, candidate: Skill, submission: Submission, may_project: bool
    ) -> AcceptanceResult:
        progress = self.progress
        verdict = await self._gate.judge(progress.incumbent, candidate, may_project)
        submission.verdict = verdict
        submission.outcome = "accepted" if verdict.accepted else "rejected"
        self._close(submission, verdict.reason)
        if verdict.accepted:
            progress.incumbent, progress.promising = candidate, None
        elif verdict.reason == UNPROVEN:
            progress.promising = edit
        return verdict

    def _close(self, submission: Submission, reason: str) -> None:
        submission.reason = reason
        self.progress.rounds[-1].submissions.append(submission)
        changed = [*submission.settings, *([] if submission.reader is None else ["reader"])]
        what = f"The {submission.kind}" + (f" for {', '.join(changed)}" if changed else "")
        figures = f" ({submission.verdict.task})" if submission.verdict else ""
        log.info("  %s is %s: %s%s", what, submission.outcome, reason, figures)
