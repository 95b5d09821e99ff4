"""The device's tables: their migrations, and how each is erased and exported."""

import math
import sqlite3
from dataclasses import dataclass

from saccade.database import UNDO_TABLE, Schema
from saccade.skills import history
from saccade.wire import Question, Record, Reminder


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
    "reminders": Erasable("as the bridge's copy of the active ones", expires=False),
    "boots": Kept("erasures need it, and it has only when each boot began", "no: bookkeeping"),
    "erasing": Kept("it has only the spans that are being erased", "no: bookkeeping"),
    "counts": Kept("it has only totals, with no times", "no: `saccade-device doctor` shows it"),
    "progress": Kept("it has only the cursors of uploads and erasures", "no: bookkeeping"),
    "spending": Kept("the data budget needs it, and it has a day's byte counts", "no: bookkeeping"),
    "skills": Kept("it is a cache, which follows the bridge's bank", "as the bridge's bank"),
    "bank_versions": Kept("it is a cache, which follows the bridge's bank", "as the bridge's bank"),
    UNDO_TABLE: Kept("it has only the statements that undo migrations", "no: bookkeeping"),
    "_sqlite_migrations": Kept("it has only the schema's version", "no: bookkeeping"),
}
"""The declaration of every table. Erasure and retention go by this alone."""

ERASABLE = {name: table for name, table in TABLES.items() if isinstance(table, Erasable)}

schema, budget_schema = Schema("device"), Schema("allowance")
SCHEMAS = (schema, history.schema, budget_schema)


def _timed_table(table: str, more_columns: str = "") -> list[str]:
    """The SQL for a table of bodies, each with an id and a device time, whose bytes are counted.

    Released migrations call this, so what it creates must never change.
    """
    create = f"""CREATE TABLE {table} (
            seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, boot TEXT NOT NULL, t REAL NOT NULL,
            {more_columns} body BLOB NOT NULL)"""
    return [create] + [
        f"""CREATE TRIGGER {table}_{event} AFTER {event} ON {table} BEGIN
            UPDATE counts SET value = value {change} WHERE name = 'bytes_held'; END"""
        for event, change in (("insert", "+ length(new.body)"), ("delete", "- length(old.body)"))
    ]


schema.add(
    "m001_outbox",
    "CREATE TABLE counts (name TEXT PRIMARY KEY, value INTEGER NOT NULL)",
    "INSERT INTO counts VALUES ('bytes_held', 0)",
    *_timed_table("outbox", "novelty REAL NOT NULL,"),
    "CREATE INDEX outbox_by_novelty ON outbox (novelty)",
    *_timed_table("questions"),
    *_timed_table("originals"),
)
schema.add("m002_kinds", "ALTER TABLE outbox ADD COLUMN kind TEXT NOT NULL DEFAULT 'keyframe'")
schema.add(
    "m003_sent",
    *_timed_table("sent", "mark INTEGER NOT NULL, novelty REAL NOT NULL, kind TEXT NOT NULL,"),
    "CREATE TABLE progress (store TEXT NOT NULL, mark INTEGER NOT NULL)",
    "INSERT INTO progress VALUES (lower(hex(randomblob(4))), 0)",
)
schema.add("m004_photos", *_timed_table("photos"))
_TIMED = ("outbox", "questions", "originals", "sent", "photos")
schema.add(
    "m005_boots",
    "CREATE TABLE boots (seq INTEGER PRIMARY KEY, boot TEXT NOT NULL UNIQUE, started REAL)",
    *(f"CREATE INDEX {table}_by_time ON {table} (boot, t)" for table in _TIMED),
)
# Salvage used to leave out the boots, and no erasure finds a record without its boot.
schema.add(
    "m006_erasures",
    """CREATE TABLE erasing (
            boot TEXT NOT NULL, start REAL NOT NULL, end REAL NOT NULL,
            UNIQUE (boot, start, end))""",
    "ALTER TABLE progress ADD COLUMN erasure_cursor TEXT NOT NULL DEFAULT 'start'",
    *(
        f"""INSERT INTO boots (seq, boot)
        SELECT (SELECT coalesce(min(seq), 1) FROM boots)
            - row_number() OVER (ORDER BY max(seq) DESC), boot
        FROM {table} WHERE boot NOT IN (SELECT boot FROM boots) GROUP BY boot"""
        for table in _TIMED
    ),
)
schema.add(
    "m007_files",
    *(
        statement
        for table in ("originals", "photos")
        for statement in (
            f"ALTER TABLE {table} ADD COLUMN segment INTEGER",
            f"ALTER TABLE {table} ADD COLUMN position INTEGER",
            f"ALTER TABLE {table} ADD COLUMN file_bytes INTEGER NOT NULL DEFAULT 0",
            f"""CREATE TRIGGER {table}_file_insert AFTER INSERT ON {table} BEGIN
            UPDATE counts SET value = value + new.file_bytes WHERE name = 'bytes_held'; END""",
            f"""CREATE TRIGGER {table}_file_delete AFTER DELETE ON {table} BEGIN
            UPDATE counts SET value = value - old.file_bytes WHERE name = 'bytes_held'; END""",
        )
    ),
)
schema.add(
    "m008_reminders",
    *_timed_table("reminders"),
    undo=("DELETE FROM reminders", "DROP TABLE reminders"),  # the deletion counts its bytes off
)
budget_schema.add(
    "m001_spending", "CREATE TABLE spending (utc REAL NOT NULL, bytes INTEGER NOT NULL)"
)


def insert(
    db: sqlite3.Connection, table: str, of: Record | Question | Reminder, body: bytes, **more: int
) -> None:
    """Add a row with the id and the time `of` a record, unless the table has that id."""
    if of.kind != "erasure":  # whose boot may be of other glasses
        db.execute("INSERT OR IGNORE INTO boots (boot) VALUES (?)", [of.at.boot])
    row = {"id": of.id, "boot": of.at.boot, "t": of.at.t, "body": body, **more}
    if table == "outbox":
        novelty = math.inf if of.kind == "erasure" else getattr(of, "novelty", 0)
        row |= {"kind": of.kind, "novelty": novelty}
    columns, places = ", ".join(row), ", ".join(f":{name}" for name in row)
    db.execute(f"INSERT OR IGNORE INTO {table} ({columns}) VALUES ({places})", row)


def send_again(db: sqlite3.Connection, condition: str, *values: object) -> int:
    """Move the sent records that meet an SQL condition back to the outbox, and count them."""
    again = db.execute(
        f"""INSERT OR IGNORE INTO outbox (id, boot, t, novelty, kind, body)
        SELECT id, boot, t, novelty, kind, body FROM sent WHERE {condition} ORDER BY seq""",
        values,
    )
    db.execute(f"DELETE FROM sent WHERE {condition}", values)
    return again.rowcount
