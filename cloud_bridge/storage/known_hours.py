"""The store of the hours that are known to have passed, by which a wrong clock is told."""

from itertools import pairwise

from cloud_bridge.core.times import DAY_S
from cloud_bridge.storage.store import Store, Table
from cloud_bridge.storage.turns import ASKED_AT
from saccade.database import Schema

_HOUR_S = 3600
_DOUBTED_GAP_S = 4 * DAY_S  # longer than a weekend, and shorter than glasses keep their records
_NOTE = "INSERT OR IGNORE INTO known_hours SELECT CAST({} / 3600 AS INTEGER)"

schema = Schema("known_hours")
schema.add(
    "m001_known_hours",
    "CREATE TABLE known_hours (hour INTEGER PRIMARY KEY)",
    f"{_NOTE.format('utc')} FROM keyframes",
    f"{_NOTE.format(ASKED_AT)} FROM answers",
    f"CREATE TRIGGER hour_seen AFTER INSERT ON keyframes BEGIN {_NOTE.format('new.utc')}; END",
)


class KnownHours(Store):
    """The hours in which the bridge ran, or the wearer's glasses kept a keyframe."""

    tables = (Table("known_hours", "never", export=None),)

    def add(self, utc: float) -> None:
        self._execute(_NOTE.format("?"), utc)

    def count_back(self, now: float, seconds: float, longest_gap_s: float) -> float | None:
        """The time so many seconds before now, where a longer gap between hours counts as none.

        It is None if less time than that is known.
        """
        for earlier in self._before(now):
            if now - earlier <= longest_gap_s:
                if now - earlier >= seconds:
                    return now - seconds
                seconds -= now - earlier
            now = earlier
        return None

    def steady_since(self, now: float) -> float:
        """The end of the last gap of days, which may have been a jump of the clock, or else 0."""
        pairs = pairwise([now, *self._before(now)])
        return next((later for later, earlier in pairs if later - earlier > _DOUBTED_GAP_S), 0)

    def expire(self, before: float) -> None:
        """Forget earlier hours, but for the last: the next count has to reach it."""
        last = "SELECT max(hour) FROM known_hours WHERE hour <= ?"
        self._execute(f"DELETE FROM known_hours WHERE hour < ({last})", before / _HOUR_S)

    def _before(self, now: float) -> list[float]:
        """The start of each known hour up to now, the latest first."""
        query = "SELECT hour FROM known_hours WHERE hour <= ? ORDER BY hour DESC"
        return [hour * _HOUR_S for (hour,) in self._select(query, now / _HOUR_S)]
