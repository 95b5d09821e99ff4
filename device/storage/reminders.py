"""The table of timers, alarms and reminders.

One that has ended keeps its row, without its label. So neither a turn that is sent again nor an
older copy of the store brings it back.
"""

import sqlite3
from collections.abc import Iterable

from device.storage.schema import insert
from saccade import wire

_ENDED_KEPT = 100


def read(db: sqlite3.Connection) -> list[wire.Reminder]:
    """All of them, the last to have been written last."""
    rows = db.execute("SELECT body FROM reminders ORDER BY seq")
    return [wire.unpack(wire.Reminder, body) for (body,) in rows]


def write(db: sqlite3.Connection, reminders: Iterable[wire.Reminder], new: bool) -> None:
    """Store those that are of a later revision. Unless `new`, one that has been erased stays so."""
    revisions = {each.id: each.revision for each in read(db)}
    for each in reminders:
        if each.revision > revisions.get(each.id, -1) and (new or each.id in revisions):
            kept = each if each.is_active else each.model_copy(update={"label": ""})
            db.execute("DELETE FROM reminders WHERE id = ?", [each.id])
            insert(db, "reminders", each, wire.pack(kept))
    ended = [(each.id,) for each in read(db) if not each.is_active]
    db.executemany("DELETE FROM reminders WHERE id = ?", ended[:-_ENDED_KEPT])
