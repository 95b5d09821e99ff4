"""task.yaml and its data.jsonl, as ViewCraft has them."""

import hashlib
import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from cloud_bridge.core.query import AnswerForm, Query
from cloud_bridge.learning.examples import SPLITS, Example, Splits, split
from cloud_bridge.learning.views.rules import EvolutionRules
from cloud_bridge.learning.views.run import EvolutionTask
from saccade.documents import parse_yaml
from saccade.errors import SaccadeError
from saccade.files import read_text
from saccade.settings import MAX_SETTINGS_BYTES, AnySpelling, Section, SettingsPath, spelling
from saccade.skills.folders import load_skill
from saccade.skills.skill import SKILL_FILE, Skill, content_hash, parse_skill
from saccade.views.interface import VIEW, has_interface
from workbench.eval.formats import Item, read_items
from workbench.evolve.scoring import TaskScorer
from workbench.media import photo_evidence, photo_renderer, require_photo

MAX_POOL = 512
_PLAIN = "---\nname: evolved\ndescription: Answer a question about pictures.\n---\n"


class TaskBudget(Section):
    """The `budget` table of task.yaml: the steps and pictures that one question may take."""

    observations: int = Field(default=6, ge=1, le=100)
    max_images_per_request: int = Field(default=4, ge=1, le=100)


class Ratios(Section):
    """The shares of the questions in the train, gate and test splits."""

    train: float = Field(default=0.6, gt=0)
    gate: float = Field(default=0.2, gt=0)
    test: float = Field(default=0.2, gt=0)

    @model_validator(mode="before")
    @classmethod
    def _from_a_list(cls, given: object) -> object:
        if isinstance(given, list) and len(given) == len(SPLITS):
            return dict(zip(SPLITS, given, strict=True))
        return given

    @model_validator(mode="after")
    def _add_up_to_one(self) -> Self:
        if not math.isclose(self.train + self.gate + self.test, 1, abs_tol=1e-6):
            raise ValueError("they must add up to 1")
        return self


class TaskFile(Section):
    """task.yaml: the questions, the scorer and the rules of one run of the evolver."""

    data: SettingsPath
    initial_skill: SettingsPath | None = None
    answer_style: Annotated[AnswerForm, AnySpelling] = "short_text"
    scorer: str = "exact_match"
    seed: int = 42
    split_ratios: Ratios = Ratios()
    budget: TaskBudget = TaskBudget()
    evolution: EvolutionRules = EvolutionRules()


def read_task(path: Path) -> TaskFile:
    """Read a task.yaml. Any other file is taken as the questions of a task with every default."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        return TaskFile(data=path)
    return parse_yaml(TaskFile, read_text(path, MAX_SETTINGS_BYTES), str(path), path.parent)


def load_task(task: TaskFile, scorer: TaskScorer) -> EvolutionTask:
    """Read and check the task's questions, and return them in splits, ready for the evolver."""
    items = read_items(task.data, graded=bool(scorer.built_in))
    digests = _check(items, task.data)
    folder = task.data.parent

    def query(item: Item) -> Query:
        paths = [folder / name for name in item.source.images]
        return Query(
            item.question,
            photo_evidence(paths, item.source.times, MAX_POOL),
            item.options,
            brief=True,
            form=task.answer_style,
            originals=photo_renderer(paths),
            steps=task.budget.observations,
            images=task.budget.max_images_per_request,
        )

    examples = [
        Example(
            item.id,
            item.group,
            item.question,
            item.references,
            query=partial(query, item),
            score=partial(scorer.score, item, folder),
            original_bytes=sum((folder / name).stat().st_size for name in item.source.images),
        )
        for item in items
    ]
    asking = task.model_dump(include={"answer_style", "split_ratios", "budget"})
    data = content_hash([[item.fields for item in items], digests, scorer.identity, asking])
    splits = _splits(task, items, examples)
    start = starting_skill(task.initial_skill)
    return EvolutionTask(start, splits, task.evolution, data, task.seed)


def starting_skill(folder: Path | None) -> Skill:
    """Load a skill, or make a plain one. With no interface it gets the default: the whole frame."""
    files = load_skill(folder, bare=True).files if folder else {SKILL_FILE: _PLAIN}
    return parse_skill(files if has_interface(files) else {**files, VIEW: ""})


def _check(items: Sequence[Item], data: Path) -> dict[str, str]:
    """Check the items, and return each picture's digest.

    A picture may be in only one group, or it could end up in two splits.
    """
    digests: dict[str, str] = {}
    owners: dict[str, Item] = {}
    for item in items:
        if not item.references:
            raise SaccadeError(f"{data}: {item.id} has no answer")
        if not 0 < len(item.source.images) <= MAX_POOL:
            raise SaccadeError(f"{data}: {item.id} must list from 1 to {MAX_POOL} `images`")
        for name in item.source.images:
            if name not in digests:
                require_photo(data.parent / name)
                with (data.parent / name).open("rb") as file:
                    digests[name] = hashlib.file_digest(file, "sha256").hexdigest()
            if (other := owners.setdefault(digests[name], item)).group != item.group:
                raise SaccadeError(
                    f"{data}: {other.id} and {item.id} share a picture, so they need one group_key"
                )
    return digests


def _splits(task: TaskFile, items: Sequence[Item], examples: Sequence[Example]) -> Splits:
    named = [spelling(item.fields.get("split")) for item in items]
    for item, name in zip(items, named, strict=True):
        if any(named) and name not in SPLITS:
            raise SaccadeError(
                f"{task.data}: the split of {item.id} must be train, gate or test; "
                "or give no question a split"
            )
    try:
        if not any(named):
            return split(examples, [*task.split_ratios.model_dump().values()], task.seed)
        pairs = [*zip(examples, named, strict=True)]
        return Splits(*([each for each, its in pairs if its == name] for name in SPLITS))
    except SaccadeError as error:
        raise SaccadeError(f"{task.data}: {error}") from error
