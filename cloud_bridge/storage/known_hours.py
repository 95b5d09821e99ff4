"""The store of the hours that are known to have passed, by which a wrong clock is told."""

from cloud_bridge.storage.store import Store, Table
from cloud_bridge.storage.turns import ASKED_AT
from saccade.database import Schema

_HOUR_S = 3600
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
        query = "SELECT hour * ?1 FROM known_hours WHERE hour * ?1 <= ?2 ORDER BY hour DESC"
        for (earlier,) in self._select(query, _HOUR_S, now):
            if now - earlier <= longest_gap_s:
                if now - earlier >= seconds:
                    return now - seconds
                seconds -= now - earlier
            now = earlier
        return None

    def expire(self, before: float) -> None:
        """Forget earlier hours, but for the last: the next count has to reach it."""
        last = "SELECT max(hour) FROM known_hours WHERE hour <= ?"
        self._execute(f"DELETE FROM known_hours WHERE hour < ({last})", before / _HOUR_S)
