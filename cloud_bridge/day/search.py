"""Finding the keyframes that a question about the past is about: by content, and by time."""

import re
import threading
from dataclasses import dataclass
from datetime import tzinfo

import numpy as np

from cloud_bridge.answering.likeness import distances
from cloud_bridge.answering.words import key_words
from cloud_bridge.day.describers import Describer
from cloud_bridge.day.when import Stretch, named_time, plain
from cloud_bridge.storage.index import Index
from cloud_bridge.storage.timeline import Sighting
from cloud_bridge.storage.wearers import Wearer

MAX_HELD_BYTES = 300_000_000
_CANDIDATES = 48
_MAX_WORDS = 12
_WORDS_WORTH = 2.0  # all of a topic's words, in standard deviations of the cosines
_AS_GOOD = 0.5  # within this of the best, a sighting is taken to be of the same thing
_SAME_LOOK = 0.02

_PAST = re.compile(
    r"\b(?:did|didn't|was|were|had|earlier|ago|seen|saw|i left|been|have i|happened|yesterday"
    r"|where(?:'s| is| are) (?:my|our)|find my|i (?:saw|put|did|went|bought))\b"
)
_PRESENT = re.compile(r"\b(?:this|these|have i got|was wondering)\b")
_WHERE = re.compile(r"\bwhere(?:'s| is| are) the\b")
_ONLY_ASKS = re.compile(
    r"where|when|who|how|why|leave|left|put|seen|saw|last|earlier|ago|before|happen\w*|doing|just"
    r"|any|anything|thing|go|went|on|off|up|out|about|remember|know|tell|please|time|much|many"
    r"|for|tonight"
)


@dataclass(frozen=True)
class Sought:
    """`words` is what is asked about, and may be nothing: "what did I do yesterday?"."""

    words: list[str]
    stretch: Stretch | None
    surely_past: bool = True


def topic_of(text: str) -> list[str]:
    words = re.findall(r"[\w']+", text)
    return [word for word in words if key_words(word) and not _ONLY_ASKS.fullmatch(word)][
        :_MAX_WORDS
    ]


def sought_by(question: str, now: float, zone: tzinfo | None) -> Sought | None:
    """None means that the question is about the present, or about what has only just happened."""
    stretch, rest = named_time(question, now, zone)
    spoken = re.findall(r"[\w']+", rest)
    words = topic_of(rest)
    past = _PAST.search(plain(question))
    if stretch and (past or "from" in spoken):
        return Sought(words, stretch)
    if not past or _PRESENT.search(rest):
        may_be = words and (past or _WHERE.search(rest))
        return Sought(words, None, surely_past=False) if may_be else None
    if "just" in spoken:
        return Sought(words, Stretch(now - 120, now)) if words else None
    return Sought(words, None) if words else None


class Search:
    """Every method blocks."""

    def __init__(self, describer: Describer | None) -> None:
        self._describer = describer
        self._held: dict[Index, None] = {}  # the one used longest ago first
        self._lock = threading.Lock()

    def find(self, wearer: Wearer, sought: Sought, now: float, count: int) -> list[Sighting]:
        """The latest of the best matches first, and then other looks by how well they match."""
        stretch = sought.stretch or Stretch(0, now)
        scores = self._scores(wearer.index, sought.words, stretch)
        ids = wearer.index.ids([*scores])
        score = {ids[seq]: each for seq, each in scores.items() if seq in ids}
        ranked = sorted(wearer.timeline.sightings([*score]), key=lambda each: -score[each.id])
        if not (ranked and count):
            return []
        near = [each for each in ranked if score[each.id] >= score[ranked[0].id] - _AS_GOOD]
        chosen = [max(near, key=lambda each: each.at.utc)]
        for each in ranked:
            if len(chosen) == count:
                break
            if distances([each.view], [c.view for c in chosen]).min() > _SAME_LOOK:
                chosen.append(each)
        return chosen

    def _scores(self, index: Index, words: list[str], then: Stretch) -> dict[int, float]:
        describer = self._describer
        if not (describer and words) or (vector := describer.embed(" ".join(words))) is None:
            return {}
        seqs, cosines = index.cosines(describer.space, vector, then.start, then.end)
        self._keep_within_bounds(index)
        if not len(seqs):
            return {}
        scores = (cosines - cosines.mean()) / (cosines.std() or 1)
        for word in words:
            having = np.array(index.with_word(word, then.start, then.end), np.int64)
            places = np.searchsorted(seqs, having).clip(max=len(seqs) - 1)
            scores[places[seqs[places] == having]] += _WORDS_WORTH / len(words)
        best = np.argpartition(-scores, min(_CANDIDATES, len(seqs) - 1))[:_CANDIDATES]
        return dict(zip(seqs[best].tolist(), scores[best].tolist(), strict=True))

    def _keep_within_bounds(self, used: Index) -> None:
        with self._lock:
            self._held.pop(used, None)
            others, self._held[used] = list(self._held), None
            while others and sum(index.held_bytes for index in self._held) > MAX_HELD_BYTES:
                del self._held[oldest := others.pop(0)]
                oldest.let_go()
