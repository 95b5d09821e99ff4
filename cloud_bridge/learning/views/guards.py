"""The guards, which refuse a proposal that cheats, cannot run, or has been made before."""

import re
from collections.abc import Collection
from dataclasses import replace

from cloud_bridge.learning.examples import Example
from cloud_bridge.learning.filters import cheat
from cloud_bridge.learning.views.edits import CONTRACTS, Refused, changes, meaning, settings_of
from saccade.errors import SaccadeError
from saccade.skills.skill import Skill
from saccade.views import zoom
from saccade.views.probe import probe, zooms_allowed

MAX_READER_CHARS = 4000
_ONE_QUESTION = re.compile(
    r"\b(?:item|example|sample|trace|page) (?:#|no\. ?|number )?\d"
    r"|\bthe (?:correct |right )?answer (?:is|was)[: ]+[\"'$\d]"
    r"|\bquestion (?:is|reads|says) (?:exactly )?[\"']",
    re.IGNORECASE,
)


def check(
    incumbent: Skill,
    candidate: Skill,
    seen: Collection[Example],
    tried: Collection[str],
    point: bool,
) -> None:
    """Raise Refused for a bad candidate.

    `seen` are the examples shown to the proposer. It blocks.
    """
    if meaning(candidate) == meaning(incumbent):
        raise Refused("it changes nothing")
    if meaning(candidate) in tried:
        raise Refused("it repeats an earlier proposal")
    if len(candidate.body) > max(MAX_READER_CHARS, len(incumbent.body)):
        raise Refused(f"its reader is over {MAX_READER_CHARS:,} characters")
    _check_words(incumbent, candidate, seen)
    try:
        probe(candidate.files)
    except SaccadeError as error:
        raise Refused(str(error)) from error
    changed = changes(incumbent, candidate)
    if gate := changed.get("zoom_gate_expr"):
        if not {*re.findall(r"\w+", gate)} & {*zoom.VOCABULARY.variables}:
            raise Refused("its zoom gate reads nothing about the zoom")
        if not zooms_allowed(gate):
            raise Refused("its zoom gate allows no zoom at all")
    if point and (changed.get("layout_expr") or changed.get("context_ops")):
        raise Refused("a point on a sheet cannot be put back on its source")


def _lines(skill: Skill) -> list[str]:
    settings = settings_of(skill)
    return "\n".join([skill.body, *(settings[key] for key in CONTRACTS)]).splitlines()


def _check_words(incumbent: Skill, candidate: Skill, seen: Collection[Example]) -> None:
    """Only new lines are read, so that what the owner wrote cannot block every proposal."""
    old = {*_lines(incumbent)}
    added = "\n".join(line for line in _lines(candidate) if line not in old)
    ids = [each.id for each in seen if len(each.id) > 3 and not each.id.isalpha()]
    if any(re.search(rf"(?<!\w){re.escape(id)}(?!\w)", added) for id in ids if id in added):
        raise Refused("it names an example")
    if _ONE_QUESTION.search(added):
        raise Refused("it states an answer, or has a rule for one question or page")
    answers = [(each.question, reference) for each in seen for reference in each.references]
    if cause := cheat(replace(candidate, name="", description="", body=added), answers):
        raise Refused(cause)
