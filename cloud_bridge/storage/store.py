"""The base class of every store, and the declarations of how tables are erased and exported."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sized
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from saccade.database import Database
from saccade.folder import Folder

_ROWS_AT_ONCE = 200
_ENDINGS = {b"R": "webp", b"\x89": "png"}  # by the first byte; any other picture is a JPEG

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
    """A group of tables in a database, and the queries on them. Every method of a store blocks."""

    tables: ClassVar[tuple[Table, ...]] = ()

    def __init__(self, database: Database) -> None:
        self._database = database

    def export(self) -> Iterator[ExportFile]:
        for table in self.tables:
            if table.export and table.columns:
                yield table.export, json_lines(self._rows(table.name, table.columns))

    def _select(self, query: str, *values: object) -> list[Any]:
        with self._database.read() as db:
            return db.execute(query, values).fetchall()

    def _value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None if there is no row."""
        return next((row[0] for row in self._select(query, *values)), None)

    def _execute(self, statement: str, *values: object) -> sqlite3.Cursor:
        with self._database.write() as db:
            return db.execute(statement, values)

    def _keep_newest(self, table: str, count: int, where: str = "1", *values: object) -> None:
        old = f"SELECT rowid FROM {table} WHERE {where} ORDER BY rowid DESC LIMIT -1 OFFSET ?"
        self._execute(f"DELETE FROM {table} WHERE rowid IN ({old})", *values, count)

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
        yield f"{name}.{_ENDINGS.get(picture[:1], 'jpg')}", [picture]


def export_folder(top: str, folder: Folder) -> Iterator[ExportFile]:
    def pieces(name: str) -> Iterator[bytes]:
        with suppress(FileNotFoundError), folder.exact_path(name).open("rb") as file:
            yield from iter(lambda: file.read(256_000), b"")

    for name in folder.sizes():
        yield f"{top}/{name}".encode(errors="replace").decode(), pieces(name)


def among(values: Sized) -> str:
    """An IN clause with a placeholder for each value."""
    return f"IN ({', '.join('?' * len(values))})"
