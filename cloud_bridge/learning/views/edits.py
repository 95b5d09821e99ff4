"""A proposed edit to a skill, and the skill that it makes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import yaml

from cloud_bridge.learning.views.rules import Scope
from saccade.errors import SaccadeError
from saccade.skills.skill import SKILL_FILE, Skill, content_hash, parse_skill, with_body
from saccade.views.interface import LAYOUT, VIEW, LayoutSpec, ViewSpec, read_interface

UNMEASURED = "min_relevance"  # a trial uses its skill for every question
CONTRACTS = ("view_contract", "answer_contract", "protocol_contract")


class Refused(SaccadeError):
    """A proposal that is not worth an acceptance test. The proposer is told why."""


@dataclass(frozen=True)
class SkillEdit:
    """A proposed change to a skill's instructions (its `reader`), its view settings, or both.

    `settings` has keys of VIEW.yaml or LAYOUT.yaml, and None clears one. `strategy` is an id in the
    strategy book.
    """

    rationale: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    reader: str | None = None
    strategy: str | None = None

    def within(self, scope: Scope) -> "SkillEdit":
        return replace(
            self,
            settings={} if scope == "reader" else self.settings,
            reader=None if scope == "interface" else self.reader,
        )


def apply(edit: SkillEdit, skill: Skill) -> Skill:
    """Make the edited skill. A file that the edit leaves alone keeps its text and comments."""
    if unknown := sorted({*edit.settings} - {*ViewSpec.model_fields, *LayoutSpec.model_fields}):
        raise Refused(f"{unknown[0]} is no setting of {VIEW} or {LAYOUT}")
    if UNMEASURED in edit.settings:
        raise Refused(f"{UNMEASURED} is the owner's to set")
    files, interface = dict(skill.files), read_interface(skill.files)
    for name, section in ((VIEW, interface.view), (LAYOUT, interface.layout)):
        old = section.model_dump(exclude_unset=True)
        new = old | {k: v for k, v in edit.settings.items() if k in type(section).model_fields}
        if (new := {key: value for key, value in new.items() if value is not None}) != old:
            files[name] = yaml.safe_dump(new, sort_keys=False, allow_unicode=True, width=1e9)
    if edit.reader is not None:
        files[SKILL_FILE] = with_body(skill, edit.reader)
    try:
        read_interface(files)
        return parse_skill(files)
    except (SaccadeError, UnicodeError) as error:
        raise Refused(str(error)) from error


def settings_of(skill: Skill) -> dict[str, Any]:
    interface = read_interface(skill.files)
    return interface.view.model_dump(exclude={UNMEASURED}) | interface.layout.model_dump()


def changes(before: Skill, after: Skill) -> dict[str, Any]:
    old = settings_of(before)
    return {key: value for key, value in settings_of(after).items() if value != old[key]}


def is_visual(before: Skill, after: Skill) -> bool:
    return bool({*changes(before, after)} - {*CONTRACTS})


def meaning(skill: Skill) -> str:
    """A hash that is the same for two skills that differ only in how their files are laid out."""
    return content_hash([skill.body.split(), repr(settings_of(skill))])
