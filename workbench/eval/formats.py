"""The benchmarks' file formats, and the one kind of question that they all become."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from string import ascii_uppercase as LETTERS
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field

from cloud_bridge.core.query import MAX_QUESTION_CHARS
from saccade.errors import SaccadeError, one_line, validating
from saccade.settings import spelling
from workbench.eval.records import Record, read_json, read_records

ANSWERS_FILE = "subset_answers.json"
MAX_IMAGES = 4096


@dataclass(frozen=True)
class Source:
    """The location of a question's pictures. It holds nothing of the answer.

    `clip` is a video to use whole. Failing that, `uncut` is one to use from frame `first` to
    `last`. If `observed`, the question is about the last frame. Its `repr` is part of
    `Item.fingerprint`, so the names of the class and its fields must stay.
    """

    clip: str | None = None
    uncut: str | None = None
    first: int = 0
    last: int = 0
    observed: bool = False
    images: tuple[str, ...] = ()
    times: tuple[float, ...] = ()


@dataclass(frozen=True)
class Item:
    """One question of a benchmark, with its right answers.

    If it has options, each reference is the text of one. Questions of one `group` share their
    scene. `fields` is its whole row in the file.
    """

    id: str
    group: str
    source: Source
    question: str
    options: Sequence[str]
    references: Sequence[str]
    fields: Record = field(default_factory=dict, repr=False)

    def fingerprint(self) -> str:
        """Return the text whose hash a run stores. If its form changes, no old run can resume."""
        return (
            f"Item(id={self.id!r}, group={self.group!r}, source={self.source!r}, "
            f"question={self.question!r}, options={self.options!r}, truths={self.references!r})"
        )


Text = Annotated[str, AfterValidator(one_line), Field(max_length=MAX_QUESTION_CHARS)]
Name = Annotated[Text, Field(min_length=1)]
Option = Annotated[Text, BeforeValidator(lambda text: "" if text is None else text)]
Options = Annotated[list[Text], Field(max_length=len(LETTERS))]
FrameNumber = Annotated[int, Field(ge=0, le=100_000_000)]


class _Row(BaseModel):
    """One row of a benchmark's file. Each benchmark has a subclass."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)
    title: ClassVar[str]
    marker: ClassVar[str]
    """A field that no other benchmark has."""

    question: Name

    def item(self) -> Item:
        raise NotImplementedError

    def _choice(
        self, id: str, group: str, source: Source, options: list[str], key: str | None
    ) -> Item:
        """Return a multiple-choice item, whose answer `key` is a letter or an index from 0."""
        if not key:
            return Item(id, group, source, self.question, options, [])
        for index, option in enumerate(options):
            if key.upper().strip("().") in (LETTERS[index], str(index), f"{index}.0"):
                return Item(id, group, source, self.question, options, [option])
        last = len(options) - 1
        raise ValueError(f"the answer must be from 0 to {last}, or from A to {LETTERS[last]}")


class EgoSchema(_Row):
    """A row of EgoSchema, whose answers are published in a separate file."""

    title, marker = "EgoSchema", "q_uid"
    q_uid: Name
    option_0: Option
    option_1: Option
    option_2: Option
    option_3: Option
    option_4: Option
    answer: Text | None = None

    def item(self) -> Item:
        options = [self.option_0, self.option_1, self.option_2, self.option_3, self.option_4]
        return self._choice(self.q_uid, self.q_uid, Source(self.q_uid), options, self.answer)


class NextQa(_Row):
    """A row of NExT-QA."""

    title, marker = "NExT-QA", "qid"
    video: Name
    qid: Name
    a0: Option
    a1: Option
    a2: Option
    a3: Option
    a4: Option
    answer: Text | None

    def item(self) -> Item:
        id, options = f"{self.video}_{self.qid}", [self.a0, self.a1, self.a2, self.a3, self.a4]
        return self._choice(id, self.video, Source(self.video), options, self.answer)


class VideoMme(_Row):
    """A row of Video-MME."""

    title, marker = "Video-MME", "question_id"
    question_id: Name
    video: Name = Field(validation_alias=AliasChoices("videoid", "video_id"))
    options: Annotated[Options, Field(min_length=2)]
    answer: Text | None

    def item(self) -> Item:
        lettered = zip(LETTERS, self.options, strict=False)
        options = [re.sub(rf"^{letter}\.\s*", "", text) for letter, text in lettered]
        return self._choice(self.question_id, self.video, Source(self.video), options, self.answer)


class _Step(BaseModel):
    """One of the actions that come before an EgoPlan-Bench question."""

    start_frame: FrameNumber


class EgoPlan(_Row):
    """A row of EgoPlan-Bench, which asks what to do next at one frame of a long video."""

    title, marker = "EgoPlan-Bench", "current_observation_frame"
    sample_id: Name
    video_id: Name
    current_observation_frame: FrameNumber
    task_progress_metadata: list[_Step] = []
    choice_a: Option
    choice_b: Option
    choice_c: Option
    choice_d: Option
    golden_choice_idx: Text | None = None

    def item(self) -> Item:
        last = self.current_observation_frame
        first = min([last, *(step.start_frame for step in self.task_progress_metadata)])
        source = Source(self.sample_id, self.video_id, first, last, observed=True)
        options = [self.choice_a, self.choice_b, self.choice_c, self.choice_d]
        return self._choice(self.sample_id, self.video_id, source, options, self.golden_choice_idx)


class _Meta(BaseModel):
    """The `meta` field of a row of ViewCraft's data.jsonl."""

    frame_times_s: list[Annotated[float, Field(allow_inf_nan=False)]] = []


def _lines(text: str) -> str:
    return "\n".join(map(one_line, text.splitlines())).strip()


class Ungraded(_Row):
    """A row of ViewCraft's data.jsonl whose answer is left as it is, for a task's own scorer."""

    title, marker = "ViewCraft's data.jsonl", "images"
    id: Name
    question: Annotated[str, Field(pattern=r"\S", max_length=MAX_QUESTION_CHARS)]
    images: Annotated[list[str], Field(min_length=1, max_length=MAX_IMAGES)]
    answer: Any
    group_key: Name | None = None
    options: Options | None = None
    meta: _Meta | None = None

    def item(self) -> Item:
        times = self.meta.frame_times_s if self.meta else []
        if times and len(times) != len(self.images):
            raise ValueError("meta.frame_times_s needs one time for each image")
        images = tuple(name.replace("\\", "/") for name in self.images)
        source, group = Source(images=images, times=tuple(times)), self.group_key or self.id
        question = _lines(self.question)
        return Item(self.id, group, source, question, self.options or [], self._references())

    def _references(self) -> list[str]:
        """The answers as text. A list holds alternatives, unless it is all numbers, like a box."""
        given = self.answer
        several = isinstance(given, list) and any(isinstance(each, str) for each in given)
        answers = given if several else [given]
        texts = (each if isinstance(each, str) else json.dumps(each) for each in answers)
        return [] if given is None else [*map(one_line, texts)]


class ViewCraft(Ungraded):
    """A row of ViewCraft's data.jsonl whose answer must be one of its options, if it has any."""

    def item(self) -> Item:
        item = super().item()
        options, references = [*item.options], [*filter(None, item.references)]
        letters = [*LETTERS[: len(options)]]
        key = references[0] if len(references) == 1 else None
        if options and key and (key in letters or key not in options):
            named = [each for each in options if each.casefold() == key.casefold()]
            if key in letters or not named:
                named = [*self._choice("", "", item.source, options, key).references]
            references = named[:1]
        if options and not set(references) <= set(options):
            raise ValueError("the answer is not one of the options")
        return replace(item, references=references)


FORMATS = (EgoSchema, EgoPlan, VideoMme, NextQa, ViewCraft)


def read_items(path: Path, answers: Path | None = None, graded: bool = True) -> list[Item]:
    """Read a file's questions in order. One whose answer is not published has no references."""
    records = read_records(path)
    first = next(iter(records.values()))
    kind = next((kind for kind in FORMATS if kind.marker in first), None)
    if kind is None:
        markers = ", ".join(f"{kind.marker} ({kind.title})" for kind in FORMATS)
        raise SaccadeError(f"{path} is of no known benchmark: it has none of the fields {markers}")
    if answers and kind is not EgoSchema:
        raise SaccadeError(f"{path} is {kind.title}, which has no file of answers")
    if kind is EgoSchema and (answers or "answer" not in first):
        key = _answer_key(answers or path.with_name(ANSWERS_FILE))
        for record in records.values():
            record["answer"] = key.get(str(record.get("q_uid")).strip())
    items: dict[str, Item] = {}
    for place, record in records.items():
        where = f"{path}, {place}, read as {kind.title}"
        try:
            with validating(where):
                item = (kind if graded else Ungraded).model_validate(record).item()
        except ValueError as error:
            raise SaccadeError(f"{where}: {error}") from error
        if item.id in items:
            raise SaccadeError(f"{path}, {place}: an earlier question has the id {item.id}")
        items[item.id] = replace(item, fields=record)
    return [*items.values()]


def _answer_key(path: Path) -> dict[str, Any]:
    if not path.exists():
        raise SaccadeError(
            f"EgoSchema keeps its answers apart, and {path} is missing: see --answers"
        )
    key = read_json(path)
    if not isinstance(key, dict):
        raise SaccadeError(f"{path} must give each q_uid the index of its answer")
    return key


def select(items: Sequence[Item], where: Mapping[str, set[str]]) -> list[Item]:
    """Keep those whose fields each have one of the given values, in any case."""
    for key, values in where.items():
        had = {spelling(str(item.fields[key])) for item in items if key in item.fields}
        if not had:
            raise SaccadeError(f"no question has a field named {key}")
        if absent := sorted(values - had):
            raise SaccadeError(f"{key} is never {absent[0]}, but is {', '.join(sorted(had)[:10])}")
    return [
        item
        for item in items
        if all(spelling(str(item.fields.get(key))) in values for key, values in where.items())
    ]
