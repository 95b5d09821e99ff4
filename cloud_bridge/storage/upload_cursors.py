"""The store of upload cursors, by which a restored bridge can ask for what it lost."""

from cloud_bridge.storage.store import Store, Table
from saccade.database import Schema
from saccade.wire import UploadCursor

_KEPT = 1000

schema = Schema("marks")
schema.add(
    "m001_marks",
    """CREATE TABLE marks (
            device TEXT NOT NULL, store TEXT NOT NULL, mark INTEGER NOT NULL,
            PRIMARY KEY (device, store))""",
)


class UploadCursorStore(Store):
    """The number of uploads that have been stored from each of a wearer's devices."""

    tables = (Table("marks", "never", export=None),)

    def follows_on(self, device: str, theirs: UploadCursor) -> bool:
        """Whether this is the store that the device last used, and no earlier state of it."""
        last = "SELECT store, mark FROM marks WHERE device = ? ORDER BY rowid DESC LIMIT 1"
        rows = self._select(last, device)
        return all(store == theirs.store and mark <= theirs.mark for store, mark in rows)

    def advance(self, device: str, theirs: UploadCursor, stored_more: bool) -> int | None:
        """Count an upload. If the device has got further, return the cursor to resend from.

        If it has gone back, as a restored SD card does, the count goes back with it.
        """
        key = device, theirs.store
        with self._database.write():
            query = "SELECT mark FROM marks WHERE device = ? AND store = ?"
            known: int = self._value(query, *key) or 0
            mark = known if known < theirs.mark else theirs.mark + stored_more
            self._execute("REPLACE INTO marks VALUES (?, ?, ?)", *key, mark)
            self._keep_newest("marks", _KEPT)
        return known if known < theirs.mark else None
