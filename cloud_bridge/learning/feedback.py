"""The storing of an answer as a case, of a verdict on it, and of a fact."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cloud_bridge.core.answer import Answer
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.prompt import Picture
from cloud_bridge.core.query import Query
from cloud_bridge.core.similarity import Vector, image_descriptor
from cloud_bridge.storage.cases import EvalCase, Judgement, Scorer
from cloud_bridge.storage.memories import Memory, MemoryKind
from cloud_bridge.storage.wearers import Wearer
from saccade.skills.bank import Bank


def as_case(query: Query, answer: Answer, bank: Bank, scorer: Scorer = "gist") -> EvalCase:
    return EvalCase(
        id=query.id,
        question=query.question,
        options=[*query.options],
        scorer=scorer,
        asked_at=query.asked_at,
        answer=answer.text,
        model=answer.model,
        skills=[bank.skills[name].digest for name in answer.skills],
    )


def keep_case(
    wearer: Wearer, case: EvalCase, evidence: Sequence[Evidence], sent: Sequence[Sequence[Picture]]
) -> None:
    """Store a case. `sent` has each call's pictures, in the order in which the model met them."""
    with wearer.database.write():
        wearer.prompt_images.add(case.id, sent, wearer.cases.add(case, evidence))


@dataclass(frozen=True)
class FeedbackRecorder:
    """The writer of a wearer's verdicts and facts into their cases and memories. It blocks."""

    wearer: Wearer
    embed: Callable[[str], Vector]

    def judge(self, case: EvalCase, verdict: Judgement, right: Sequence[str], at: float) -> None:
        """Store a verdict, and remember the `right` answer if there is one.

        The verdict that was spoken last stands, in whatever order they arrive.
        """
        if at < case.judged_at:
            return
        with self.wearer.database.write():
            self.wearer.cases.judge(case, verdict, [*right], at)
            self.wearer.memories.remove(case.id)
            if right:
                pictures = self.wearer.cases.evidence(case.id)
                kind: MemoryKind = "confirmed" if verdict == "right" else "corrected"
                memory = Memory(case.id, kind, case.question, right[0], at)
                descriptor = image_descriptor(pictures[0].picture) if pictures else None
                self.wearer.memories.add(memory, self.embed(case.question), descriptor)

    def remember(self, id: str, fact: str, at: float) -> None:
        self.wearer.memories.add(Memory(id, "fact", "", fact, at), self.embed(fact))
