"""The choice of which pictures are shown (`select_expr`), numbered from 0, oldest first."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import cv2
import numpy as np

from saccade.pictures import Pixels
from saccade.views.language import Expression, Vocabulary
from saccade.views.limits import MAX_ITEMS, ViewError, limited
from saccade.views.values import Function, flatten, items, number

THUMBNAIL_PX = 96
FEATURES = ("motion", "edges", "colorful", "bright")

T = TypeVar("T")


def evenly(things: Sequence[T], count: int) -> list[T]:
    """Return up to `count` of the things, evenly spaced."""
    count = min(count, len(things))
    return [things[int((i + 0.5) * len(things) / count)] for i in range(count)]


def _features(thumbnails: Sequence[Pixels]) -> dict[str, list[float]]:
    found: dict[str, list[float]] = {name: [] for name in FEATURES}
    before: Pixels | None = None
    for thumbnail in thumbnails:
        picture = thumbnail.astype(np.float32)
        planes = np.stack(cv2.split(picture))  # numpy is slow to reduce a short last axis
        grey = planes.mean(axis=0)
        before = picture if before is None else cv2.resize(before, grey.shape[::-1])
        steps = (np.abs(np.diff(grey, axis=axis)) for axis in (0, 1))
        found["motion"].append(float(np.abs(picture - before).mean()))
        found["edges"].append(sum(float(step.mean()) for step in steps if step.size))
        found["colorful"].append(float(np.ptp(planes, axis=0).mean()))
        found["bright"].append(float(grey.mean()))
        before = picture
    return found


def _functions(count: int, feature: Callable[[str], list[float]]) -> dict[str, Function]:
    def scores(f: Any) -> list[float]:
        if isinstance(f, str) and f not in FEATURES:
            raise ViewError(f"the features are {', '.join(FEATURES)}")
        return feature(f) if isinstance(f, str) else [*map(number, items(f))]

    def ranked(sign: int, f: Any, k: Any) -> list[int]:
        values = scores(f)
        order = sorted(range(len(values)), key=lambda i: -sign * values[i])
        return order[: max(int(number(k)), 0)]

    def above(f: Any, t: Any) -> list[int]:
        return [i for i, score in enumerate(scores(f)) if score >= number(t)]

    def below(f: Any, t: Any) -> list[int]:
        return [i for i, score in enumerate(scores(f)) if score <= number(t)]

    return {
        "uniform": lambda k: evenly(range(count), int(number(k))),
        "union": lambda *lists: sorted({*map(number, flatten(lists))}),
        "topk": partial(ranked, 1),
        "bottomk": partial(ranked, -1),
        "above": above,
        "below": below,
        "order_by": partial(ranked, 1, k=MAX_ITEMS),
    }


VOCABULARY = Vocabulary("select_expr", 1000, FEATURES, _functions(0, lambda _: []))


def select(
    text: str, facts: Mapping[str, float], thumbnails: Callable[[], Sequence[Pixels]]
) -> list[int]:
    """Run `select_expr`, and return the numbers of the chosen pictures.

    `facts` has the count of pictures as `n`, and the most that may be chosen as `budget`.
    """
    count, budget = int(facts["n"]), int(facts["budget"])
    if not text or count < 2:
        return evenly(range(count), budget)
    features: dict[str, list[float]] = {}
    functions = _functions(count, features.__getitem__)
    expression = Expression(text, replace(VOCABULARY, functions=functions))
    if any(name in text for name in FEATURES):  # not counted against the expression's limits
        features |= _features(thumbnails())
    with limited(VOCABULARY.key):
        named = {int(number(each)) for each in flatten([expression.run({**facts, **features})])}
        if not (chosen := sorted(named & {*range(count)})):
            raise ViewError(f"it chooses none of the {count} pictures")
    return evenly(chosen, budget)
