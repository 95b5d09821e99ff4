"""The exact sentences and phrases of en/sentences.yaml, matched with hassil."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

import hassil
import yaml

from cloud_bridge.intents.words import Words

LANGUAGE_FOLDER = Path(__file__).with_name("en")
MAX_WORDS = 40  # matching takes time by a power of the length

Section = Literal["privacy", "whole", "switches", "requests", "moves", "topics"]


class SentenceMatch(NamedTuple):
    """A sentence that matched: its intent's kind and name, and the text of its wildcards."""

    kind: Any
    name: str
    slots: Mapping[str, str]


def read_yaml(name: str) -> Any:
    """One of the language's files. Every value is text, so that "yes" and "no" stay words."""
    return yaml.load((LANGUAGE_FOLDER / name).read_text(encoding="utf-8"), yaml.BaseLoader)


class Grammar:
    """A language's sentence templates, and the short phrases that are looked for by name."""

    def __init__(self) -> None:
        file = read_yaml("sentences.yaml")
        rules = {
            name: text.replace(" |", "|")
            for name, text in (file["rules"] | file["phrases"]).items()
        }
        self._sections = {
            section: hassil.Intents.from_dict(
                {
                    "language": file["language"],
                    "lists": file["lists"],
                    "expansion_rules": rules,
                    "intents": {k: {"data": [{"sentences": v}]} for k, v in file[section].items()},
                }
            )
            for section in get_args(Section)
        }
        parsed = self._sections["whole"].expansion_rules
        self._phrases = {
            name: {
                " ".join(text.split())
                for text in hassil.sample_expression(
                    parsed[name].expression, expansion_rules=parsed
                )
            }
            for name in file["phrases"]
        }
        self._longest = max(len(text.split()) for each in self._phrases.values() for text in each)

    def match(self, section: Section, words: Words) -> SentenceMatch | None:
        """The first sentence of a section that is just these words."""
        found = hassil.recognize(words[:MAX_WORDS].text, self._sections[section]) if words else None
        if found is None:
            return None
        kind, name = found.intent.name.split()[0].split(".")
        return SentenceMatch(kind, name, {k: v.text.strip() for k, v in found.entities.items()})

    def is_just(self, phrase: str, words: Words) -> bool:
        return words.text in self._phrases[phrase]

    def starts(self, phrase: str, words: Words) -> int:
        """The number of words in the longest form of the phrase that they start with, or 0."""
        lengths = range(min(self._longest, len(words)), 0, -1)
        return next((count for count in lengths if self.is_just(phrase, words[:count])), 0)

    def ends(self, phrase: str, words: Words) -> int:
        """The number of words in the longest form of the phrase that they end with, or 0."""
        lengths = range(min(self._longest, len(words)), 0, -1)
        return next((count for count in lengths if self.is_just(phrase, words[-count:])), 0)

    def find(self, phrase: str, words: Words) -> tuple[int, int]:
        """Where the phrase first starts and ends, or twice the end of the words."""
        counts = ((place, self.starts(phrase, words[place:])) for place in range(len(words)))
        return next(((at, at + count) for at, count in counts if count), (len(words), len(words)))

    def has(self, phrase: str, words: Words) -> bool:
        return any(self.starts(phrase, words[place:]) for place in range(len(words)))

    def without(self, phrase: str, words: Words) -> Words:
        """The words after any number of this phrase at their start."""
        while count := self.starts(phrase, words):
            words = words[count:]
        return words

    def without_last(self, phrase: str, words: Words) -> Words:
        """The words before any number of this phrase at their end."""
        while count := self.ends(phrase, words):
            words = words[:-count]
        return words

    def bare(self, words: Words) -> Words:
        """The words without the likes of "could you" before them and "please" after them."""
        return self.without_last("closing", self.without("opening", words))

    def forms(self, words: Words) -> list[Words]:
        """The words, and what is left as each opening and closing phrase is taken off."""
        starts = [words]
        while count := self.starts("opening", starts[-1]):
            starts.append(starts[-1][count:])
        starts = [each for each in starts if each][-3:]
        return [
            *dict.fromkeys(f for each in starts for f in (each, self.without_last("closing", each)))
        ]

    def clauses(self, words: Words) -> list[Words]:
        """The words cut at punctuation, and before the likes of "and"."""
        joined = (place for place in range(len(words)) if self.starts("joining", words[place:]))
        return words.split(sorted({*words.clause_starts(), *joined}))


@cache
def shared_grammar() -> Grammar:
    """The process's one grammar, since it takes a while to parse."""
    return Grammar()
