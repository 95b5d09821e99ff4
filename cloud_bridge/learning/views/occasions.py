"""The splits of a run from a wearer's judged questions, grouped by occasion."""

import itertools
from dataclasses import replace

import numpy as np

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.answering.executor.renderers import LocalRenderer
from cloud_bridge.core.images import pixels_of
from cloud_bridge.core.similarity import distances, image_descriptor
from cloud_bridge.learning.examples import Example, Splits, example_from
from cloud_bridge.storage.cases import EvalCase
from cloud_bridge.storage.wearers import Wearer
from saccade.errors import SaccadeError
from saccade.pictures import Pixels
from saccade.skills.bank import Bank
from saccade.skills.skill import Skill

LEAST_OCCASIONS = 10
_OCCASION_S = 600
_SAME_PICTURE = 0.005  # different receipts, held up in like rooms, are 0.02 apart
_DEAL = ("train", "gate", "train", "gate", "test")


def splits_for(wearer: Wearer, bank: Bank, skill: Skill, answerer: Answerer) -> Splits:
    """Split the judged questions for which the skill is hot. It blocks."""

    def is_hot(case: EvalCase) -> bool:
        ranked = answerer.ranker.rank(bank, case.question)
        return skill in itertools.islice(ranked, answerer.settings.hot_skills)

    shared = wearer.originals.ids()
    cases = [c for c in wearer.cases.judged() if c.references and c.id in shared and is_hot(c)]
    cases = [c for c in cases if wearer.cases.evidence(c.id)]  # an erasure may have left it none
    occasions = occasions_of(wearer, sorted(cases, key=lambda case: case.asked_at))
    if len(occasions) < LEAST_OCCASIONS:
        raise SaccadeError(
            f"{skill.name} needs judged questions with shared originals from {LEAST_OCCASIONS} "
            f"occasions, and has {len(occasions)}"
        )
    parts: dict[str, list[Example]] = {name: [] for name in _DEAL}
    for name, occasion in zip(itertools.cycle(_DEAL), occasions):
        parts[name] += [_example(wearer, case, occasion[0].id) for case in occasion]
    return Splits(**parts)


def occasions_of(wearer: Wearer, cases: list[EvalCase]) -> list[list[EvalCase]]:
    """Group the questions that are minutes apart, or whose pictures are nearly the same."""
    views = [image_descriptor(wearer.cases.evidence(case.id)[0].picture) for case in cases]
    times, homes = np.array([case.asked_at for case in cases]), np.arange(len(cases))
    for view, time in zip(views, times, strict=True):
        near = (distances([view], views)[0] < _SAME_PICTURE) | (abs(times - time) < _OCCASION_S)
        homes[np.isin(homes, homes[near])] = homes[near].min()
    return [[cases[i] for i in np.flatnonzero(homes == home)] for home in np.unique(homes)]


def _example(wearer: Wearer, case: EvalCase, group: str) -> Example:
    def original(id: str) -> Pixels | None:
        picture = wearer.originals.get(id)
        return pixels_of(picture) if picture else None

    example = example_from(wearer, case, LocalRenderer(original))
    return replace(example, group=group, original_bytes=len(wearer.originals.get(case.id) or b""))
