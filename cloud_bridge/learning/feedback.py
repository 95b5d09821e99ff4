"""What is stored when an answer is given, when it is judged, and when a fact is told."""

from collections.abc import Callable, Sequence

from cloud_bridge.core.answer import Answer
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.prompt import Picture
from cloud_bridge.core.query import Query
from cloud_bridge.core.similarity import Vector, image_descriptor
from cloud_bridge.storage.cases import EvalCase, Judgement, Scorer
from cloud_bridge.storage.memories import Memory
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
    """`sent` has each call's pictures, in the order in which the model met them."""
    with wearer.database.write():
        wearer.prompt_images.add(case.id, sent, wearer.cases.add(case, evidence))


class FeedbackRecorder:
    """Every method blocks."""

    def __init__(self, wearer: Wearer, embed: Callable[[str], Vector]) -> None:
        self.wearer = wearer
        self.embed = embed

    def judge(
        self, case: EvalCase, verdict: Judgement | None, references: Sequence[str], at: float
    ) -> None:
        """The verdict that was spoken last stands, in whatever order they arrive."""
        if at < case.judged_at:
            return
        with self.wearer.database.write():
            self.wearer.cases.judge(case, verdict, references, at)
            self.wearer.memories.remove(case.id)
            if references:
                pictures = self.wearer.cases.evidence(case.id)
                right = verdict == "right"
                self.wearer.memories.add(
                    Memory(
                        case.id,
                        "confirmed" if right else "corrected",
                        case.question,
                        references[0],
                        at,
                    ),
                    self.embed(case.question),
                    image_descriptor(pictures[0].picture) if pictures else None,
                )

    def remember(self, id: str, fact: str, at: float) -> None:
        self.wearer.memories.add(Memory(id, "fact", "", fact, at), self.embed(fact))
