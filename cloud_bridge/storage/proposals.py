"""The store of the evolver's proposals. The ledger's migration creates its tables."""

from typing import Literal

from pydantic import BaseModel

from cloud_bridge.storage.store import Store, Table, among
from saccade.skills.skill import MAX_SKILLS, Skill, parse_skill

_TURNED_DOWN_KEPT = 500

Status = Literal["pending", "refused", "rejected", "untested", "passed", "added", "archived"]
"""Waiting for its replay, stopped by a filter, harmful, too few questions, waiting for the owner,
in the bank, pruned."""

Mark = Literal["round_at", "pruned_at_question"]


class Proposal(BaseModel):
    """A skill that the evolver has written or archived, and what became of it.

    Questions are cited by id: `sources` it was written from, `replayed` it was tried on.

    Its utility counts only questions after `since`, so that a restored skill starts afresh.
    `renamed` is the name that the owner has since given it in the bank.
    """

    files: dict[str, str]
    status: Status
    reason: str
    sources: list[str] = []
    replayed: list[str] = []
    since: int = 0
    renamed: str = ""

    @property
    def skill(self) -> Skill:
        return parse_skill(self.files)

    @property
    def name_in_bank(self) -> str:
        return self.renamed or self.skill.name

    @property
    def outcome(self) -> str:
        return f"{self.status}: {self.reason}"

    def now(self, status: Status, reason: str, **more: object) -> "Proposal":
        return self.model_copy(update={"status": status, "reason": reason, **more})


class ProposalStore(Store):
    """A wearer's proposed skills, and how far the evolver's rounds have got."""

    tables = (
        Table("proposals", "with everything", "proposals.jsonl", "body AS line"),
        Table("evolver_marks", "with everything", export=None),
    )

    def put(self, proposal: Proposal) -> None:
        row = proposal.skill.digest, proposal.status, proposal.model_dump_json()
        with self._database.write():
            self._execute("REPLACE INTO proposals (digest, status, body) VALUES (?, ?, ?)", *row)
            self._keep_newest("proposals", _TURNED_DOWN_KEPT, "status IN ('refused', 'rejected')")
            self._keep_newest("proposals", 2 * MAX_SKILLS, "status NOT IN ('refused', 'rejected')")

    def get(self, digest: str) -> Proposal | None:
        body = self._value("SELECT body FROM proposals WHERE digest = ?", digest)
        return Proposal.model_validate_json(body) if body else None

    def by_digest(self, *statuses: Status) -> dict[str, Proposal]:
        """The latest last. With no status, all."""
        where = f"WHERE status {among(statuses)}" if statuses else ""
        rows = self._select(f"SELECT digest, body FROM proposals {where} ORDER BY seq", *statuses)
        return {digest: Proposal.model_validate_json(body) for digest, body in rows}

    def follow_renaming(self, old: str, new: str) -> None:
        for each in self.by_digest("added").values():
            if each.name_in_bank == old:
                self.put(each.model_copy(update={"renamed": new}))

    def written_from(self, questions: set[str]) -> list[Proposal]:
        """Those from these questions, which they may quote, that have not reached the bank."""
        waiting = self.by_digest("pending", "refused", "rejected", "untested", "passed")
        return [each for each in waiting.values() if questions.intersection(each.sources)]

    def remove(self, proposal: Proposal) -> None:
        self._execute("DELETE FROM proposals WHERE digest = ?", proposal.skill.digest)

    def mark(self, name: Mark) -> float:
        return float(self._value("SELECT value FROM evolver_marks WHERE name = ?", name) or 0)

    def set_mark(self, name: Mark, value: float) -> None:
        self._execute("REPLACE INTO evolver_marks VALUES (?, ?)", name, value)
