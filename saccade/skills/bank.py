"""One immutable version of the skill bank, and the changes that lead from one to another."""

from collections.abc import Iterable, Mapping
from typing import Any

from saccade.errors import SaccadeError
from saccade.skills.skill import MAX_SKILLS, Skill, content_hash, parse_skill
from saccade.wire import BankChanges

FORMAT = 1
MAX_BANK_BYTES = 16_000_000


class Bank:
    """One version of the skill bank: skills and gate settings, identified by a hash of both.

    If two skills have the same name, the later one is kept.
    """

    def __init__(self, skills: Iterable[Skill], gate: Mapping[str, Any] | None = None) -> None:
        self.skills = dict(sorted({skill.name: skill for skill in skills}.items()))
        self.gate = dict(gate or {})
        size = sum(len(text.encode()) for s in self.skills.values() for text in s.files.values())
        if len(self.skills) > MAX_SKILLS or size > MAX_BANK_BYTES:
            raise SaccadeError(
                f"a bank holds at most {MAX_SKILLS:,} skills and {MAX_BANK_BYTES:,} bytes"
            )
        digests = {name: skill.digest for name, skill in self.skills.items()}
        self.manifest = {"format": FORMAT, "skills": digests, "gate": self.gate}
        self.version = content_hash(self.manifest)

    def without(self, name: str) -> "Bank":
        return Bank([skill for skill in self.skills.values() if skill.name != name], self.gate)

    def changes_since(self, base: "Bank | None") -> BankChanges:
        old = base.skills if base else {}
        return BankChanges(
            format=FORMAT,
            base=base.version if base else None,
            version=self.version,
            added=[dict(s.files) for name, s in self.skills.items() if old.get(name) != s],
            removed=[name for name in old if name not in self.skills],
            gate=self.gate,
        )


def apply_changes(current: Bank | None, changes: BankChanges) -> Bank:
    """Return the new version, having checked it against its own hash."""
    if changes.format != FORMAT:
        raise SaccadeError(f"the bank has format {changes.format}: upgrade Saccade to read it")
    old = current.skills if current and changes.base else {}
    removed = set(changes.removed)
    kept = [skill for name, skill in old.items() if name not in removed]
    bank = Bank([*kept, *map(parse_skill, changes.added)], changes.gate)
    if bank.version != changes.version:
        raise SaccadeError(f"the changes do not add up to bank version {changes.version}")
    return bank
