"""One arm's part in an evaluation: it answers a question, is scored, and learns from the score."""

import asyncio
from collections.abc import Sequence

from cloud_bridge.answering.answerer import Answerer, EmptyReply
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.query import Query
from cloud_bridge.learning.feedback import FeedbackRecorder, as_case
from cloud_bridge.learning.scorers import PASS, chosen_option, score
from cloud_bridge.models.base import VisionModel
from cloud_bridge.storage.cases import EvalCase
from cloud_bridge.storage.wearers import Wearer
from workbench.eval.formats import Item
from workbench.eval.plan import EvalPlan
from workbench.eval.results import QuestionResult
from workbench.experiment.arms import Arm
from workbench.experiment.learner import Learner


class EvalLearner(Learner):
    """A simulated wearer who asks a benchmark's questions, and gives feedback on every answer."""

    def __init__(
        self, arm: Arm, wearer: Wearer, shared: Answerer, writer: VisionModel, plan: EvalPlan
    ) -> None:
        super().__init__(arm, wearer)
        self._answerer = Answerer(shared.model, shared.ranker, arm.answer_settings(shared.settings))
        self._scorer = plan.scorer
        if arm.evolves:
            self._add_evolver(self._answerer, writer, plan.bridge.evolver)

    async def ask(self, item: Item, query: Query) -> QuestionResult:
        """Answer and score one question. Its references are read only once the answer is in."""
        await self._evolve_before(item.id)
        bank = await asyncio.to_thread(self.wearer.bank)
        memories = self.wearer.memories if self.arm.remembers else None
        result = QuestionResult(setting=str(self.arm), id=item.id, group=item.group, score=0)
        try:
            answer = await self._answerer.answer(query, bank, memories)
        except EmptyReply:
            result.no_choice, result.frames = True, sorted(float(e.id) for e in query.evidence)
            return result
        copied = {"skills", "memories", "input_tokens", "output_tokens", "dollars"}
        result = result.model_copy(update=answer.model_dump(include=copied))
        result.reply, result.frames = answer.text, sorted(map(float, answer.frames))
        result.no_choice = bool(item.options) and chosen_option(answer.text, item.options) is None
        case = as_case(query, answer, bank, self._scorer)
        result.score = score(case, answer.text, item.references)
        if self.arm.remembers:
            shown = answer.shown(query.evidence)
            await asyncio.to_thread(self._learn, item, case, shown, result.score >= PASS)
        return result

    def _learn(self, item: Item, case: EvalCase, shown: Sequence[Evidence], passed: bool) -> None:
        feedback = FeedbackRecorder(self.wearer, self._answerer.ranker.embed)
        with self.wearer.database.write():
            self.wearer.cases.add(case, shown)
            feedback.judge(case, "right" if passed else "wrong", item.references, case.asked_at + 1)
