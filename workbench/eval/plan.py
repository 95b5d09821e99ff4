"""What a run is to do, and the count of what it could not."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cloud_bridge.models.base import VisionModel
from cloud_bridge.seeds import seed_bank
from cloud_bridge.settings import BridgeSettings
from cloud_bridge.storage.cases import Scorer
from saccade.errors import SaccadeError
from saccade.gate import GateSettings
from saccade.skills.bank import Bank
from saccade.skills.skill import content_hash
from workbench.eval.arm import Setting
from workbench.eval.formats import Item, read_items, select
from workbench.eval.library import Library
from workbench.eval.scenes import Scenes


@dataclass(frozen=True)
class Plan:
    questions: Path
    media: Path
    settings: Sequence[Setting]
    bridge: BridgeSettings
    gate: GateSettings = field(default_factory=GateSettings)
    seeds: Bank = field(default_factory=seed_bank)
    scorer: Scorer = "exact"
    answers: Path | None = None
    where: Mapping[str, set[str]] = field(default_factory=dict)
    limit: int | None = None


class Questions:
    """Those of a plan that have an answer and their media, each with its place in the file."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        listed = select(read_items(plan.questions, plan.answers), plan.where)
        if not listed:
            raise SaccadeError(f"no question in {plan.questions} meets every --where")
        self._keyed = [item for item in listed if item.truths]
        if not self._keyed:
            raise SaccadeError(
                f"none of the {len(listed)} questions in {plan.questions} has an answer in the key"
            )
        self._no_answer = len(listed) - len(self._keyed)
        self._library = Library(plan.media, plan.questions)
        wanted = self._keyed[: plan.limit]
        self.ready = {n: item for n, item in enumerate(wanted) if self._library.has(item.source)}
        self._missing = [item.id for n, item in enumerate(wanted) if n not in self.ready]
        self.unreadable: dict[str, str] = {}
        if not self.ready:
            source = wanted[0].source
            raise SaccadeError(
                f"the media of all {len(wanted)} questions is missing from {plan.media}; "
                f"the first needs {source.clip or source.images[0]}"
            )

    def __iter__(self) -> Iterator[tuple[int, Item]]:
        return iter(self.ready.items())

    def scenes(self, model: VisionModel) -> Scenes:
        policies = [*dict.fromkeys(setting.frames for setting in self._plan.settings)]
        return Scenes(self._library, policies, self._plan.gate, model, self._plan.bridge.answers)

    def conditions(self, model: VisionModel) -> dict[str, Any]:
        """All that a stored result depends on, besides its setting."""
        plan = self._plan
        free: dict[str, Any] = dict.fromkeys(
            ("daily_dollars", "daily_calls", "needs_approval"), True
        )
        free["model"] = {"timeout_s", "parallel"}
        return {
            "questions": content_hash([repr(item) for item in self._keyed]),
            "media": str(plan.media.resolve()),
            "models": [model.name, plan.bridge.model.base_url],
            "answer settings": plan.bridge.answers.model_dump(),
            "evolver settings": plan.bridge.evolver.model_dump(exclude=free),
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
