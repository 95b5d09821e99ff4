"""Acting on a remark, and saying what was understood, since it may have been misheard."""

import math
import re

from cloud_bridge.core.turn_record import THAT_S, FeedbackResult, TurnRecord
from cloud_bridge.core.words import key_words
from cloud_bridge.intents.feedback import FeedbackIntent
from cloud_bridge.learning.feedback import FeedbackRecorder
from cloud_bridge.privacy.erasure import erase_memory
from cloud_bridge.storage.cases import EvalCase
from cloud_bridge.storage.memories import MAX_FACT_CHARS, Memory

_LONG_AGO_S = 120
_UNSURE = re.compile(r"\b(?:can't|cannot|don't know|not sure|unable|unclear|unknown|not possible)")


class FeedbackHandler:
    """One remark in its turn. `last` is the turn whose reply the wearer had heard before it."""

    def __init__(
        self, lessons: FeedbackRecorder, turn: TurnRecord, last: TurnRecord | None
    ) -> None:
        self._lessons = lessons
        self._wearer = lessons.wearer
        self._turn = turn
        self._last = last
        self._noted = last.feedback if last and not last.answer else None
        self._about = (self._noted.about if self._noted else last.id) if last else None

    def take(self, remark: FeedbackIntent) -> FeedbackResult | None:
        """None means that it was no remark after all."""
        if remark.kind == "remember":
            return self._remember(remark.text)
        if remark.kind == "forget":
            return self._forget(remark.text)
        case = self._wearer.cases.get(self._about) if self._about else None
        if remark.kind == "statement" and not (case and _awaits_the_answer(case)):
            return None
        if self._noted and self._noted.kind == "remember" and self._about:
            return self._on_a_fact(remark, self._about)
        if case is None:
            return FeedbackResult(kind="verdict", said="I don't know which answer you mean.")
        return FeedbackResult(kind="verdict", about=case.id, said=self._judge(remark, case))

    def _judge(self, remark: FeedbackIntent, case: EvalCase) -> str:
        at = self._turn.asked_at
        which = f'About "{case.question[:200]}": ' if at - case.asked_at > _LONG_AGO_S else ""
        if remark.kind == "right":
            if case.verdict == "wrong" and case.references and self._noted:
                return "Good."  # it is the correction that was heard right
            self._lessons.judge(case, "right", [case.answer], at)
            return f"{which}Good, I'll remember that."
        self._lessons.judge(case, "wrong", [remark.text] if remark.text else [], at)
        if remark.text:
            return f"{which}Thanks, I'll remember: {remark.text[:MAX_FACT_CHARS]}."
        return f"{which}Sorry." + " If you know the answer, tell me." * (not remark.question)

    def _on_a_fact(self, remark: FeedbackIntent, id: str) -> FeedbackResult:
        if remark.kind == "right":
            return FeedbackResult(kind="remember", about=id, said="Good.")
        if misheard := self._wearer.memories.get(id):
            erase_memory(self._wearer, misheard)
        return FeedbackResult(
            kind="forget", about=id, said='I have dropped it. Say "remember that" again.'
        )

    def _remember(self, fact: str) -> FeedbackResult:
        turn = self._turn
        if not 0 < len(fact) <= MAX_FACT_CHARS:
            return FeedbackResult(
                kind="remember", said='Say "remember that", and then one short fact.'
            )
        # A new turn goes up ahead of those that waited for the link, so "forget that" may be first.
        following = self._wearer.turns.following(turn, THAT_S)
        noted = following and following.feedback
        if noted and noted.kind == "forget" and noted.about is None:
            return FeedbackResult(
                kind="forget", about=turn.id, said="You told me to forget that, so I have."
            )
        self._lessons.remember(turn.id, fact, turn.asked_at)
        return FeedbackResult(
            kind="remember", about=turn.id, said=f"I'll remember that you said: {fact}."
        )

    def _forget(self, topic: str) -> FeedbackResult:
        memory = self._named(topic) if topic else self._just_told()
        if memory is None:
            said = 'I have nothing like that to forget. Say "forget that", and then the fact.'
            return FeedbackResult(kind="forget", said=said)
        erase_memory(self._wearer, memory)
        return FeedbackResult(
            kind="forget", about=memory.id, said=f"I've forgotten: {memory.text[:400]}."
        )

    def _just_told(self) -> Memory | None:
        at, memories = self._turn.asked_at, self._wearer.memories
        repeated = self._noted and self._noted.kind == "forget" and self._last
        recent = memories.last_told(
            self._last.asked_at if repeated and self._last else at - THAT_S, at
        )
        return recent or (memories.get(self._about) if self._noted and self._about else None)

    def _named(self, topic: str) -> Memory | None:
        """The nearest fact that has all of its words: a cashew allergy is not the peanut one."""
        stems = {word[:5] for word in key_words(topic)}
        for match in self._wearer.memories.facts(self._lessons.embed(topic), math.inf):
            if stems and stems <= {word[:5] for word in key_words(match.memory.text)}:
                return match.memory
        return None


def _awaits_the_answer(case: EvalCase) -> bool:
    unsure = case.verdict is None and _UNSURE.search(case.answer.lower().replace("\u2019", "'"))
    return bool(unsure or (case.verdict == "wrong" and not case.references))
