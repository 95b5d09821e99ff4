"""The episodes of a day: stretches of time in one kind of place, worked out from the index.

None is stored, so none outlives its keyframes.
"""

from collections import Counter
from collections.abc import Sequence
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
_CHANGE_COST = 2.0  # in keyframes that look like another place
_AGREEING = 0.6
_LEAST_KEYFRAMES = 3
_SCENES: dict[str, dict[str, str]] = read_yaml("scenes.yaml")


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
        self._captions: dict[str, NDArray[np.float32]] = {}

    def episodes(self, wearer: Wearer, then: TimeRange) -> list[Episode]:
        """They are made from an even sample of the keyframes whose times are certain."""
        sample = wearer.timeline.spread(then.start, then.end, MAX_KEYFRAMES)[::-1]
        keyframes = [each for each in sample if each.at.certain]
        places, activities = self._likeliest(wearer, keyframes)
        gaps = [
            n + 1 for n, (a, b) in enumerate(pairwise(keyframes)) if b.at.utc - a.at.utc > GAP_S
        ]
        episodes = []
        for start, end in pairwise([0, *gaps, len(keyframes)] if keyframes else []):
            stretch = keyframes[start:end]
            path = _steadied([places.get(each.id, "") for each in stretch])
            for _, group in groupby(zip(path, stretch, strict=True), key=lambda pair: pair[0]):
                run = [keyframe for _, keyframe in group]
                episodes.append(Episode(run, _agreed(places, run), _agreed(activities, run)))
        return episodes

    def _likeliest(self, wearer: Wearer, keyframes: Sequence[KeyframeRef]) -> list[dict[str, str]]:
        """For the places and the activities, the name that fits each indexed keyframe best."""
        describer, ids = self._describer, [each.id for each in keyframes]
        vectors = wearer.index.vectors(describer.space, ids) if describer else {}
        if not (describer and vectors and self._embed_captions(describer)):
            return [{}, {}]
        matrix = np.array([*vectors.values()], np.float32)
        return [
            {
                id: [*names][best]
                for id, best in zip(
                    vectors, (matrix @ self._captions[kind].T).argmax(1), strict=True
                )
            }
            for kind, names in _SCENES.items()
        ]

    def _embed_captions(self, describer: Describer) -> bool:
        """Return whether they are ready, which they are not while the model is loading."""
        for kind in _SCENES.keys() - self._captions.keys():
            vectors = [describer.embed(caption) for caption in _SCENES[kind].values()]
            if any(each is None for each in vectors):
                return False
            self._captions[kind] = np.array(vectors, np.float32)
        return True


def _steadied(labels: Sequence[str]) -> list[str]:
    """The sequence that differs least from the labels, where each change has a cost (Viterbi).

    One that is not a place fits any.
    """
    names = [*dict.fromkeys(filter(_is_spoken, labels))] or [""]
    costs, sources = np.zeros(len(names)), []
    for label in labels:
        changing = costs.min() + _CHANGE_COST
        sources.append(np.where(costs <= changing, np.arange(len(names)), costs.argmin()))
        misfit = [_is_spoken(label) and name != label for name in names]
        costs = np.minimum(costs, changing) + misfit
    path = [int(costs.argmin())]
    for source in sources[:0:-1]:
        path.append(int(source[path[-1]]))
    return [names[each] for each in reversed(path)]


def _agreed(labels: dict[str, str], keyframes: Sequence[KeyframeRef]) -> str:
    """The label of most of the keyframes that have one, or nothing."""
    votes = Counter(labels[each.id] for each in keyframes if each.id in labels)
    for label, count in votes.most_common(1):
        if _is_spoken(label) and count >= max(_AGREEING * votes.total(), _LEAST_KEYFRAMES):
            return label
    return ""


def _is_spoken(label: str) -> bool:
    return bool(label) and not label.startswith("(")
