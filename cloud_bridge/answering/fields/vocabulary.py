"""The words that label things in print, from en.yaml, and the form in which words are compared."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

import yaml

_FILE = yaml.safe_load(Path(__file__).with_name("en.yaml").read_text(encoding="utf-8"))


def folded(text: str) -> str:
    """In lower case and without accents."""
    parts = unicodedata.normalize("NFKD", text.casefold().replace("\u0142", "l"))
    return "".join(each for each in parts if not unicodedata.combining(each))


def _listed(words: str) -> list[str]:
    return folded(words).split(", ")


def _table(name: str) -> dict[str, list[str]]:
    return {key: _listed(words) for keys, words in _FILE[name].items() for key in _listed(keys)}


def any_word(words: Iterable[str]) -> re.Pattern[str]:
    """A pattern for any of some words, in the singular or plural."""
    choices = "|".join(map(re.escape, words))
    return re.compile(rf"(?<![^\W\d])(?:{choices})(?:e?s)?(?![^\W\d])", re.IGNORECASE)


KINDS = _table("kinds")
WITH_TOTAL = _listed(_FILE["with_total"])
ALLERGENS = _table("allergens")
ALSO_PRINTED = _table("also_printed")
