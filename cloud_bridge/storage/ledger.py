"""The books: what each job has spent, the owner's caps, and the evolver's proposals and rounds."""

import math
import time
from collections.abc import Sequence
from typing import Literal

import sqlite_utils
from pydantic import BaseModel
from sqlite_utils import Migrations

from saccade.database import Database
from saccade.skills.skill import MAX_SKILLS, Skill, parse_skill

DAY_S = 86_400
_TURNED_DOWN_KEPT = 500

Status = Literal["pending", "refused", "rejected", "untested", "passed", "added", "archived"]
"""Waiting for its replay, stopped by a filter, harmful, too few questions, waiting for the owner,
in the bank, pruned."""

Job = Literal["questions", "index", "evolver", "agent"]
Mark = Literal["round_at", "retry_at", "pruned_at_question"]

schema = Migrations("ledger")


@schema()
def m001_ledger(db: sqlite_utils.Database) -> None:
    for statement in (
        """CREATE TABLE proposals (
            seq INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, status TEXT NOT NULL,
            body TEXT NOT NULL)""",
        "CREATE TABLE evolver_marks (name TEXT PRIMARY KEY, value REAL NOT NULL)",
        "CREATE TABLE calls (job TEXT NOT NULL, at REAL NOT NULL, dollars REAL)",
        "CREATE INDEX calls_by_time ON calls (job, at)",
    ):
        db.execute(statement)


@schema()
def m002_caps(db: sqlite_utils.Database) -> None:
    db.execute("CREATE TABLE caps (job TEXT PRIMARY KEY, dollars REAL NOT NULL)")


class Proposal(BaseModel):
    """Questions are cited by id: `sources` it was written from, `replayed` it was tried on.

    Its utility counts only questions after `since`, so that a restored skill starts afresh.
    """

    files: dict[str, str]
    status: Status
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

    def now(self, status: Status, reason: str, **more: object) -> "Proposal":
        return self.model_copy(update={"status": status, "reason": reason, **more})


class Ledger:
    """Calls are booked to a `job`, each of which has its own cap."""

    def __init__(self, database: Database, job: Job = "evolver") -> None:
        self.job = job
        self._database = database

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

    def proposals(self, *statuses: Status) -> dict[str, Proposal]:
        """By digest, the latest last. With no status, all."""
        marks = ", ".join("?" * len(statuses))
        where = f"WHERE status IN ({marks})" if statuses else ""
        with self._database.read() as db:
            rows = db.execute(f"SELECT digest, body FROM proposals {where} ORDER BY seq", statuses)
            return {digest: Proposal.model_validate_json(body) for digest, body in rows}

    def drop_written_from(self, questions: set[str]) -> None:
        """Those that never reached the bank, since a refused one may quote an answer."""
        with self._database.write() as db:
            for digest, each in self.proposals(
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

    def own_cap(self) -> float | None:
        """Dollars in 24 hours, if the owner has set that on the page."""
        with self._database.read() as db:
            row = db.execute("SELECT dollars FROM caps WHERE job = ?", [self.job]).fetchone()
        return float(row[0]) if row else None

    def set_own_cap(self, dollars: float | None) -> None:
        with self._database.write() as db:
            db.execute("DELETE FROM caps WHERE job = ?", [self.job])
            db.execute("INSERT INTO caps SELECT ?1, ?2 WHERE ?2 NOT NULL", [self.job, dollars])

    def cap(self, of_the_bridge: float | None) -> float:
        return min((c for c in (of_the_bridge, self.own_cap()) if c is not None), default=math.inf)

    def begin_call(self) -> int:
        """A call is booked before it is made, so that one that is cut off still counts."""
        with self._database.write() as db:
            for old in ("at < ?2 - ?3", "at > ?2 + ?3"):
                delete = f"DELETE FROM calls WHERE job = ?1 AND {old}"
                db.execute(delete, [self.job, time.time(), 30 * DAY_S])
            insert = "INSERT INTO calls VALUES (?, ?, NULL)"
            return db.execute(insert, [self.job, time.time()]).lastrowid or 0

    def end_call(self, call: int, dollars: float | None) -> None:
        with self._database.write() as db:
            db.execute("UPDATE calls SET dollars = ? WHERE rowid = ?", [dollars, call])

    def add_calls(self, dollars: Sequence[float | None]) -> None:
        with self._database.write():
            for each in dollars:
                self.end_call(self.begin_call(), each)

    def spent(self, days: float = 1) -> tuple[int, float, int]:
        """Calls, their dollars, and how many of the calls have no known price."""
        with self._database.read() as db:
            calls, dollars, priced = db.execute(
                """SELECT count(*), total(dollars), count(dollars) FROM calls
                WHERE job = ?1 AND at > ?2 - ?3 AND at < ?2 + ?3""",
                [self.job, time.time(), days * DAY_S],
            ).fetchone()
        return calls, dollars, calls - priced
