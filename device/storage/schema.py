"""The device's tables, and which rows move along when another database takes over."""

import math
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import sqlite_utils
from sqlite_utils import Migrations

from device.storage import erasure as forgetting
from saccade.wire import AnyRecord, BadMessage, Erasure, Question, Record, unpack

_SEARCHED = 400_000  # more rows than a full store has

schema = Migrations("device")


@schema()
def m001_outbox(db: sqlite_utils.Database) -> None:
    for statement in (
        """CREATE TABLE outbox (
            seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, boot TEXT NOT NULL, t REAL NOT NULL,
            novelty REAL NOT NULL, body BLOB NOT NULL)""",
        "CREATE INDEX outbox_by_novelty ON outbox (novelty)",
        """CREATE TABLE questions (
            seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, boot TEXT NOT NULL, t REAL NOT NULL,
            body BLOB NOT NULL)""",
        """CREATE TABLE originals (
            seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, boot TEXT NOT NULL, t REAL NOT NULL,
            body BLOB NOT NULL)""",
        "CREATE TABLE counts (name TEXT PRIMARY KEY, value INTEGER NOT NULL)",
        "INSERT INTO counts VALUES ('bytes_held', 0)",
    ):
        db.execute(statement)
    for table in ("outbox", "questions", "originals"):
        _count_bytes_of(db, table)


@schema()
def m002_kinds(db: sqlite_utils.Database) -> None:
    db.execute("ALTER TABLE outbox ADD COLUMN kind TEXT NOT NULL DEFAULT 'keyframe'")


@schema()
def m003_sent(db: sqlite_utils.Database) -> None:
    db.execute(
        """CREATE TABLE sent (
            seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, boot TEXT NOT NULL, t REAL NOT NULL,
            mark INTEGER NOT NULL, novelty REAL NOT NULL, kind TEXT NOT NULL, body BLOB NOT NULL)"""
    )
    _count_bytes_of(db, "sent")
    db.execute("CREATE TABLE progress (store TEXT NOT NULL, mark INTEGER NOT NULL)")
    db.execute("INSERT INTO progress VALUES (?, 0)", [secrets.token_hex(4)])


@schema()
def m004_photos(db: sqlite_utils.Database) -> None:
    db.execute(
        """CREATE TABLE photos (
            seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, boot TEXT NOT NULL, t REAL NOT NULL,
            body BLOB NOT NULL)"""
    )
    _count_bytes_of(db, "photos")


@schema()
def m005_boots(db: sqlite_utils.Database) -> None:
    db.execute(
        "CREATE TABLE boots (seq INTEGER PRIMARY KEY, boot TEXT NOT NULL UNIQUE, started REAL)"
    )
    for table in ("outbox", "questions", "originals", "sent", "photos"):
        db.execute(f"CREATE INDEX {table}_by_time ON {table} (boot, t)")


def insert(db: sqlite3.Connection, table: str, of: Record | Question, body: bytes) -> None:
    """A row with the id and the time `of` a record, unless there is one."""
    row = {"id": of.id, "boot": of.at.boot, "t": of.at.t, "body": body}
    if table == "outbox":
        novelty = math.inf if of.kind == "erasure" else getattr(of, "novelty", 0)
        row |= {"kind": of.kind, "novelty": novelty}
    columns, places = ", ".join(row), ", ".join(f":{name}" for name in row)
    db.execute(f"INSERT OR IGNORE INTO {table} ({columns}) VALUES ({places})", row)


def _count_bytes_of(db: sqlite_utils.Database, table: str) -> None:
    for event, change in (("insert", "+ length(new.body)"), ("delete", "- length(old.body)")):
        db.execute(
            f"""CREATE TRIGGER {table}_{event} AFTER {event} ON {table} BEGIN
            UPDATE counts SET value = value {change} WHERE name = 'bytes_held'; END"""
        )


def copy_waiting(old: sqlite3.Connection, new: sqlite3.Connection) -> None:
    """The questions and records that can still be read, and what has been spent."""
    with new:
        for (body,) in _readable(old, "questions", "body"):
            with suppress(BadMessage, TypeError):
                insert(new, "questions", unpack(Question, body), body)
        for (body,) in _readable(old, "outbox", "body"):
            with suppress(BadMessage, TypeError):
                insert(new, "outbox", unpack(AnyRecord, body).root, body)
        with suppress(sqlite3.Error, BadMessage, TypeError):  # the card may have missed some
            asked = "SELECT body FROM {} WHERE kind = 'erasure'"
            for (body,) in old.execute(f"{asked.format('outbox')} UNION {asked.format('sent')}"):
                forgetting.delete(new, unpack(Erasure, body).spans, questions=True)
        _copy_spending(old, new)
    new.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def copy_settings(old: sqlite3.Connection, new: sqlite3.Connection) -> None:
    """The bank and the ledger, so that the allowance holds."""
    with new:
        for table, places in (("skills", "?, ?"), ("bank_versions", "?, ?, ?, ?, ?, ?")):
            new.executemany(f"INSERT INTO {table} VALUES ({places})", _readable(old, table, "*"))
        _copy_spending(old, new)


def _copy_spending(old: sqlite3.Connection, new: sqlite3.Connection) -> None:
    known = set(new.execute("SELECT utc, bytes FROM spending"))
    rows = set(_readable(old, "spending", "utc + 0, bytes + 0")) - known
    new.executemany("INSERT OR IGNORE INTO spending VALUES (?, ?)", rows)


def _readable(db: sqlite3.Connection, table: str, columns: str) -> Iterator[Any]:
    """Row by row, since a scan would end at the first damaged page."""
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
