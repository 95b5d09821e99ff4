"""The wearer's daily data allowance, spread over the day."""

import math
from dataclasses import dataclass

import sqlite_utils
from sqlite_utils import Migrations

from device.system import clock
from saccade.database import Database

DAY_S = 86_400
# A span, and the share of the allowance that it may take: enough for twelve hours of wearing.
_SPANS = ((DAY_S, 1), (3600, 1 / 12), (600, 1 / 48))
MAX_THRIFT = 2.5
_WORTH_A_WRITE = 100_000

schema = Migrations("allowance")


@schema()
def m001_spending(db: sqlite_utils.Database) -> None:
    db.execute("CREATE TABLE spending (utc REAL NOT NULL, bytes INTEGER NOT NULL)")


@dataclass(frozen=True)
class RemainingBudget:
    """Bytes that may be spent `now` to keep the pace, and in all `today`."""

    now: float = math.inf
    today: float = math.inf
    thrift: float = 1.0

    @property
    def limited(self) -> bool:
        return self.today < math.inf


class DataBudget:
    """A day is any 24 hours by the bridge's clock, which unlike the Pi's runs while it is off."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.booted_utc: float | None = None
        self._unbooked = 0
        self.daily_mb: float | None = None

    def set_time(self, utc: float) -> None:
        self.booted_utc = utc - clock.seconds()

    def used(self) -> float:
        """Bytes in the last 24 hours, or in the ledger's last 24 if the time is not known."""
        now = None if self.booted_utc is None else self.booted_utc + clock.seconds()
        with self._database.read() as db:
            since = "SELECT total(bytes) FROM spending WHERE ?1 IS NULL OR utc > ?1 - ?2"
            return float(db.execute(since, [now, DAY_S]).fetchone()[0]) + self._unbooked

    def book(self, spent: int) -> RemainingBudget:
        """Add these bytes to the ledger and say what is left. It blocks."""
        self._unbooked += spent
        if self.daily_mb is None and (self._unbooked < _WORTH_A_WRITE or self.booted_utc is None):
            return RemainingBudget()
        if self.booted_utc is None:
            return RemainingBudget(0, 0)
        now = self.booted_utc + clock.seconds()
        with self._database.write() as db:
            if self._unbooked:
                db.execute("INSERT INTO spending VALUES (?, ?)", [now, self._unbooked])
                db.execute("DELETE FROM spending WHERE utc <= ?", [now - DAY_S])
            # Or a bridge whose clock was once ahead would use up the allowance for that long.
            db.execute("UPDATE spending SET utc = ?1 WHERE utc > ?1 + 60", [now])
            since = "SELECT total(bytes) FROM spending WHERE utc > ?"
            used = [db.execute(since, [now - span]).fetchone()[0] for span, _ in _SPANS]
        self._unbooked = 0
        if self.daily_mb is None:
            return RemainingBudget()
        limits = [self.daily_mb * 1e6 * share for _, share in _SPANS]
        left = [limit - spent for limit, spent in zip(limits, used, strict=True)]
        fullest = max(spent / (limit or 1) for limit, spent in zip(limits, used, strict=True))
        pressure = min(max(2 * fullest - 1, 0), 1)
        return RemainingBudget(min(left), left[0], 1 + (MAX_THRIFT - 1) * pressure)
