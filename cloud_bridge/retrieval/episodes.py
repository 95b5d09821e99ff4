"""The episodes of a day: stretches of time that look alike, worked out from the index.

None is stored, so none outlives its keyframes.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from cloud_bridge.core.times import TimeRange
from cloud_bridge.intents.grammar import read_yaml
from cloud_bridge.retrieval.describers import Describer
from cloud_bridge.storage.timeline import KeyframeRef
from cloud_bridge.storage.wearers import Wearer

MAX_KEYFRAMES = 600
GAP_S = 1200  # with no keyframe, after which nothing is known of where the wearer was
_CHANGE_COST = 4.0  # times the usual difference between one keyframe and the next
_LEAST_DIFFERENCE = 0.02
_AGREEING = {"places": 0.6, "activities": 0.7}
_LEAST_KEYFRAMES = 3
_SCENES = {
    kind: [(name, caption) for name, captions in names.items() for caption in captions.split("; ")]
    for kind, names in read_yaml("scenes.yaml").items()
}

Matrix = NDArray[np.float64]


@dataclass(frozen=True)
class Episode:
    """Some keyframes in a row, with the `place` and the `activity` that most of them look like."""

    keyframes: Sequence[KeyframeRef]
    place: str = ""
    activity: str = ""

    @property
    def start(self) -> float:
        return self.keyframes[0].at.utc

    @property
    def end(self) -> float:
        return self.keyframes[-1].at.utc

    @property
    def description(self) -> str:
        return ", ".join(filter(None, [self.place, self.activity]))


class EpisodeFinder:
    """The division of a time range into episodes. It blocks, and calls no hosted model."""

    def __init__(self, describer: Describer | None) -> None:
        self._describer = describer
        self._captions: dict[str, Matrix] = {}

    def episodes(self, wearer: Wearer, then: TimeRange) -> list[Episode]:
        """They are made from an even sample of the keyframes whose times are certain."""
        sample = wearer.timeline.spread(then.start, then.end, MAX_KEYFRAMES)[::-1]
        keyframes, describer = [each for each in sample if each.at.certain], self._describer
        ids = [each.id for each in keyframes]
        vectors = wearer.index.vectors(describer.space, ids) if describer else {}
        is_ready = describer and vectors and self._embed_captions(describer)
        episodes = []
        for stretch in _without_gaps(keyframes):
            if is_ready and (indexed := [each for each in stretch if each.id in vectors]):
                matrix = np.array([vectors[each.id] for each in indexed], np.float64)
                episodes += self._divided(indexed, matrix / np.linalg.norm(matrix, axis=1)[:, None])
            else:
                episodes.append(Episode(stretch))
        return episodes

    def _divided(self, keyframes: Sequence[KeyframeRef], vectors: Matrix) -> list[Episode]:
        """Cut where the pictures change, and join the neighbours that get the same name."""
        likeliest = {
            kind: [_SCENES[kind][best][0] for best in _products(vectors, captions).argmax(axis=1)]
            for kind, captions in self._captions.items()
        }

        def episode(start: int, end: int) -> Episode:
            place, activity = (_agreed(likeliest[k][start:end], _AGREEING[k]) for k in _AGREEING)
            return Episode(keyframes[start:end], place, activity)

        def name(part: tuple[int, int]) -> str:
            return (each := episode(*part)).place or each.activity

        groups = ([*parts] for _, parts in groupby(pairwise(change_points(vectors)), name))
        return [episode(parts[0][0], parts[-1][1]) for parts in groups]

    def _embed_captions(self, describer: Describer) -> bool:
        """Return whether they are ready, which they are not while the model is loading."""
        for kind in _SCENES.keys() - self._captions.keys():
            vectors = [describer.embed(caption) for _, caption in _SCENES[kind]]
            if any(each is None for each in vectors):
                return False
            self._captions = self._captions | {kind: np.array(vectors, np.float64)}
        return True


def change_points(vectors: Matrix) -> list[int]:
    """The bounds of the runs that leave the least variance in unit vectors, at a cost for each run.

    This is optimal partitioning, by dynamic programming.
    """
    count, steps = len(vectors), 1 - (vectors[1:] * vectors[:-1]).sum(axis=1)
    penalty = _CHANGE_COST * max(np.median(steps) if len(steps) else 0, _LEAST_DIFFERENCE)
    sums = np.vstack([np.zeros_like(vectors[:1]), vectors.cumsum(axis=0)])
    products = _products(sums, sums)
    least, starts = np.zeros(count + 1), np.zeros(count + 1, int)
    for end in range(1, count + 1):
        sizes = end - np.arange(end)
        squares = products[end, end] + products.diagonal()[:end] - 2 * products[end, :end]
        costs = least[:end] + sizes - squares / sizes + penalty
        starts[end], least[end] = costs.argmin(), costs.min()
    bounds = [count]
    while bounds[-1]:
        bounds.append(int(starts[bounds[-1]]))
    return bounds[::-1]


def _products(rows: Matrix, others: Matrix) -> Matrix:
    products: Matrix = np.einsum("ik,jk->ij", rows, others)  # BLAS would wake its threads
    return products


def _without_gaps(keyframes: Sequence[KeyframeRef]) -> Iterator[Sequence[KeyframeRef]]:
    gaps = [n + 1 for n, (a, b) in enumerate(pairwise(keyframes)) if b.at.utc - a.at.utc > GAP_S]
    for start, end in pairwise([0, *gaps, len(keyframes)] if keyframes else []):
        yield keyframes[start:end]


def _agreed(names: Sequence[str], share: float) -> str:
    """The name that so large a share have, if it is one that is spoken."""
    [(name, count)] = Counter(names).most_common(1)
    is_agreed = count >= max(share * len(names), _LEAST_KEYFRAMES)
    return name if is_agreed and not name.startswith("(") else ""
