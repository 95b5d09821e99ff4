"""The store of the times of keyframes that have gone, but of which an answer may have a copy."""

from cloud_bridge.storage.dated import DatedStore
from cloud_bridge.storage.store import Table
from saccade.database import Schema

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


class ExpiredKeyframes(DatedStore):
    """The keyframes that went for their age or for room, by which an erasure finds their copies."""

    tables = (Table("expired_keyframes", "by time", export=None),)

    def remove_unused(self) -> None:
        used = "SELECT 1 FROM turn_uses WHERE turn_uses.id = expired_keyframes.id"
        self._execute(f"DELETE FROM expired_keyframes WHERE NOT EXISTS ({used})")
