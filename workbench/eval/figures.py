"""From scored answers to each setting's figures, and each pair's."""

import itertools
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

from cloud_bridge.learning.statistics import compare, wilson
from workbench.eval.results import Result

Scores = Mapping[Hashable, tuple[float, str]]
"""For each question, its score and the group that it is resampled with."""


def summarise(scored: Mapping[str, Sequence[Result]]) -> dict[str, Any]:
    scores: dict[str, Scores] = {
        name: {r.id: (r.score, r.group) for r in results} for name, results in scored.items()
    }
    return {"settings": [_figures(*each) for each in scored.items()], "pairs": pair_up(scores)}


def pair_up(scores: Mapping[str, Scores]) -> list[dict[str, Any]]:
    """Two settings are paired if they differ in their frames or their learning, but not both."""
    pairs = []
    for (first, these), (second, those) in itertools.combinations(scores.items(), 2):
        shared = [
            (score, those[id][0], group) for id, (score, group) in these.items() if id in those
        ]
        if shared and set(first.split()) & set(second.split()):
            comparison = compare(*map(list, zip(*shared, strict=True)))
            pairs.append({"from": first, "to": second} | asdict(comparison))
    return pairs


def _figures(name: str, results: Sequence[Result]) -> dict[str, Any]:
    replied = [result for result in results if result.reply]
    return {
        "name": name,
        "questions": len(results),
        "accuracy": mean([result.score for result in results]),
        "interval": wilson(sum(result.score for result in results), len(results)),
        "frames": mean([len(result.frames) for result in results]),
        "input_tokens": mean([result.input_tokens for result in replied]),
        "output_tokens": mean([result.output_tokens for result in replied]),
        "dollars": mean([result.dollars for result in replied]),
        "no_choice": sum(result.no_choice for result in results),
        "thinned": sum(result.thinned for result in results),
    }


def mean(values: Sequence[float | None]) -> float | None:
    """Unknown if any is."""
    known = [value for value in values if value is not None]
    return fmean(known) if known and len(known) == len(values) else None
