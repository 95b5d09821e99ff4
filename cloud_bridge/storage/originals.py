"""The store of the originals that the owner shares, for evolving views."""

from collections.abc import Iterator

from cloud_bridge.storage.store import ExportFile, Store, Table, picture_file
from saccade.database import Schema

_WANTED_AT_ONCE = 4

schema = Schema("originals")
# One lasts as long as its question's verdict, so "forget that" erases it.
schema.add(
    "m001_originals",
    "CREATE TABLE originals (id TEXT PRIMARY KEY, picture BLOB)",
    """CREATE TRIGGER original_removed AFTER DELETE ON cases BEGIN
            DELETE FROM originals WHERE id = old.id; END""",
    """CREATE TRIGGER original_forgotten AFTER UPDATE ON cases WHEN new.verdict IS NULL BEGIN
            DELETE FROM originals WHERE id = old.id; END""",
)


class OriginalStore(Store):
    """The full-size photos of a wearer's judged questions."""

    tables = (Table("originals", "by time", "answers/*/original.*"),)

    def wanted(self, device: str) -> list[str]:
        """Of this device's questions, those with a known answer that it has not yet sent."""
        query = """SELECT id FROM cases JOIN answers USING (id)
        WHERE verdict IS NOT NULL AND id NOT IN (SELECT id FROM originals)
        AND json_array_length(body, '$.truths') AND json_extract(exchange, '$.device') = ?
        LIMIT ?"""
        return [id for (id,) in self._select(query, device, _WANTED_AT_ONCE)]

    def add(self, id: str, picture: bytes | None) -> None:
        """Store an original. No picture means that it is gone, and is not to be asked for again."""
        judged = "SELECT id, ? FROM cases WHERE id = ? AND verdict IS NOT NULL"
        self._execute(f"INSERT OR IGNORE INTO originals {judged}", picture, id)

    def ids(self) -> set[str]:
        return {id for (id,) in self._select("SELECT id FROM originals WHERE picture NOT NULL")}

    def get(self, id: str) -> bytes | None:
        picture: bytes | None = self._value("SELECT picture FROM originals WHERE id = ?", id)
        return picture

    def export(self) -> Iterator[ExportFile]:
        for id in sorted(self.ids()):
            yield from picture_file(f"answers/{id}/original", self.get(id))
