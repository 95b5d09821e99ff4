"""The copying of what must not be lost, when one database takes over from another."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from device.storage import boots, erasure, reminders
from device.storage.schema import insert
from device.system import clock
from saccade.wire import (
    AnyRecord,
    BadMessage,
    DeviceTime,
    Erasure,
    Question,
    Record,
    Reminder,
    unpack,
)

_SEARCHED = 400_000  # more rows than a full store has
_IF_ERASURE = "CASE kind WHEN 'erasure' THEN body END"


def corrupt_copies(path: Path) -> list[Path]:
    """The folders in which damaged forerunners of a database are set aside."""
    return sorted(path.parent.glob("corrupt-" + "[0-9]" * 4))


def read_only(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)


def copy_waiting(
    old: sqlite3.Connection, new: sqlite3.Connection, wanted: Callable[[str], bool] = bool
) -> None:
    """Copy the questions, records, reminders and erasures that can be read, and the data used.

    Those are copied whose ids are `wanted`. Each erasure is begun, in case `new` has missed it.
    """
    with new:
        copy_boots(old, new)
        erasures = []
        for table, columns in (("questions", "body"), ("outbox", "body"), ("sent", _IF_ERASURE)):
            for (body,) in _readable(old, table, columns):
                if not ((record := _unpacked(table, body)) and wanted(record.id)):
                    continue
                if isinstance(record, Erasure):
                    erasures.append(record)
                else:
                    insert(new, table, record, body)
        _copy_reminders(old, new, wanted)
        # A boot that only its records name has come last, which is the present one's place.
        last = "UPDATE boots SET seq = (SELECT max(seq) + 1 FROM boots) WHERE boot = ?"
        new.execute(last, [clock.device_time().boot])
        for each in erasures:
            if not erasure.held(new, each.id):
                erasure.begin(new, each)
        _copy_spending(old, new)
    new.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def copy_boots(old: sqlite3.Connection, new: sqlite3.Connection) -> None:
    for boot, started in _readable(old, "boots", "boot, started + 0"):
        with suppress(ValueError):
            boots.note(new, DeviceTime(boot=boot, t=0).boot, started)


def copy_working_state(old: sqlite3.Connection, new: sqlite3.Connection) -> None:
    """Copy what must go on working: the bank, the erasure cursor, the data used, the reminders."""
    with new:
        copy_boots(old, new)
        _copy_reminders(old, new, bool)
        for table, places in (("skills", "?, ?"), ("bank_versions", "?, ?, ?, ?, ?, ?")):
            new.executemany(f"INSERT INTO {table} VALUES ({places})", _readable(old, table, "*"))
        cursor = _readable(old, "progress", "erasure_cursor")
        new.executemany("UPDATE progress SET erasure_cursor = ?", cursor)
        _copy_spending(old, new)


def _unpacked(table: str, body: Any) -> Record | Question | None:
    with suppress(BadMessage, TypeError):
        if body:
            return unpack(Question, body) if table == "questions" else unpack(AnyRecord, body).root
    return None


def _copy_reminders(
    old: sqlite3.Connection, new: sqlite3.Connection, wanted: Callable[[str], bool]
) -> None:
    found = []
    for (body,) in _readable(old, "reminders", "body"):
        with suppress(BadMessage, TypeError):
            found.append(unpack(Reminder, body))
    reminders.write(new, (each for each in found if wanted(each.id)), new=True)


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
