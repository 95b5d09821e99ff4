"""A transcript as a sequence of words, which remembers how each was written."""

import itertools
import re
from dataclasses import dataclass
from typing import NamedTuple

_HESITATIONS = ("um", "umm", "uh", "uhm", "er", "erm")
_PAUSE = re.compile(r"[,;:!?\u2026\u2013\u2014]|\s-\s|\.(?!$)")  # "Amara.org" has none
_SAID_TWICE = re.compile(r"\d+|ten|eleven|twelve|twenty")  # as in "at ten ten"
_SECOND_PERSON = {
    **{"i am": "you are", "i was": "you were", "i'm": "you're", "i've": "you've", "i'll": "you'll"},
    **{"i": "you", "me": "you", "my": "your", "mine": "yours", "myself": "yourself", "our": "your"},
}
_FIRST_PERSON = re.compile(rf"(?<!\S)(?:{'|'.join(_SECOND_PERSON)})(?!\S)", re.I | re.A)


def in_second_person(text: str) -> str:
    """The wearer's words as the glasses say them back: "my keys" are "your keys"."""
    return _FIRST_PERSON.sub(lambda found: _SECOND_PERSON[found[0].casefold()], text)


class _Word(NamedTuple):
    """One word in lower case, as it was `written`, and the spaces and punctuation `after` it."""

    text: str
    written: str
    after: str


@dataclass(frozen=True)
class Words:
    """Some words of a transcript. Templates match their `text`, and slots are cut from `said`."""

    _words: tuple[_Word, ...]

    @classmethod
    def of(cls, transcript: str) -> "Words":
        transcript = transcript.replace("\u2019", "'")
        found = [*re.finditer(r"[$\u00a3\u20ac#]?(\d+(?:[.,:/]\d+)+|\w+(?:'\w+)*)", transcript)]
        ends = [each.start() for each in found[1:]] + [len(transcript)]
        pairs = zip(found, ends, strict=False)
        return cls(tuple(_Word(m[1].lower(), m[0], transcript[m.end() : end]) for m, end in pairs))

    def __len__(self) -> int:
        return len(self._words)

    def __getitem__(self, part: slice) -> "Words":
        return Words(self._words[part])

    @property
    def text(self) -> str:
        """In lower case, without punctuation."""
        return " ".join(word.text for word in self._words)

    @property
    def spaced(self) -> str:
        """As they were written, without punctuation."""
        return " ".join(word.written for word in self._words)

    @property
    def written(self) -> str:
        return "".join(word.written + word.after for word in self._words).strip()

    @property
    def said(self) -> str:
        """As they were written, without the punctuation at the end."""
        return self.written.rstrip(' ,.;:!?"\u201d\u2026-')

    @property
    def has_question_mark(self) -> bool:
        return any("?" in word.after for word in self._words)

    def pauses_after(self, count: int) -> bool:
        """Whether the first so many words are followed by punctuation, or by nothing."""
        return count >= len(self) or bool(_PAUSE.search(self._words[count - 1].after))

    def clause_starts(self) -> list[int]:
        return [0, *(place for place in range(1, len(self)) if self.pauses_after(place))]

    def split(self, starts: list[int]) -> list["Words"]:
        return [self[start:end] for start, end in itertools.pairwise([*starts, len(self)])]

    def unstuttered(self) -> "Words":
        """Without "um", and without words that repeat the one before, as in "stop stop it"."""
        spoken: list[_Word] = []
        for word in self._words:
            if word.text not in _HESITATIONS:
                spoken.append(word)
            elif spoken and spoken[-1].after.strip() == ",":  # those commas part no clauses
                spoken[-1] = spoken[-1]._replace(after=" ")
        return Words(
            tuple(
                word
                for word, following in itertools.zip_longest(spoken, spoken[1:])
                if not (following and following.text == word.text)
                or (_SAID_TWICE.fullmatch(word.text) and not _PAUSE.search(word.after))
            )
        )
