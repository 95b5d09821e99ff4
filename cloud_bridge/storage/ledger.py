"""The store of model calls and their cost, and of the owner's caps."""

import math
import time
from contextlib import AbstractContextManager
from typing import Literal

from cloud_bridge.core.times import DAY_S
from cloud_bridge.storage.store import Store, Table
from saccade.database import Database, Schema

JobName = Literal["questions", "index", "evolver", "agent"]

schema = Schema("ledger")
schema.add(
    "m001_ledger",
    """CREATE TABLE proposals (
            seq INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, status TEXT NOT NULL,
            body TEXT NOT NULL)""",
    "CREATE TABLE evolver_marks (name TEXT PRIMARY KEY, value REAL NOT NULL)",
    "CREATE TABLE calls (job TEXT NOT NULL, at REAL NOT NULL, dollars REAL)",
    "CREATE INDEX calls_by_time ON calls (job, at)",
)
schema.add("m002_caps", "CREATE TABLE caps (job TEXT PRIMARY KEY, dollars REAL NOT NULL)")
schema.add("m003_estimates", "ALTER TABLE calls ADD COLUMN estimate REAL")

_RECENT = "FROM calls WHERE job = ?1 AND at > ?2 - ?3 AND at < ?2 + ?3"


class Ledger(Store):
    """The model calls that one job has made for a wearer, and the owner's cap on that job.

    A call has its `dollars` if its cost is known, and otherwise an `estimate`.
    """

    tables = (
        Table("calls", "never", "calls.jsonl", "job, at, dollars, estimate"),
        Table("caps", "never", "caps.jsonl", "job, dollars"),
    )

    def __init__(self, database: Database, job: JobName) -> None:
        super().__init__(database)
        self.job = job

    def own_cap(self) -> float | None:
        """Dollars in 24 hours, if the owner has set that on the page."""
        dollars: float | None = self._value("SELECT dollars FROM caps WHERE job = ?", self.job)
        return dollars

    def set_own_cap(self, dollars: float | None) -> None:
        with self._database.write() as db:
            db.execute("DELETE FROM caps WHERE job = ?", [self.job])
            db.execute("INSERT INTO caps SELECT ?1, ?2 WHERE ?2 NOT NULL", [self.job, dollars])

    def cap(self, of_the_bridge: float | None) -> float:
        return min((c for c in (of_the_bridge, self.own_cap()) if c is not None), default=math.inf)

    def transaction(self) -> AbstractContextManager[object]:
        """A span in which no other call is booked, by any thread or process."""
        return self._database.write()

    def begin_call(self, estimate: float = 0) -> int:
        """Book a call before it is made, so that one that is cut off still counts."""
        with self._database.write() as db:
            for old in ("at < ?2 - ?3", "at > ?2 + ?3"):
                delete = f"DELETE FROM calls WHERE job = ?1 AND {old}"
                db.execute(delete, [self.job, time.time(), 30 * DAY_S])
            insert = "INSERT INTO calls (job, at, estimate) VALUES (?, ?, ?)"
            return db.execute(insert, [self.job, time.time(), estimate]).lastrowid or 0

    def end_call(self, call: int, dollars: float | None, estimate: float = 0) -> None:
        update = "UPDATE calls SET dollars = ?, estimate = ? WHERE rowid = ?"
        self._execute(update, dollars, estimate if dollars is None else None, call)

    def counted(self, days: float = 1) -> float:
        """The dollars that count against a cap: those that are known, and the estimates."""
        query = f"SELECT total(coalesce(dollars, estimate)) {_RECENT}"
        return float(self._value(query, self.job, time.time(), days * DAY_S))

    def spent(self, days: float = 1) -> tuple[int, float, int]:
        """Calls, their known dollars, and how many of the calls have no known cost."""
        query = f"SELECT count(*), total(dollars), count(dollars) {_RECENT}"
        [(calls, dollars, priced)] = self._select(query, self.job, time.time(), days * DAY_S)
        return calls, dollars, calls - priced
