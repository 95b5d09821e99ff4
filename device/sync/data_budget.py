"""The wearer's daily budget of mobile data, spread over the day."""

import math
from dataclasses import dataclass

from device.storage.database import retried
from device.system import clock
from device.system.clock import DAY_S
from saccade.database import Database

# A period, and the share of the budget that it may take: enough for twelve hours of wearing.
_PERIODS = ((DAY_S, 1), (3600, 1 / 12), (600, 1 / 48))
MAX_THRESHOLD_SCALE = 2.5
_WORTH_A_WRITE = 100_000


@dataclass(frozen=True)
class RemainingBudget:
    """What is left of the data budget: the bytes that may go `now`, and in all `today`.

    As it runs low, `threshold_scale` rises from 1, and the gate keeps fewer frames.
    """

    now: float = math.inf
    today: float = math.inf
    threshold_scale: float = 1.0

    @property
    def limited(self) -> bool:
        return self.today < math.inf


class DataBudget:
    """A ledger of the bytes sent over metered links, against a limit of `daily_mb`.

    A day is any 24 hours by the bridge's clock, which unlike the Pi's runs while it is off.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self.booted_utc: float | None = None
        self._unbooked = 0
        self.daily_mb: float | None = None

    def set_time(self, utc: float) -> None:
        self.booted_utc = utc - clock.seconds()

    @retried
    def used(self) -> float:
        """Bytes in the last 24 hours, or in the ledger's last 24 if the time is not known."""
        now = None if self.booted_utc is None else self.booted_utc + clock.seconds()
        with self._database.read() as db:
            since = "SELECT total(bytes) FROM spending WHERE ?1 IS NULL OR utc > ?1 - ?2"
            return float(db.execute(since, [now, DAY_S]).fetchone()[0]) + self._unbooked

    def book(self, spent: int, daily_mb: float | None) -> RemainingBudget:
        """Add these bytes to the ledger and say what is left of `daily_mb`. It blocks."""
        self._unbooked += spent
        self.daily_mb = daily_mb
        return self._write_ledger()

    @retried
    def _write_ledger(self) -> RemainingBudget:
        if self.daily_mb is None and (self._unbooked < _WORTH_A_WRITE or self.booted_utc is None):
            return RemainingBudget()
        if self.booted_utc is None:
            return RemainingBudget(0, 0)
        now = self.booted_utc + clock.seconds()
        with self._database.write() as db:
            if self._unbooked:
                db.execute("INSERT INTO spending VALUES (?, ?)", [now, self._unbooked])
                db.execute("DELETE FROM spending WHERE utc <= ?", [now - DAY_S])
            # Or a bridge whose clock was once ahead would use up the budget for that long.
            db.execute("UPDATE spending SET utc = ?1 WHERE utc > ?1 + 60", [now])
            since = "SELECT total(bytes) FROM spending WHERE utc > ?"
            used = [db.execute(since, [now - period]).fetchone()[0] for period, _ in _PERIODS]
        self._unbooked = 0
        if self.daily_mb is None:
            return RemainingBudget()
        limits = [self.daily_mb * 1e6 * share for _, share in _PERIODS]
        left = [limit - spent for limit, spent in zip(limits, used, strict=True)]
        fullest = max(spent / (limit or 1) for limit, spent in zip(limits, used, strict=True))
        pressure = min(max(2 * fullest - 1, 0), 1)
        return RemainingBudget(min(left), left[0], 1 + (MAX_THRESHOLD_SCALE - 1) * pressure)
