"""The place of a detected thing: what it is in, on or beside, among common furniture."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from cloud_bridge.core.words import key_words
from cloud_bridge.perception.owlvit import Detections
from saccade.views.drawing import Box

# Each landmark, and the word for a thing that lies within its box, if it can hold one.
LANDMARKS: dict[str, str | None] = {
    **dict.fromkeys(("table", "desk", "counter", "shelf", "stove", "chair", "sofa", "bed"), "on"),
    **dict.fromkeys(("sink", "drawer"), "in"),
    **dict.fromkeys(("fridge", "cupboard"), "by"),  # the box is the same whether open or shut
    **dict.fromkeys(("window", "door", "laptop", "television", "lamp", "plant"), None),
    **dict.fromkeys(("microwave", "kettle", "coffee maker", "toilet"), None),
}

_LEAST_SCORE = 0.2
_MOST_CONFIRMED = 3
_WITHIN = 0.85  # of the thing's box
_LARGER = 2.0
_NEAR = 0.1  # of the picture


def place_of(
    thing: str, box: Box, landmarks: Detections, confirm: Callable[[str, Box], bool]
) -> str | None:
    """A phrase such as "on the table, near the lamp", or None if no landmark is clear.

    The detections have a score for each of the `LANDMARKS`. `confirm` is a slow second opinion.
    """
    phrases: dict[bool, str] = {}  # by whether the landmark holds the thing
    for name, other in islice(_around(thing, box, landmarks), _MOST_CONFIRMED):
        holds = bool(LANDMARKS[name]) and _area(_overlap(box, other)) >= _WITHIN * _area(box)
        if holds not in phrases and confirm(name, other):
            phrases[holds] = f"{LANDMARKS[name] if holds else 'near'} the {name}"
    return ", ".join(phrases[holds] for holds in (True, False) if holds in phrases) or None


def _around(thing: str, box: Box, landmarks: Detections) -> Iterator[tuple[str, Box]]:
    """The clearest box of each landmark that is close to the thing, the clearest first."""
    names, named = [*LANDMARKS], set(key_words(thing))
    best = landmarks.scores.max(axis=1)
    for row in sorted(np.flatnonzero(best >= _LEAST_SCORE), key=lambda row: -best[row]):
        name, other = names[landmarks.scores[row].argmax()], Box(*landmarks.boxes[row].tolist())
        is_the_thing = _area(other) < _LARGER * _area(_overlap(box, other))
        if not is_the_thing and _gap(box, other) <= _NEAR and named.isdisjoint(key_words(name)):
            named.update(key_words(name))
            yield name, other


def _overlap(one: Box, other: Box) -> Box:
    """The part that both share. Where they are apart, its far edge comes before its near one."""
    return Box(*map(max, one[:2], other[:2]), *map(min, one[2:], other[2:]))


def _area(box: Box) -> float:
    return max(box.x1 - box.x0, 0) * max(box.y1 - box.y0, 0)


def _gap(one: Box, other: Box) -> float:
    between = _overlap(one, other)
    return max(between.x0 - between.x1, between.y0 - between.y1, 0)
