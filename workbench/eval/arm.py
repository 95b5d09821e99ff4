"""One setting of frames and learning. It is a wearer of its own, who judges every answer."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from cloud_bridge.answering.answerer import Answerer, EmptyReply
from cloud_bridge.core.answer import Answer
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.query import Query
from cloud_bridge.learning.feedback import FeedbackRecorder, as_case
from cloud_bridge.learning.scorers import PASS, chosen_option, score
from cloud_bridge.learning.skills.evolver import SkillEvolver
from cloud_bridge.models.base import VisionModel
from cloud_bridge.settings import AnswerSettings, BridgeSettings, EvolverSettings, StorageSettings
from cloud_bridge.storage.cases import Scorer
from cloud_bridge.storage.wearers import Wearer
from saccade.settings import override
from saccade.skills.bank import Bank
from workbench.eval.formats import Item
from workbench.eval.frames import Policy
from workbench.eval.results import Result

Learning = Literal["plain", "seeds", "memory", "cat", "guide"]

PACE_S = 60  # between questions, on the clock that memories go by


@dataclass(frozen=True)
class Setting:
    frames: Policy
    learning: Learning

    def __str__(self) -> str:
        return f"{self.frames} {self.learning}"

    @property
    def remembers(self) -> bool:
        return self.learning not in ("plain", "seeds")

    @property
    def evolves(self) -> bool:
        return self.learning in ("cat", "guide")

    def answers(self, settings: AnswerSettings) -> AnswerSettings:
        return override(settings, instruct_small_model=None if self.learning == "plain" else True)

    def bank(self, seeds: Bank) -> Bank:
        return Bank([]) if self.learning == "plain" else seeds

    def place(self, folder: Path) -> Path:
        return folder / f"{self.frames}-{self.learning}"

    def wearer(self, folder: Path, seeds: Bank, settings: StorageSettings) -> Wearer:
        wearer = Wearer(self.place(folder).with_suffix(".db"), settings)
        if wearer.bank_history.current() is None:
            wearer.set_bank(self.bank(seeds), "the seed skills")
        return wearer

    def evolving(self, settings: EvolverSettings) -> EvolverSettings:
        """A benchmark has no nights, and no owner to approve a skill."""
        unattended = {"nightly": False, "approve_untested": True, "needs_approval": False}
        return settings.model_copy(update={"mode": self.learning, **unattended})


def query_for(item: Item, place: int, evidence: Sequence[Evidence], scorer: Scorer) -> Query:
    brief = scorer != "gist"
    return Query(item.question, evidence, item.options, brief, place * PACE_S, item.id)


class Arm:
    def __init__(
        self,
        setting: Setting,
        folder: Path,
        seeds: Bank,
        shared: Answerer,
        writer: VisionModel,
        settings: BridgeSettings,
    ) -> None:
        self.setting = setting
        self._answerer = Answerer(shared.model, shared.ranker, setting.answers(shared.settings))
        self.wearer = setting.wearer(folder, seeds, settings.storage)
        self._evolver = None
        if setting.evolves:
            evolving = setting.evolving(settings.evolver)
            self._evolver = SkillEvolver(self.wearer, self._answerer, writer, evolving)

    async def ask(self, item: Item, query: Query, scorer: Scorer) -> Result:
        """The reference is first touched when the answer is in."""
        wearer, remembers = self.wearer, self.setting.remembers
        # A run that was killed may have learnt this question without recording its score.
        if self._evolver and not await asyncio.to_thread(wearer.cases.get, item.id):
            await self._evolver.step()
        bank = await asyncio.to_thread(wearer.bank)
        result = Result(setting=str(self.setting), id=item.id, group=item.group, score=0)
        try:
            answer = await self._answerer.answer(
                query, bank, wearer.memories if remembers else None
            )
        except EmptyReply:
            frames = [float(each.id) for each in query.evidence]
            return result.model_copy(update={"no_choice": True, "frames": sorted(frames)})
        result = result.model_copy(update=_facts(answer, item))
        case = as_case(query, answer, bank, scorer)
        result.score = score(case, answer.text, item.truths)

        def learn() -> None:
            with wearer.database.write():
                wearer.cases.add(case, answer.shown(query.evidence))
                verdict: Literal["right", "wrong"] = "right" if result.score >= PASS else "wrong"
                lessons = FeedbackRecorder(wearer, self._answerer.ranker.embed)
                lessons.judge(case, verdict, item.truths, query.asked_at + 1)

        if remembers:
            await asyncio.to_thread(learn)
        return result


def evolution(wearer: Wearer) -> dict[str, Any]:
    calls, dollars, unpriced = wearer.ledger("evolver").spent(days=30)
    statuses = Counter(each.status for each in wearer.proposals.by_digest().values())
    return {"calls": calls, "dollars": None if unpriced else dollars, "skills": dict(statuses)}


def _facts(answer: Answer, item: Item) -> dict[str, Any]:
    kept = {"skills", "memories", "input_tokens", "output_tokens", "dollars"}
    return answer.model_dump(include=kept) | {
        "reply": answer.text,
        "no_choice": bool(item.options) and chosen_option(answer.text, item.options) is None,
        "frames": sorted(map(float, answer.frames)),
    }
