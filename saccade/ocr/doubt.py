"""The choice of which recognised words are sure enough to be said."""

from collections.abc import Sequence
from itertools import groupby
from statistics import fmean

from saccade.errors import one_line
from saccade.ocr.text import UNCLEAR

Characters = Sequence[tuple[str, float]]
"""What the recogniser saw in a strip: each character, with its probability."""

MIN_CONFIDENCE = 0.85
_MIN_LETTER, _MIN_DIGIT = 0.4, 0.6
_FULL_WIDTH_TO_ASCII = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}


def confidence(characters: Characters) -> float:
    """The mean probability of the letters and digits, or 0 if there are none."""
    return fmean([probability for each, probability in characters if each.isalnum()] or [0])


def sure_text(characters: Characters) -> str:
    """The text, with `UNCLEAR` for each doubtful word, or for all of it if it is doubtful."""
    if any(each.isalnum() for each, _ in characters) and confidence(characters) < MIN_CONFIDENCE:
        return UNCLEAR
    runs = groupby(characters, lambda character: character[0].isspace())
    words = [_sure_word([*run]) for is_space, run in runs if not is_space]
    return one_line(" ".join(words).translate(_FULL_WIDTH_TO_ASCII))


def _sure_word(word: Characters) -> str:
    """A listener can mend a wrong letter but not a wrong digit, so a digit must be surer."""
    for character, probability in word:
        if character.isalnum() and probability < (_MIN_DIGIT if character.isdigit() else _MIN_LETTER):
            return UNCLEAR
    return "".join(character for character, _ in word)
