"""The detection of a reply that has begun to loop, and the end of its stream."""

import re
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator

from cloud_bridge.core.prompt import Usage
from cloud_bridge.models.base import CutOff, ModelEvent, ToolCalls

LOOP_WORDS = 24
LOOP_REPEATS = 3
# A receipt may well list the same item and price several times over.
LOOP_REPEATS_WITH_FIGURES = 8
_LONGEST_PHRASE_WORDS = 60

# A run with no spaces is cut into words, and a list's own numbers would hide that its items repeat.
_WORD = re.compile(r"(?P<numbering>\n[ \t]{0,4}\d{1,3}[.)] )|[^\W\d_]{1,12}|\d{1,4}")
_LONGEST_WORD_CHARS = 12


class LoopDetector:
    """A watch on a reply, for a phrase that comes many times in a row.

    Once it has `looped`, `excess` is how many of the last characters passed on were repeats.
    """

    def __init__(self) -> None:
        self.looped, self.excess = False, 0
        self._words = deque[str](maxlen=_LONGEST_PHRASE_WORDS)
        # For each length of phrase: how many words have repeated it, and where the first began.
        self._runs: dict[int, tuple[int, int]] = {}
        self._unread, self._read_chars = "", 0

    def feed(self, piece: str) -> str:
        """The part of a piece that comes before the loop is certain."""
        if self.looped:
            return ""
        text, read = self._unread + piece, 0
        for word in _WORD.finditer(text):
            if word.end() >= len(text) - (1 if word[0].isdigit() else 0):
                break  # it may go on, or turn out to number a list
            read = word.end()
            start = self._read_chars + word.start()
            if not word["numbering"] and (first := self._add(word[0].casefold(), start)):
                passed = max(read, len(self._unread))
                self.looped, self.excess = True, self._read_chars + passed - first
                return text[len(self._unread) : passed]
        read = max(read, len(text) - _LONGEST_WORD_CHARS)
        self._unread, self._read_chars = text[read:], self._read_chars + read
        return piece

    def _add(self, word: str, start: int) -> int | None:
        """Take the next word. If that makes a loop, return where the repeats began."""
        runs = {}
        for length, earlier in enumerate(reversed(self._words), 1):
            if earlier == word:
                count, first = self._runs.get(length, (0, start))
                runs[length] = (count + 1, first)
        self._runs = runs
        self._words.append(word)
        for length, (count, first) in runs.items():
            if count + length >= LOOP_WORDS:
                has_figures = any(self._words[-1 - back].isdigit() for back in range(length))
                repeats = LOOP_REPEATS_WITH_FIGURES if has_figures else LOOP_REPEATS
                if count + length >= repeats * length:
                    return first
        return None


async def until_it_loops(
    events: AsyncIterator[ModelEvent], pictures: int
) -> AsyncIterator[ModelEvent]:
    """A model's stream, which is closed and reported as cut off once its text loops.

    A model gives its usage last, so only the number of `pictures` is known then.
    """
    detector = LoopDetector()
    try:
        async for event in events:
            yield event
            if isinstance(event, ToolCalls):
                detector = LoopDetector()
            elif isinstance(event, str):
                detector.feed(event)
            if detector.looped:
                break
    finally:
        if isinstance(events, AsyncGenerator):
            await events.aclose()
    if detector.looped:
        yield CutOff("repetition")
        yield Usage(pictures, None, None, None)
