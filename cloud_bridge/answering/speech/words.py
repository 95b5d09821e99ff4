"""The tables of en.yaml, and the helpers that the rules of the spoken form share."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import yaml
from unicode_rbnf import FormatPurpose, RbnfEngine

Match = re.Match[str]
Rule = tuple[re.Pattern[str], Callable[[Match], str | None]]
"""A pattern, and what to say for it. None leaves the text to the later rules."""

DASH = r"[-\u2010-\u2013]"
TEMPERATURE = (
    rf"[\d.,]{{1,6}}(?: ?(?:{DASH}|to) ?[-+\u2013\u2212]?[\d.,]{{1,6}})? ?"
    r"(?:[\u00b0\u00ba\u02da\u2103\u2109]|(?:[CF]|(?i:deg|degrees?|celsius|fahrenheit))\b)"
)

_FILE = yaml.load(Path(__file__).with_name("en.yaml").read_text(encoding="utf-8"), yaml.BaseLoader)
_NUMBERS = RbnfEngine.for_language("en")
_WORD_BEFORE = re.compile(r"([a-z]+)\W{0,3}(?:(?:number|no|is|was|are)\W{1,3}){0,2}\Z")
_LOOK_BACK_CHARS = 40


def _table(name: str) -> dict[str, Any]:
    return {key: value for keys, value in _FILE[name].items() for key in keys.split(", ")}


UNITS, EXACT_UNITS = _table("units"), _table("exact_units")
CURRENCIES, SCALES, MARKS = _table("currencies"), _table("scales"), _table("marks")
SYMBOLS = _table("symbols") | MARKS
SIGNED: list[str] = _FILE["signed"].split(", ")
ABBREVIATIONS = _table("abbreviations")
BEFORE_A_NUMBER = _table("abbreviations_before_a_number")
ADDRESS_SYMBOLS: dict[str, str] = _FILE["address_symbols"]
NOUNS: list[str] = _FILE["nouns"].split(", ")
MONTHS: list[str] = _FILE["months"].split(", ")
WEEKDAYS: list[str] = _FILE["weekdays"].split(", ")
FUNCTION_WORDS: list[str] = _FILE["function_words"].split(", ")
_CUES: dict[str, list[str]] = {kind: words.split(", ") for kind, words in _FILE["cues"].items()}


def any_of(spellings: Iterable[str]) -> str:
    """A pattern for any of the spellings, which tries the longest first."""
    return f"(?:{'|'.join(map(re.escape, sorted(spellings, key=len, reverse=True)))})"


def before(match: Match) -> str:
    """The few words before a match."""
    return match.string[max(0, match.start() - _LOOK_BACK_CHARS) : match.start()]


def cued(match: Match, *kinds: str) -> bool:
    """Whether the word before a match marks it as one of the `kinds` among en.yaml's cues."""
    word = _WORD_BEFORE.search(before(match).lower())
    return word is not None and any(word[1] in _CUES[kind] for kind in kinds)


def cardinal(number: int) -> str:
    return _NUMBERS.format_number(number).text


def ordinal(number: int) -> str:
    return _NUMBERS.format_number(number, FormatPurpose.ORDINAL).text
