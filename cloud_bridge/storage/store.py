"""The base of every store, and how each of its tables is erased and exported."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from cloud_bridge.core.images import media_type
from saccade.database import Database
from saccade.folder import Folder

_ROWS_AT_ONCE = 200
_ENDINGS = {"image/webp": "webp", "image/jpeg": "jpg", "image/png": "png"}

ExportFile = tuple[str, Iterable[bytes]]
"""A path in the export, and its content in pieces."""


@dataclass(frozen=True)
class Table:
    """A table's declaration of how its rows are erased and exported. Every table needs one.

    Rows are `erased` "by time" with the time range that they come from, "with everything" only
    when the owner deletes all, or "never" if they hold nothing that was seen or said.

    `export` is their path in an export, or None for bookkeeping. With `columns`, it is a file of
    JSON lines; a column named `line` is the whole line. Without, the store writes it itself.
    """

    name: str
    erased: Literal["by time", "with everything", "never"]
    export: str | None
    columns: str = ""


class Store:
    """One part of a wearer's database. Every method of a store blocks."""

    tables: ClassVar[tuple[Table, ...]]

    def __init__(self, database: Database) -> None:
        self._database = database

    def export(self) -> Iterator[ExportFile]:
        for table in self.tables:
            if table.export and table.columns:
                yield table.export, json_lines(self._rows(table.name, table.columns))

    def _rows(self, table: str, columns: str) -> Iterator[dict[str, Any]]:
        """Read a table in batches, so that questions are still answered meanwhile."""
        query = f"SELECT rowid AS row, {columns} FROM {table} t WHERE rowid > ? ORDER BY 1 LIMIT ?"
        last = 0
        while True:
            with self._database.read() as db:
                rows = [*db.query(query, [last, _ROWS_AT_ONCE])]
            if not rows:
                return
            for row in rows:
                last = row.pop("row")
                yield json.loads(row["line"]) if "line" in row else row


def json_lines(rows: Iterable[dict[str, Any]]) -> Iterator[bytes]:
    return (json.dumps(row).encode() + b"\n" for row in rows)


def picture_file(name: str, picture: bytes | None) -> Iterator[ExportFile]:
    if picture:  # unless it has been erased meanwhile
        yield f"{name}.{_ENDINGS[media_type(picture)]}", [picture]


def export_folder(top: str, folder: Folder) -> Iterator[ExportFile]:
    def pieces(name: str) -> Iterator[bytes]:
        with suppress(FileNotFoundError), folder.exactly(name).open("rb") as file:
            yield from iter(lambda: file.read(256_000), b"")

    for name in folder.sizes():
        yield f"{top}/{name}".encode(errors="replace").decode(), pieces(name)
