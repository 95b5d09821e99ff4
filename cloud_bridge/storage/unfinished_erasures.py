"""The store of the erasures that have begun and not ended, which outlasts a crash."""

from cloud_bridge.storage.store import Store, Table
from saccade.database import Schema

schema = Schema("unfinished_erasures")
schema.add("m001_unfinished", "CREATE TABLE unfinished_erasures (id TEXT PRIMARY KEY)")


class UnfinishedErasures(Store):
    """The ids of the erasures that may still have something to take."""

    tables = (Table("unfinished_erasures", "never", export=None),)

    def add(self, id: str) -> None:
        self._execute("INSERT OR IGNORE INTO unfinished_erasures VALUES (?)", id)

    def remove(self, id: str) -> None:
        self._execute("DELETE FROM unfinished_erasures WHERE id = ?", id)

    def ids(self) -> list[str]:
        return [id for (id,) in self._select("SELECT id FROM unfinished_erasures")]
