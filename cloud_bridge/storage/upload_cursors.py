"""How far each device's uploads have got, so that a restored bridge can ask for what it lost."""

import sqlite_utils
from sqlite_utils import Migrations

from cloud_bridge.storage.store import Store, Table
from saccade.wire import UploadCursor

_KEPT = 1000

schema = Migrations("marks")


@schema()
def m001_marks(db: sqlite_utils.Database) -> None:
    db.execute(
        """CREATE TABLE marks (
            device TEXT NOT NULL, store TEXT NOT NULL, mark INTEGER NOT NULL,
            PRIMARY KEY (device, store))"""
    )


class UploadCursorStore(Store):
    tables = (Table("marks", "never", export=None),)

    def advance(self, device: str, theirs: UploadCursor, stored_more: bool) -> int | None:
        """Return the mark known here if the device has got further than that."""
        key = [device, theirs.store]
        with self._database.write() as db:
            row = db.execute(
                "SELECT mark FROM marks WHERE device = ? AND store = ?", key
            ).fetchone()
            known: int = row[0] if row else 0
            if known < theirs.mark:
                return known
            if stored_more and known == theirs.mark:
                db.execute("REPLACE INTO marks VALUES (?, ?, ?)", [*key, known + 1])
                if not row:
                    db.execute(
                        """DELETE FROM marks WHERE rowid NOT IN (
                            SELECT rowid FROM marks ORDER BY rowid DESC LIMIT ?)""",
                        [_KEPT],
                    )
        return None
