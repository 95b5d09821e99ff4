"""The splitter that cuts a model's stream into sentences to speak."""

import re
from collections.abc import Callable

from cloud_bridge.answering.low_vision import AssuranceFilter
from cloud_bridge.core.query import Query
from cloud_bridge.settings import AnswerSettings
from saccade.errors import one_line

MAX_SENTENCE_CHARS = 400
_WRITTEN_WORDS = 2000

_END = re.compile(r"""[.!?\u2026]+["'\u201d\u2019)*]*[ \t]+(?=\S)|[\u3002\uff01\uff1f\n]""")
_NOT_AN_END = re.compile(
    r"(?:\b(?:Mr|Mrs|Ms|Dr|Prof|St|vs|approx|e\.g|i\.e|[A-Z])|^\s*\d{1,2})\.[ \t]+$"
    r"|\b(?:No|Exp|EXP|Jan|Feb|Mar|Apr|Aug|Sept?|Oct|Nov|Dec)\.[ \t]+(?=\d)\d$"
)
_MARKUP = re.compile(r"^\s*(?:#+|[-*\u2022])\s+|\*\*|`")


class SentenceSplitter:
    """A buffer that takes pieces of text and gives whole sentences, without markup.

    Each goes through `rewrite`. Once `max_words` have been given out, the rest is dropped.
    """

    def __init__(self, max_words: int, rewrite: Callable[[str], list[str]] | None = None) -> None:
        self._words_left, self._rewrite = max_words, rewrite
        self._given: list[str] = []
        self._not_again: set[str] = set()
        self._pending = ""

    def feed(self, piece: str) -> list[str]:
        self._pending += piece
        sentences = []
        while self._words_left > 0 and (end := self._first_end()):
            sentences += self._take(end)
        return sentences

    def retract(self) -> None:
        """Drop the unfinished sentence. The reply starts again, so its repeats are dropped too."""
        self._pending, self._not_again = "", set(self._given)

    def finish(self, broke_off: bool = False) -> list[str]:
        return self._take(len(self._pending)) if self._words_left > 0 else []

    def _first_end(self) -> int:
        text = self._pending[: MAX_SENTENCE_CHARS + 1]
        for match in _END.finditer(text):
            before, following = text[: match.end()], text[match.end() : match.end() + 1]
            if not match[0].endswith((" ", "\t")):
                return match.end()
            abbreviated = _NOT_AN_END.search(before) or _NOT_AN_END.search(before + following)
            if not abbreviated and not following.islower():
                return match.end()
        if len(text) > MAX_SENTENCE_CHARS:
            return text.rfind(" ") + 1 or MAX_SENTENCE_CHARS
        return 0

    def _take(self, end: int) -> list[str]:
        sentence = one_line(_MARKUP.sub("", self._pending[:end]))
        self._pending = self._pending[end:]
        if not any(character.isalnum() for character in sentence):
            return []
        self._words_left -= len(sentence.split())
        rewritten = self._rewrite(sentence) if self._rewrite else [sentence]
        self._given += (new := [each for each in rewritten if each not in self._not_again])
        return new


def splitter_for(query: Query, settings: AnswerSettings, acted: bool = False) -> SentenceSplitter:
    """The splitter and output filter for the answer to a query."""
    assurances = AssuranceFilter(query.question) if query.low_vision else None
    return SentenceSplitter(settings.max_words if query.spoken else _WRITTEN_WORDS, assurances)
