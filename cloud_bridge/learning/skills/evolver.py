"""The skill evolver's round: propose from failures, filter, replay, and add to the bank."""

import asyncio
import itertools
import time
from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.core.prompt import Prompt
from cloud_bridge.jobs.budget import BudgetedModel
from cloud_bridge.jobs.priority import ForegroundActivity
from cloud_bridge.learning import filters
from cloud_bridge.learning.skills import proposer
from cloud_bridge.learning.skills.pruning import prune
from cloud_bridge.learning.skills.replay import LEAST_QUESTIONS, Replay, held_out
from cloud_bridge.models.base import VisionModel
from cloud_bridge.models.replies import whole_reply
from cloud_bridge.retrieval.memories import NEAR
from cloud_bridge.settings import EvolverSettings
from cloud_bridge.storage.cases import EvalCase
from cloud_bridge.storage.memories import Memory
from cloud_bridge.storage.proposals import Proposal, Status
from cloud_bridge.storage.wearers import Wearer
from saccade.errors import SaccadeError
from saccade.skills.bank import Bank
from saccade.skills.skill import Skill

MEMORIES_SHOWN = 5
SKILLS_SHOWN = 60


class SkillEvolver:
    """VisualClaw's evolver for one wearer, which writes and tests skills from wrong answers.

    Each stage ends in one transaction, so a restart goes on from the last.
    """

    def __init__(
        self,
        wearer: Wearer,
        answerer: Answerer,
        writer: VisionModel,
        settings: EvolverSettings,
        foreground: ForegroundActivity | None = None,
    ) -> None:
        self._wearer, self._settings, self._ranker = wearer, settings, answerer.ranker
        ledger = wearer.ledger("evolver")
        self._writer = BudgetedModel(writer, ledger, settings, foreground)
        model = BudgetedModel(answerer.model, ledger, settings, foreground)
        self._answerer = answerer.with_model(model)

    async def step(self, demanded: bool = False) -> list[Proposal]:
        """Do whatever is due, and return the proposals whose status has changed."""
        changed = await asyncio.to_thread(self._prune_if_due)
        changed += await self._try_pending()
        if failures := await asyncio.to_thread(self._due, demanded):
            changed += await self._propose(failures)
            changed += await self._try_pending()
        return changed

    def _prune_if_due(self) -> list[Proposal]:
        since = self._wearer.cases.asked() - self._wearer.proposals.mark("pruned_at_question")
        due = 0 < self._settings.prune_every <= since
        return prune(self._wearer, self._answerer.model.name) if due else []

    def _due(self, demanded: bool) -> list[EvalCase]:
        failures = self._wearer.cases.failures()
        due = demanded or sum(not case.tries for case in failures) >= self._settings.failures
        if failures and self._settings.nightly:
            hour = self._settings.nightly_hour
            day = datetime.fromtimestamp(time.time()) - timedelta(hours=hour)
            night = day.replace(hour=hour, minute=0, second=0, microsecond=0).timestamp()
            first = min(case.judged_at for case in failures)
            due |= max(first, self._wearer.proposals.mark("round_at")) < night
        failures.sort(key=lambda case: case.tries)
        return failures[: proposer.MAX_PICTURES] if due else []

    async def _propose(self, failures: Sequence[EvalCase]) -> list[Proposal]:
        prompt, memories = await asyncio.to_thread(self._request, failures)
        reply = await whole_reply(self._writer, prompt)
        return await asyncio.to_thread(self._file, reply, failures, memories)

    def _request(self, failures: Sequence[EvalCase]) -> tuple[Prompt, list[Memory]]:
        questions = np.stack([self._ranker.embed(case.question) for case in failures])
        sources, judged = {case.id for case in failures}, self._wearer.cases.judged()
        testable = bool(held_out(judged, sources))
        memories: list[Memory] = []
        for memory in self._wearer.memories.related(questions, NEAR):
            # A memory that the writer sees cannot test the skill, so enough are kept back.
            spare = not testable or held_out(judged, sources | {memory.id})
            if len(memories) < MEMORIES_SHOWN and memory.id not in sources and spare:
                memories.append(memory)
                sources.add(memory.id)
        nearest = self._ranker.order(self._wearer.bank(), questions.mean(axis=0))
        skills = list(itertools.islice(nearest, SKILLS_SHOWN))
        evidence = {case.id: self._wearer.cases.evidence(case.id) for case in failures}
        mode = self._settings.mode
        return proposer.request(failures, evidence, memories, skills, mode), memories

    def _file(
        self, reply: str, failures: Sequence[EvalCase], memories: Sequence[Memory]
    ) -> list[Proposal]:
        """Store a reply's proposals, and return those refused.

        With none, the failures wait for more.
        """
        wearer = self._wearer
        answers = [(case.question, reference) for case in failures for reference in case.references]
        answers += [(memory.question, memory.text) for memory in memories]
        sources = [each.id for each in failures] + [each.id for each in memories]
        earlier = wearer.proposals.by_digest()
        known = [*wearer.bank().skills.values()]
        known += [p.skill for p in earlier.values() if p.status not in ("refused", "rejected")]
        filed = []
        for skill in proposer.read_reply(reply):
            fault = filters.cheat(skill, answers) or filters.duplicate(skill, known, self._ranker)
            if skill.digest in earlier and not fault:
                fault = "it has been turned down before"
            new = Proposal(files=dict(skill.files), status="pending", reason="", sources=sources)
            filed.append(new.now("refused", fault) if fault else new)
            known += [] if fault else [skill]
        with wearer.database.write():
            if not all(wearer.cases.get(id) or wearer.memories.get(id) for id in sources):
                return []  # erased while the model was writing
            for proposal in filed:
                if wearer.proposals.get(proposal.skill.digest) is None:
                    wearer.proposals.put(proposal)
            wearer.cases.tried(failures, used_up=any(p.status == "pending" for p in filed))
            wearer.proposals.set_mark("round_at", time.time())
        return [proposal for proposal in filed if proposal.status == "refused"]

    async def _try_pending(self) -> list[Proposal]:
        pending = await asyncio.to_thread(self._wearer.proposals.by_digest, "pending")
        replay = Replay(self._wearer, self._answerer, self._settings.replays)
        return [
            await asyncio.to_thread(self._settle, await self._try(proposal, replay))
            for proposal in pending.values()
        ]

    async def _try(self, proposal: Proposal, replay: Replay) -> Proposal:
        pool = held_out(await asyncio.to_thread(self._wearer.cases.judged), proposal.sources)
        if not pool:
            lack = f"a replay needs {LEAST_QUESTIONS} other judged questions, some confirmed"
            if self._settings.approve_untested and not self._settings.needs_approval:
                return proposal.now("added", f"untested, as {lack}")
            return proposal.now("untested", lack)
        bank = await asyncio.to_thread(self._wearer.bank)
        trial = await replay.test(proposal.skill, bank, pool)
        reason = f"{trial} with {self._answerer.model.name}"
        passed: Status = "passed" if self._settings.needs_approval else "added"
        status: Status = "rejected" if trial.regressions else passed
        return proposal.now(status, reason, replayed=trial.replayed)

    def _settle(self, proposal: Proposal) -> Proposal:
        with self._wearer.database.write():
            if proposal.skill.digest not in self._wearer.proposals.by_digest("pending"):
                return proposal.now("rejected", "it was erased or decided during its replay")
            try:
                if proposal.status == "added":
                    add_to_bank(self._wearer, proposal, f"evolved {proposal.skill.name}")
                    return proposal
            except SaccadeError as error:
                proposal = proposal.now("refused", str(error))
            self._wearer.proposals.put(proposal)
        return proposal


def add_to_bank(wearer: Wearer, proposal: Proposal, reason: str) -> Bank:
    skill: Skill = proposal.skill
    with wearer.database.write():
        old = wearer.bank()
        if skill.name in old.skills:
            raise SaccadeError(f"the bank already has a skill named {skill.name}")
        bank = Bank([*old.skills.values(), skill], old.gate)
        wearer.set_bank(bank, f"{reason}; {proposal.reason}", proposal.sources + proposal.replayed)
        wearer.proposals.put(proposal.now("added", proposal.reason))
    return bank
