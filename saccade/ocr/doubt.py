"""The choice of which recognised words are sure enough to be said."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from statistics import fmean

from saccade.errors import one_line
from saccade.ocr.text import UNCLEAR, Cut, TextLine

Characters = Sequence[tuple[str, float]]
"""What the recogniser saw in a strip: each character, with its probability."""

_MIN_CONFIDENCE = 0.85
_MIN_LETTER, _MIN_DIGIT = 0.4, 0.6
_SURELY_TEXT = 0.97
_FULL_WIDTH_TO_ASCII = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}


def confidence(characters: Characters) -> float:
    """The mean probability of the letters and digits, or 0 if there are none."""
    return fmean([probability for each, probability in characters if each.isalnum()] or [0])


def legibility(characters: Characters) -> float:
    """About how many letters and digits were read for sure."""
    return sum(probability**4 for each, probability in characters if each.isalnum())


def sure_text(characters: Characters, cut: Collection[Cut] = ()) -> str:
    """The text, with `UNCLEAR` for each doubtful word, or for all of it if it is doubtful.

    A number at the picture's edge is doubtful however sharp it is: half of 24 is a clear 2.
    """
    letters = "".join(each for each, _ in characters if each.isalnum())
    # A stain, a dash or a logo reads as one doubtful letter, or as an ideograph or two.
    if 1 <= len(letters) <= 2 and not any(map(str.isascii, letters)):
        return ""
    if letters and confidence(characters) < _MIN_CONFIDENCE:
        return UNCLEAR if len(letters) > 1 or letters.isdigit() else ""
    runs = groupby(characters, lambda character: character[0].isspace())
    words = [_sure_word([*run]) for is_space, run in runs if not is_space]
    at_edge = {"start": [0], "end": [len(words) - 1], "all": range(len(words))}
    for place in {place for each in cut for place in at_edge[each] if words}:
        if any(map(str.isdigit, words[place])):
            words[place] = UNCLEAR
    return one_line(" ".join(words).translate(_FULL_WIDTH_TO_ASCII))


def _sure_word(word: Characters) -> str:
    """A listener can mend a wrong letter but not a wrong digit, so a digit must be surer."""
    for each, probability in word:
        if each.isalnum() and probability < (_MIN_DIGIT if each.isdigit() else _MIN_LETTER):
            return UNCLEAR
    return "".join(each for each, _ in word)


def row_text(cells: Iterable[Iterable[str]]) -> str | None:
    """Join the texts of a row's strips: empty if no word is sure, and None if there is no word."""
    joined = (" ".join(_one_unclear(" ".join(cell).split())) for cell in cells)
    text = "\t".join(filter(None, joined))
    if _sure_count(text):
        return text
    return "" if UNCLEAR in text else None


def _one_unclear(words: Iterable[str]) -> Iterator[str]:
    for word, run in groupby(words):
        yield from [word] if word == UNCLEAR else run


def _sure_count(text: str) -> int:
    return sum(map(str.isalnum, text.replace(UNCLEAR, "")))


def if_any_is_text(lines: Iterable[TextLine]) -> Iterator[TextLine]:
    """Hold the lines back until one is surely text, as any pattern reads as a letter or two."""
    rest, held = iter(lines), []
    for line in rest:
        held.append(line)
        if _sure_count(line.text) >= (2 if line.confidence >= _SURELY_TEXT else 4):
            yield from held
            yield from rest
