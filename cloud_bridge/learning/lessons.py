"""What is stored when an answer is given, when it is judged, and when a fact is told."""

from collections.abc import Callable, Sequence

from cloud_bridge.answering.answerer import Answer
from cloud_bridge.answering.evidence import Evidence
from cloud_bridge.answering.likeness import view_of
from cloud_bridge.answering.query import Query
from cloud_bridge.models.base import Picture
from cloud_bridge.models.embedding import Vector
from cloud_bridge.storage.cases import Case, Scorer, Verdict
from cloud_bridge.storage.memories import Memory
from cloud_bridge.storage.wearers import Wearer
from saccade.skills.bank import Bank


def as_case(query: Query, answer: Answer, bank: Bank, scorer: Scorer = "gist") -> Case:
    return Case(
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
    wearer: Wearer, case: Case, evidence: Sequence[Evidence], sent: Sequence[Sequence[Picture]]
) -> None:
    """`sent` has each call's pictures, in the order in which the model met them."""
    with wearer.database.write():
        wearer.shown.add(case.id, sent, wearer.cases.add(case, evidence))


class Lessons:
    """Every method blocks."""

    def __init__(self, wearer: Wearer, embed: Callable[[str], Vector]) -> None:
        self.wearer = wearer
        self.embed = embed

    def judge(self, case: Case, verdict: Verdict | None, truths: Sequence[str], at: float) -> None:
        """The verdict that was spoken last stands, in whatever order they arrive."""
        if at < case.judged_at:
            return
        with self.wearer.database.write():
            self.wearer.cases.judge(case, verdict, truths, at)
            self.wearer.memories.remove(case.id)
            if truths:
                pictures = self.wearer.cases.evidence(case.id)
                right = verdict == "right"
                self.wearer.memories.add(
                    Memory(
                        case.id, "confirmed" if right else "corrected", case.question, truths[0], at
                    ),
                    self.embed(case.question),
                    view_of(pictures[0].picture) if pictures else None,
                )

    def remember(self, id: str, fact: str, at: float) -> None:
        self.wearer.memories.add(Memory(id, "fact", "", fact, at), self.embed(fact))


def forget(wearer: Wearer, memory: Memory) -> None:
    """A forgotten answer is unjudged again, so that no skill is written from it either."""
    with wearer.database.write():
        wearer.memories.remove(memory.id)
        wearer.answers.close_conversation()  # the last turns may repeat it
        if case := wearer.cases.get(memory.id):
            wearer.cases.judge(case, None, [], case.judged_at)
    if case:  # its picture may be in what a run of view evolution left
        for path in (
            *wearer.evolution.glob("*/report.html"),
            *wearer.evolution.glob("*/journal.db*"),
        ):
            path.unlink(missing_ok=True)
