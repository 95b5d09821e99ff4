"""The evolver's proposals, and how far its rounds have got. The ledger's schema has the tables."""

from typing import Literal

from pydantic import BaseModel

from cloud_bridge.storage.store import Store, Table
from saccade.skills.skill import MAX_SKILLS, Skill, parse_skill

_TURNED_DOWN_KEPT = 500

ProposalStatus = Literal[
    "pending", "refused", "rejected", "untested", "passed", "added", "archived"
]
"""Waiting for its replay, stopped by a filter, harmful, too few questions, waiting for the owner,
in the bank, pruned."""

Mark = Literal["round_at", "pruned_at_question"]


class Proposal(BaseModel):
    """Questions are cited by id: `sources` it was written from, `replayed` it was tried on.

    Its utility counts only questions after `since`, so that a restored skill starts afresh.
    """

    files: dict[str, str]
    status: ProposalStatus
    reason: str
    sources: list[str] = []
    replayed: list[str] = []
    since: int = 0

    @property
    def skill(self) -> Skill:
        return parse_skill(self.files)

    @property
    def outcome(self) -> str:
        return f"{self.status}: {self.reason}"

    def now(self, status: ProposalStatus, reason: str, **more: object) -> "Proposal":
        return self.model_copy(update={"status": status, "reason": reason, **more})


class ProposalStore(Store):
    tables = (
        Table("proposals", "with everything", "proposals.jsonl", "body AS line"),
        Table("evolver_marks", "with everything", export=None),
    )

    def put(self, proposal: Proposal) -> None:
        with self._database.write() as db:
            db.execute(
                "REPLACE INTO proposals (digest, status, body) VALUES (?, ?, ?)",
                [proposal.skill.digest, proposal.status, proposal.model_dump_json()],
            )
            for which, count in (("IN", _TURNED_DOWN_KEPT), ("NOT IN", 2 * MAX_SKILLS)):
                db.execute(
                    f"""DELETE FROM proposals WHERE seq IN (
                        SELECT seq FROM proposals WHERE status {which} ('refused', 'rejected')
                        ORDER BY seq DESC LIMIT -1 OFFSET ?)""",
                    [count],
                )

    def get(self, digest: str) -> Proposal | None:
        with self._database.read() as db:
            row = db.execute("SELECT body FROM proposals WHERE digest = ?", [digest]).fetchone()
        return Proposal.model_validate_json(row[0]) if row else None

    def by_digest(self, *statuses: ProposalStatus) -> dict[str, Proposal]:
        """The latest last. With no status, all."""
        marks = ", ".join("?" * len(statuses))
        where = f"WHERE status IN ({marks})" if statuses else ""
        with self._database.read() as db:
            rows = db.execute(f"SELECT digest, body FROM proposals {where} ORDER BY seq", statuses)
            return {digest: Proposal.model_validate_json(body) for digest, body in rows}

    def drop_written_from(self, questions: set[str]) -> None:
        """Those that never reached the bank, since a refused one may quote an answer."""
        with self._database.write() as db:
            for digest, each in self.by_digest(
                "pending", "refused", "rejected", "untested", "passed"
            ).items():
                if questions.intersection(each.sources):
                    db.execute("DELETE FROM proposals WHERE digest = ?", [digest])

    def mark(self, name: Mark) -> float:
        with self._database.read() as db:
            row = db.execute("SELECT value FROM evolver_marks WHERE name = ?", [name]).fetchone()
        return float(row[0]) if row else 0.0

    def set_mark(self, name: Mark, value: float) -> None:
        with self._database.write() as db:
            db.execute("REPLACE INTO evolver_marks VALUES (?, ?)", [name, value])
