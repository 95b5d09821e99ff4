"""The copying of what must not be lost, when one database takes over from another."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from device.storage import erasure
from device.storage.schema import insert
from saccade.wire import AnyRecord, BadMessage, Erasure, Question, unpack

_SEARCHED = 400_000  # more rows than a full store has


def copy_waiting(old: sqlite3.Connection, new: sqlite3.Connection) -> None:
    """Copy the questions and records that can still be read, and the data that has been used."""
    with new:
        for (body,) in _readable(old, "questions", "body"):
            with suppress(BadMessage, TypeError):
                insert(new, "questions", unpack(Question, body), body)
        for (body,) in _readable(old, "outbox", "body"):
            with suppress(BadMessage, TypeError):
                insert(new, "outbox", unpack(AnyRecord, body).root, body)
        with suppress(sqlite3.Error, BadMessage, TypeError):  # erasures that `new` has missed
            asked = "SELECT body FROM {} WHERE kind = 'erasure'"
            for (body,) in old.execute(f"{asked.format('outbox')} UNION {asked.format('sent')}"):
                erasure.delete(new, unpack(Erasure, body).spans)
        _copy_spending(old, new)
    new.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def copy_bank_and_spending(old: sqlite3.Connection, new: sqlite3.Connection) -> None:
    """Copy the skill bank and the data that has been used, so that the data budget holds."""
    with new:
        for table, places in (("skills", "?, ?"), ("bank_versions", "?, ?, ?, ?, ?, ?")):
            new.executemany(f"INSERT INTO {table} VALUES ({places})", _readable(old, table, "*"))
        _copy_spending(old, new)


def _copy_spending(old: sqlite3.Connection, new: sqlite3.Connection) -> None:
    known = set(new.execute("SELECT utc, bytes FROM spending"))
    rows = set(_readable(old, "spending", "utc + 0, bytes + 0")) - known
    new.executemany("INSERT OR IGNORE INTO spending VALUES (?, ?)", rows)


def _readable(db: sqlite3.Connection, table: str, columns: str) -> Iterator[Any]:
    """The rows that can be read, one by one, since a scan would end at the first damaged page."""
    ends = []
    for order in ("ASC", "DESC"):
        with suppress(sqlite3.Error, ValueError):
            ends += db.execute(f"SELECT rowid FROM {table} ORDER BY 1 {order} LIMIT 1").fetchall()
    if not ends:
        return
    (first,), (last,) = ends[0], ends[-1]
    if len(ends) == 1:  # the other end is lost
        first, last = max(first - _SEARCHED // 2, 1), last + _SEARCHED // 2
    for row in range(max(first, last - _SEARCHED), last + 1):
        with suppress(sqlite3.Error, ValueError):
            yield from db.execute(
                f"SELECT {columns} FROM {table} WHERE rowid = ?", [row]
            ).fetchall()
