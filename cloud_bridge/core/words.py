"""The key words of a short text, by which answers are compared, and its size in tokens."""

import math
import re

from saccade.wording import SMALL_NUMBERS

_WORD = re.compile(r"\d+(?:[.,:]\d+)*|[^\W\d_]+(?:'[a-z]+)?")
_EMPTY = re.compile(
    "an?|the|it|its|this|that|these|those|there|here|they|you|your|i|my|me|we|he|she|his|her|their"
    "|is|are|was|were|be|been|am|has|have|had|do|does|did|can|will|would|should|of|to|at|in|for"
    "|with|and|or|as|by|from|so|some|yes|no|not|says?|said|reads?|looks?|looking|like|see|seems?"
    "|appears?|shows?|picture|image|photo|answer|actually|what|which"
)


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold().replace("\u2019", "'"))


def key_words(text: str) -> list[str]:
    """The words that carry meaning: in order, in the singular, and with small numbers as digits."""
    stems = (word.partition("'")[0] for word in _words(text) if not word.endswith("n't"))
    return [
        str(SMALL_NUMBERS.index(word))
        if word in SMALL_NUMBERS
        else re.sub(r"(?<=\w\w[^s])s$", "", word)
        for word in stems
        if not _EMPTY.fullmatch(word)
    ]


def polarity(text: str) -> bool | None:
    """True if it begins with yes, and False if its first clause is a denial."""
    first = _words(re.split(r"[,.;]\s", text)[0])
    if first[:1] == ["yes"]:
        return True
    denies = any(word in ("no", "not", "cannot") or word.endswith("n't") for word in first)
    return False if denies else None


def estimate_tokens(text: str) -> int:
    """A text's tokens at four bytes each, which is near enough and needs no tokenizer."""
    return math.ceil(len(text.encode()) / 4)
