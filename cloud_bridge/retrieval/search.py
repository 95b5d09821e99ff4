"""The search of a wearer's keyframe index, by content and by time."""

import math
import threading

import numpy as np

from cloud_bridge.core.similarity import distances
from cloud_bridge.core.times import TimeRange
from cloud_bridge.intents.search import SearchQuery
from cloud_bridge.retrieval.describers import Describer
from cloud_bridge.storage.index import KeyframeIndex
from cloud_bridge.storage.timeline import KeyframeRef
from cloud_bridge.storage.wearers import Wearer

MAX_HELD_BYTES = 300_000_000
_CANDIDATES = 48
_MOST_WAITING = 10_000
_WORDS_WORTH = 2.0  # all of a topic's words, in standard deviations of the cosines
_AS_GOOD = 0.5  # within this of the best, a keyframe is taken to be of the same thing
_SAME_LOOK = 0.02


class IndexSearch:
    """A search over wearers' indexes, which bounds how many stay in memory. It blocks."""

    def __init__(self, describer: Describer | None) -> None:
        self._describer = describer
        self._held: dict[KeyframeIndex, None] = {}  # the one used longest ago first
        self._lock = threading.Lock()

    def find(self, wearer: Wearer, query: SearchQuery, now: float, count: int) -> list[KeyframeRef]:
        """The latest of the best matches first, and then other looks by how well they match."""
        time_range = query.time_range or TimeRange(0, now)
        scores = self._scores(wearer.index, query.words, time_range)
        ids = wearer.index.ids([*scores])
        score = {ids[seq]: each for seq, each in scores.items() if seq in ids}
        ranked = sorted(wearer.timeline.refs([*score]), key=lambda each: -score[each.id])
        if not (ranked and count):
            return []
        near = [each for each in ranked if score[each.id] >= score[ranked[0].id] - _AS_GOOD]
        chosen = [max(near, key=lambda each: each.at.utc)]
        for each in ranked:
            if len(chosen) == count:
                break
            if distances([each.descriptor], [c.descriptor for c in chosen]).min() > _SAME_LOOK:
                chosen.append(each)
        return chosen

    def browse(
        self, wearer: Wearer, query: SearchQuery, now: float, count: int
    ) -> list[KeyframeRef]:
        """The matches of some words, or for a time alone, keyframes from throughout it."""
        if (then := query.time_range) and not query.words:
            return wearer.timeline.spread(then.start, then.end, count)[::-1]
        return self.find(wearer, query, now, count)

    def is_loading(self, wearer: Wearer, query: SearchQuery) -> bool:
        """Whether `find` gives nothing only because its model has not loaded yet.

        For a wearer with no keyframes it is never loaded.
        """
        if not (self._describer and query.words and wearer.timeline.neighbours(math.inf)[0]):
            return False
        return self._describer.embed(" ".join(query.words)) is None

    def lacking(self, wearer: Wearer, keyframes: list[KeyframeRef]) -> list[KeyframeRef]:
        """Those of the keyframes that a search cannot find, since they are not indexed yet."""
        if not (self._describer and keyframes):
            return keyframes
        since, space = min(each.at.utc for each in keyframes), self._describer.space
        waiting = {*wearer.index.waiting(space, since, _MOST_WAITING, most_novel=False)}
        return [each for each in keyframes if each.id in waiting]

    def _scores(self, index: KeyframeIndex, words: list[str], then: TimeRange) -> dict[int, float]:
        describer = self._describer
        if not (describer and words) or (vector := describer.embed(" ".join(words))) is None:
            return {}
        seqs, cosines = index.cosines(describer.space, vector, then.start, then.end)
        self._keep_within_bounds(index)
        if not len(seqs):
            return {}
        scores = (cosines - cosines.mean()) / (cosines.std() or 1)
        for word in words:
            found = index.with_word(describer.space, word, then.start, then.end)
            having = np.array(found, np.int64)
            places = np.searchsorted(seqs, having).clip(max=len(seqs) - 1)
            scores[places[seqs[places] == having]] += _WORDS_WORTH / len(words)
        best = np.argpartition(-scores, min(_CANDIDATES, len(seqs) - 1))[:_CANDIDATES]
        return dict(zip(seqs[best].tolist(), scores[best].tolist(), strict=True))

    def _keep_within_bounds(self, used: KeyframeIndex) -> None:
        with self._lock:
            self._held.pop(used, None)
            others, self._held[used] = list(self._held), None
            while others and sum(index.held_bytes for index in self._held) > MAX_HELD_BYTES:
                del self._held[oldest := others.pop(0)]
                oldest.drop_cache()
