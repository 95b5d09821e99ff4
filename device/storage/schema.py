"""The device's tables: their migrations, and how each is erased and exported."""

import math
import secrets
import sqlite3
from dataclasses import dataclass

import sqlite_utils
from sqlite_utils import Migrations

from saccade.skills import history
from saccade.wire import Question, Record


@dataclass(frozen=True)
class Erasable:
    """The declaration of a table that holds what the wearer saw or said, timed by `boot` and `t`.

    An erasure deletes the rows in its time range that meet the SQL condition `rows`. If the table
    `expires`, so does the end of the retention period. The device has no export of its own, so
    `export` says how the rows reach the bridge's, or why they do not.
    """

    export: str
    rows: str = "true"
    expires: bool = True


@dataclass(frozen=True)
class Kept:
    """The declaration of a table that no erasure touches: `why`, and `export` as in Erasable."""

    why: str
    export: str


NOT_AN_ERASURE = "kind != 'erasure'"  # an erasure holds nothing private, and outlives any other

TABLES: dict[str, Erasable | Kept] = {
    "outbox": Erasable("as keyframes and revisits, once uploaded", NOT_AN_ERASURE),
    "sent": Erasable("as keyframes and revisits, of which these are copies", NOT_AN_ERASURE),
    "questions": Erasable("as turn records, once answered", expires=False),
    "originals": Erasable("no: they stay on the device, and their previews are exported"),
    "photos": Erasable("only those of judged questions, and only if the owner shares originals"),
    "boots": Kept("erasures need it, and it has only when each boot began", "no: bookkeeping"),
    "counts": Kept("it has only totals, with no times", "no: `saccade-device doctor` shows it"),
    "progress": Kept("it has only the upload cursor", "no: bookkeeping"),
    "spending": Kept("the data budget needs it, and it has a day's byte counts", "no: bookkeeping"),
    "skills": Kept("it is a cache, which follows the bridge's bank", "as the bridge's bank"),
    "bank_versions": Kept("it is a cache, which follows the bridge's bank", "as the bridge's bank"),
    "_sqlite_migrations": Kept("it has only the schema's version", "no: bookkeeping"),
}
"""The declaration of every table. Erasure and retention go by this alone."""

schema = Migrations("device")
budget_schema = Migrations("allowance")
SCHEMAS = (schema, history.schema, budget_schema)


@schema()
def m001_outbox(db: sqlite_utils.Database) -> None:
    db.execute("CREATE TABLE counts (name TEXT PRIMARY KEY, value INTEGER NOT NULL)")
    db.execute("INSERT INTO counts VALUES ('bytes_held', 0)")
    _create_timed_table(db, "outbox", "novelty REAL NOT NULL,")
    db.execute("CREATE INDEX outbox_by_novelty ON outbox (novelty)")
    _create_timed_table(db, "questions")
    _create_timed_table(db, "originals")


@schema()
def m002_kinds(db: sqlite_utils.Database) -> None:
    db.execute("ALTER TABLE outbox ADD COLUMN kind TEXT NOT NULL DEFAULT 'keyframe'")


@schema()
def m003_sent(db: sqlite_utils.Database) -> None:
    columns = "mark INTEGER NOT NULL, novelty REAL NOT NULL, kind TEXT NOT NULL,"
    _create_timed_table(db, "sent", columns)
    db.execute("CREATE TABLE progress (store TEXT NOT NULL, mark INTEGER NOT NULL)")
    db.execute("INSERT INTO progress VALUES (?, 0)", [secrets.token_hex(4)])


@schema()
def m004_photos(db: sqlite_utils.Database) -> None:
    _create_timed_table(db, "photos")


@schema()
def m005_boots(db: sqlite_utils.Database) -> None:
    db.execute(
        "CREATE TABLE boots (seq INTEGER PRIMARY KEY, boot TEXT NOT NULL UNIQUE, started REAL)"
    )
    for table in ("outbox", "questions", "originals", "sent", "photos"):
        db.execute(f"CREATE INDEX {table}_by_time ON {table} (boot, t)")


@budget_schema()
def m001_spending(db: sqlite_utils.Database) -> None:
    db.execute("CREATE TABLE spending (utc REAL NOT NULL, bytes INTEGER NOT NULL)")


def insert(db: sqlite3.Connection, table: str, of: Record | Question, body: bytes) -> None:
    """Add a row with the id and the time `of` a record, unless the table has that id."""
    row = {"id": of.id, "boot": of.at.boot, "t": of.at.t, "body": body}
    if table == "outbox":
        novelty = math.inf if of.kind == "erasure" else getattr(of, "novelty", 0)
        row |= {"kind": of.kind, "novelty": novelty}
    columns, places = ", ".join(row), ", ".join(f":{name}" for name in row)
    db.execute(f"INSERT OR IGNORE INTO {table} ({columns}) VALUES ({places})", row)


def _create_timed_table(db: sqlite_utils.Database, table: str, more_columns: str = "") -> None:
    """Create a table of bodies, each with an id and a device time, whose bytes are counted.

    Released migrations call this, so what it creates must never change.
    """
    db.execute(
        f"""CREATE TABLE {table} (
            seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, boot TEXT NOT NULL, t REAL NOT NULL,
            {more_columns} body BLOB NOT NULL)"""
    )
    for event, change in (("insert", "+ length(new.body)"), ("delete", "- length(old.body)")):
        db.execute(
            f"""CREATE TRIGGER {table}_{event} AFTER {event} ON {table} BEGIN
            UPDATE counts SET value = value {change} WHERE name = 'bytes_held'; END"""
        )
