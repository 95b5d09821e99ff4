"""One setting's skills and memory. It is a wearer of its own, through all of the scenarios."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.answering.context import RetrievedContext, retrieve_context
from cloud_bridge.answering.policy import AnswerPolicy
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.query import Query
from cloud_bridge.learning.feedback import FeedbackRecorder
from cloud_bridge.learning.skills.evolver import SkillEvolver
from cloud_bridge.models.base import VisionModel
from cloud_bridge.retrieval.skills import SkillRanker
from cloud_bridge.settings import BridgeSettings
from cloud_bridge.storage.cases import EvalCase
from saccade.skills.bank import Bank
from workbench.arena.formats import ChoiceRound, Round
from workbench.arena.results import Result
from workbench.eval.arm import PACE_S, Setting

FAILURES, PRUNE_EVERY = 5, 15  # as in the authors' arena
_QUESTION_CHARS, _REPLY_CHARS = 2000, 400


class Learner:
    def __init__(
        self,
        setting: Setting,
        folder: Path,
        seeds: Bank,
        ranker: SkillRanker,
        writer: VisionModel | None,
        settings: BridgeSettings,
    ) -> None:
        self.setting = setting
        self.folder = setting.place(folder)
        self.wearer = setting.wearer(folder, seeds, settings.storage)
        self._ranker, self._answers, self._writer = ranker, settings.answers, writer
        self._evolver = None
        if setting.evolves and writer:
            own = {"failures": FAILURES, "prune_every": PRUNE_EVERY}
            rules = {
                key: value
                for key, value in own.items()
                if key not in settings.evolver.model_fields_set
            }
            evolving = setting.evolving(settings.evolver).model_copy(update=rules)
            answerer = Answerer(writer, ranker, settings.answers)
            self._evolver = SkillEvolver(self.wearer, answerer, writer, evolving)

    async def retrieve(self, id: str, question: str) -> RetrievedContext:
        # A run that was killed may have learnt this round without recording its score.
        if self._evolver and not await asyncio.to_thread(self.wearer.cases.get, id):
            await self._evolver.step()
        now = PACE_S * (await asyncio.to_thread(self.wearer.cases.asked) + 1)
        query = Query(question[:_QUESTION_CHARS], [], asked_at=now, id=id)
        bank, policy = await asyncio.to_thread(self.wearer.bank), AnswerPolicy(self._answers)
        memories = self.wearer.memories
        return await asyncio.to_thread(
            retrieve_context, query, bank, memories, self._ranker, policy
        )

    def learn(self, id: str, round: Round, result: Result, shown: Sequence[Evidence]) -> None:
        """Only the evolver is told what was right. The agent recalls just its own passes."""
        if not self.setting.remembers:
            return
        wearer = self.wearer
        with wearer.database.write():
            at, bank = PACE_S * (wearer.cases.asked() + 1), wearer.bank()
            case = EvalCase(
                id=id,
                question=round.question[:_QUESTION_CHARS],
                asked_at=at,
                answer=(result.error or result.reply)[-_REPLY_CHARS:],
                model=self._writer.name if self._writer else "",  # which the evolver prunes for
                skills=[bank.skills[name].digest for name in result.skills],
                replays=False,
            )
            wearer.cases.add(case, shown)
            wearer.memories.remove(id)
            if result.passed:
                FeedbackRecorder(wearer, self._ranker.embed).judge(case, "right", [case.answer], at)
            else:
                wearer.cases.judge(case, "wrong", _truths(round), at)


def _truths(round: Round) -> list[str]:
    right = (
        [round.eval.options[each] for each in round.eval.answer]
        if isinstance(round, ChoiceRound)
        else []
    )
    return [text[:_QUESTION_CHARS] for text in (*right, round.feedback.incorrect) if text]
