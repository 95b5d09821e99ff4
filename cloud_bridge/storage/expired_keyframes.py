"""The store of the times of keyframes that have gone, but of which an answer may have a copy."""

from collections.abc import Callable, Sequence

from cloud_bridge.core.times import Moment
from cloud_bridge.storage.store import Store, Table, among
from cloud_bridge.storage.time_conditions import covered_ids
from saccade.database import Schema
from saccade.wire import BootSpan, DeviceTime

schema = Schema("expired_keyframes")
schema.add(
    "m001_expired_keyframes",
    """CREATE TABLE expired_keyframes (
            id TEXT PRIMARY KEY, boot TEXT NOT NULL, t REAL NOT NULL, utc REAL NOT NULL,
            certain INTEGER NOT NULL)""",
    """CREATE TRIGGER keyframe_expired AFTER DELETE ON keyframes
        WHEN EXISTS (SELECT 1 FROM turn_uses WHERE id = old.id) BEGIN
            REPLACE INTO expired_keyframes VALUES (old.id, old.boot, old.t, old.utc, old.certain);
        END""",
)


class ExpiredKeyframes(Store):
    """The keyframes that went for their age or for room, by which an erasure finds their copies."""

    tables = (Table("expired_keyframes", "by time", export=None),)

    def within(
        self,
        spans: Sequence[BootSpan],
        utc: tuple[float, float] | None,
        covered: Callable[[DeviceTime, Moment], bool],
        most: int | None,
    ) -> list[str]:
        with self._database.read() as db:
            return covered_ids(db, "expired_keyframes", spans, utc, covered, most)

    def remove(self, ids: Sequence[str]) -> None:
        self._execute(f"DELETE FROM expired_keyframes WHERE id {among(ids)}", *ids)

    def remove_unused(self) -> None:
        used = "SELECT 1 FROM turn_uses WHERE turn_uses.id = expired_keyframes.id"
        self._execute(f"DELETE FROM expired_keyframes WHERE NOT EXISTS ({used})")
