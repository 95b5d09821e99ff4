"""The base class of the small stores whose rows an erasure takes by their own time."""

from collections.abc import Callable, Sequence

from cloud_bridge.core.times import Moment
from cloud_bridge.storage.store import Store, among
from cloud_bridge.storage.time_conditions import covered_ids
from saccade.wire import BootSpan, DeviceTime

DATED_COLUMNS = """id TEXT PRIMARY KEY, boot TEXT NOT NULL, t REAL NOT NULL, utc REAL NOT NULL,
            certain INTEGER NOT NULL"""
"""Released migrations use this, so it must never change."""


class DatedStore(Store):
    """A store whose first table begins with the `DATED_COLUMNS`."""

    def within(
        self,
        spans: Sequence[BootSpan],
        utc: tuple[float, float] | None,
        covered: Callable[[DeviceTime, Moment], bool],
        most: int | None,
    ) -> list[str]:
        with self._database.read() as db:
            return covered_ids(db, self.tables[0].name, spans, utc, covered, most)

    def remove(self, ids: Sequence[str]) -> None:
        self._execute(f"DELETE FROM {self.tables[0].name} WHERE id {among(ids)}", *ids)

    def _insert(self, id: str, at: DeviceTime, moment: Moment, *more: object) -> None:
        row = (id, at.boot, at.t, moment.utc, moment.certain, *more)
        self._execute(
            f"REPLACE INTO {self.tables[0].name} VALUES ({', '.join('?' * len(row))})", *row
        )
