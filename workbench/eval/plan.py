"""The plan of an evaluation, and the questions that it selects."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cloud_bridge.models.base import VisionModel
from cloud_bridge.storage.cases import Scorer
from saccade.errors import SaccadeError
from saccade.skills.skill import content_hash
from workbench.eval.formats import read_items, select
from workbench.eval.library import MediaLibrary
from workbench.experiment.arms import Experiment

# The evolver's settings that do not affect results, and so may change when a run is resumed.
_MAY_CHANGE: dict[str, Any] = {
    **dict.fromkeys(("daily_dollars", "daily_calls", "needs_approval"), True),
    "model": {"timeout_s", "parallel", "input_price", "output_price"},
}


@dataclass(frozen=True)
class EvalPlan(Experiment):
    """An experiment on one file of questions, of which `where` and `limit` may select some."""

    questions: Path
    media: Path
    scorer: Scorer = "exact"
    answers: Path | None = None
    where: Mapping[str, set[str]] = field(default_factory=dict)
    limit: int | None = None


class QuestionSet:
    """The questions of a plan, and the count of those that are left out.

    `ready` has those with an answer and their media, keyed by their place in the run.
    """

    def __init__(self, plan: EvalPlan) -> None:
        self.plan = plan
        listed = select(read_items(plan.questions, plan.answers), plan.where)
        if not listed:
            raise SaccadeError(f"no question in {plan.questions} meets every --where")
        self._with_answers = [item for item in listed if item.references]
        if not self._with_answers:
            raise SaccadeError(
                f"none of the {len(listed)} questions in {plan.questions} has an answer in the key"
            )
        self._no_answer = len(listed) - len(self._with_answers)
        self.library = MediaLibrary(plan.media, plan.questions)
        wanted = self._with_answers[: plan.limit]
        self.ready = {n: item for n, item in enumerate(wanted) if self.library.has(item.source)}
        self._missing = [item.id for n, item in enumerate(wanted) if n not in self.ready]
        self.unreadable: dict[str, str] = {}
        if not self.ready:
            source = wanted[0].source
            raise SaccadeError(
                f"the media of all {len(wanted)} questions is missing from {plan.media}; "
                f"the first needs {source.clip or source.images[0]}"
            )

    def conditions(self, model: VisionModel) -> dict[str, Any]:
        """Return all that a stored result depends on, besides its arm."""
        plan = self.plan
        return {
            "questions": content_hash([item.fingerprint() for item in self._with_answers]),
            "media": str(plan.media.resolve()),
            "models": [model.name, plan.bridge.model.base_url],
            "answer settings": plan.bridge.answers.model_dump(),
            "evolver settings": plan.bridge.evolver.model_dump(exclude=_MAY_CHANGE),
            "gate settings": plan.gate.model_dump(),
            "seed skills": plan.seeds.version,
            "scoring": plan.scorer,
        }

    def counts(self) -> dict[str, Any]:
        return {
            "total": len(self.ready) + len(self._missing),
            "no_answer": self._no_answer,
            "missing": len(self._missing),
            "missing_ids": self._missing,
            "unreadable": len(self.unreadable),
            "unreadable_causes": self.unreadable,
        }
