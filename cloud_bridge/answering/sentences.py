"""The splitter that cuts a model's stream into sentences, and the one for a benchmark's answer."""

import re
import sys
from collections.abc import Callable, Sequence

from cloud_bridge.answering.claims import ClaimFilter
from cloud_bridge.answering.low_vision import AssuranceFilter
from cloud_bridge.answering.reasoning import ReasoningFilter, ReasoningHabit
from cloud_bridge.answering.repetition import LoopDetector
from cloud_bridge.answering.sentence_ends import (
    MAX_SENTENCE_CHARS,
    first_end,
    is_finished,
    long_sentence_cut,
)
from cloud_bridge.answering.speech.words import MARKS, TEMPERATURE
from cloud_bridge.answering.tool_text import ToolTextFilter
from cloud_bridge.core.query import Query
from cloud_bridge.settings import AnswerSettings
from saccade.errors import one_line

BROKE_OFF = "The answer broke off there, so it is not complete."
BROKE_OFF_AT_ONCE = "The answer broke off before I could say any of it."
THOUGHT_ALOUD = "Ignore that, I was thinking aloud."

SentenceFilter = Callable[[str], list[str]]

# A dash before a temperature may be a minus sign, so it is not taken for a bullet.
_MARKUP = re.compile(rf"^\s*(?:#+|[*\u2022]|-(?!\s+[*_`]*{TEMPERATURE}))\s+|\*\*|`")
_NUMBERING = re.compile(r"^\d{1,3}[.)] ")


class SentenceSplitter:
    """A buffer that takes pieces of a reply and gives whole sentences, without markup or reasoning.

    Each goes through the `filters` in order. Once `max_words` have been given out, the rest is
    dropped, and `finish` says so. If it `stops_loops`, the same goes for a reply that loops, and a
    repeated sentence waits for a new one or a proper end, which show that it was part of a list.
    """

    def __init__(
        self,
        max_words: int,
        filters: Sequence[SentenceFilter] = (),
        habit: ReasoningHabit | None = None,
        stops_loops: bool = False,
    ) -> None:
        self._max_words, self._filters, self._stops_loops = max_words, filters, stops_loops
        self._habit = habit or ReasoningHabit()
        self._words_left = max_words
        self._given: list[str] = []
        self._received = self._over_limit = False
        self._pending = ""
        self._start_reply()

    def feed(self, piece: str) -> list[str]:
        self._received = self._received or bool(piece.strip())
        text, was_reasoning = self._reasoning.feed(piece)
        correction = self._drop_reasoning() if was_reasoning else []
        self._add(self._tool_text.feed(text))
        return [*correction, *self._whole_sentences(self._reasoning.holds)]

    def retract(self) -> None:
        """Drop the unfinished sentence. The reply starts again, so its repeats are dropped too."""
        self._start_reply()

    def finish(self, broke_off: bool = False) -> list[str]:
        """The last sentences. If the reply `broke_off`, a notice replaces the unfinished one.

        A blank reply gives nothing, and the caller reports it as empty.
        """
        self._add(self._tool_text.feed(self._reasoning.finish()) + self._tool_text.finish())
        broke_off = broke_off or self._loop.looped
        if broke_off and self._reasoning.holds(self._pending[:MAX_SENTENCE_CHARS]):
            self._pending = ""  # the closing tag may have been in the part that was lost
        sentences = self._whole_sentences(holds=lambda _: False)
        if self._loop.looped:
            # Only whole clauses are kept, since "take 1" may have been going to be "take 1.5".
            once = self._pending[: max(0, len(self._pending) - self._loop.excess)]
            sentences += self._take(once.rfind(", ") + 1, goes_on=True)
        elif not broke_off or is_finished(self._pending):
            sentences += self._take(len(self._pending))
        if not broke_off:
            sentences += self._release()
        if self._over_limit or (broke_off and self._received):
            sentences.append(BROKE_OFF if self._given else BROKE_OFF_AT_ONCE)
        return sentences

    def _add(self, text: str) -> None:
        self._pending += self._loop.feed(text) if self._stops_loops else text

    def _start_reply(self) -> None:
        self._reasoning, self._tool_text = ReasoningFilter(self._habit), ToolTextFilter()
        self._pending, self._not_again = "", set(self._given)
        self._given_before = len(self._given)
        self._watch_for_loops()

    def _watch_for_loops(self) -> None:
        self._loop, self._seen, self._held = LoopDetector(), set[str](), list[str]()

    def _drop_reasoning(self) -> list[str]:
        """Start the answer afresh, and take back any reasoning that has been given out."""
        self._pending, self._tool_text = "", ToolTextFilter()
        self._words_left, self._over_limit = self._max_words, False
        self._watch_for_loops()
        return [THOUGHT_ALOUD] if len(self._given) > self._given_before else []

    def _whole_sentences(self, holds: Callable[[str], bool]) -> list[str]:
        sentences = []
        while (end := _next_cut(self._pending)) and not holds(self._pending[:end]):
            sentences += self._take(end, goes_on=not first_end(self._pending))
        return sentences

    def _take(self, end: int, goes_on: bool = False) -> list[str]:
        sentence, self._pending = _without_markup(self._pending[:end]), self._pending[end:]
        if not sentence:
            return []
        if goes_on:
            sentence = sentence.rstrip(",;:") + "\u2026"
        if sentence in self._not_again:
            return []
        self._held.append(sentence)
        wording = _NUMBERING.sub("", sentence).casefold()
        if self._stops_loops and wording in self._seen:
            return []
        self._seen.add(wording)
        return self._release()

    def _release(self) -> list[str]:
        held, self._held = self._held, []
        return [each for sentence in held for each in self._give(sentence)]

    def _give(self, sentence: str) -> list[str]:
        if self._words_left <= 0:
            self._over_limit = True
            return []
        self._words_left -= len(sentence.split())
        sentences = [sentence]
        for rewrite in self._filters:
            sentences = [new for each in sentences for new in rewrite(each)]
        sentences = [each for each in sentences if each not in self._not_again]
        self._given += sentences
        return sentences


class WrittenSplitter(SentenceSplitter):
    """The splitter for an answer that is scored and not spoken. It drops and adds no words."""

    def __init__(self) -> None:
        super().__init__(max_words=sys.maxsize)

    def feed(self, piece: str) -> list[str]:
        self._pending += piece
        sentences = []
        while end := _next_cut(self._pending):
            sentences += self._take(end)
        return sentences

    def finish(self, broke_off: bool = False) -> list[str]:
        return self.feed("\n")


def splitter_for(
    query: Query, settings: AnswerSettings, habit: ReasoningHabit | None = None, acted: bool = False
) -> SentenceSplitter:
    """The splitter and output filters for the answer to a query.

    `habit` is the model's. With `acted`, the caller reports what was done.
    """
    if not query.spoken:
        return WrittenSplitter()
    filters: list[SentenceFilter] = [ClaimFilter(query.question, acted)]
    if query.low_vision:
        filters.append(AssuranceFilter(query.question))
    return SentenceSplitter(settings.max_words, filters, habit, stops_loops=True)


def _next_cut(text: str) -> int:
    if (end := first_end(text)) or len(text) <= MAX_SENTENCE_CHARS:
        return end
    return long_sentence_cut(text)


def _without_markup(text: str) -> str:
    """A sentence on one line, or nothing if it has no letter, digit or mark of yes or no."""
    sentence = one_line(_MARKUP.sub("", text))
    return sentence if any(each.isalnum() or each in MARKS for each in sentence) else ""
