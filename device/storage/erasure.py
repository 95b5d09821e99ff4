"""Erasure in one of the device's databases, in pieces that a loss of power cannot undo.

An erasure is begun in one small transaction, which notes its spans in `erasing`. It is then held,
in the outbox or among the sent records, so that a restored bridge can be given it again.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Sequence

from device.storage import boots
from device.storage.schema import ERASABLE, insert
from saccade import wire
from saccade.database import Database

# A piece holds the store for a fraction of a second, and its log fits in the reserve.
PIECE_BYTES = 1_000_000
PIECE_ROWS = 100


def held(db: sqlite3.Connection, id: str) -> wire.Erasure | None:
    query = """SELECT body FROM outbox WHERE id = ?1 AND kind = 'erasure'
    UNION ALL SELECT body FROM sent WHERE id = ?1 AND kind = 'erasure'"""
    row = db.execute(query, [id]).fetchone()
    return wire.unpack(wire.Erasure, row[0]) if row else None


def begin(db: sqlite3.Connection, erasure: wire.Erasure, logged: bool = False) -> None:
    """Begin an erasure, and hold it. It goes to the outbox unless the bridge has `logged` it so."""
    known = held(db, erasure.id)
    record = known or boots.with_earlier_boots(db, erasure)
    spans = [(span.boot, span.start, span.end) for span in boots.spans_of(db, record)]
    db.executemany("INSERT OR IGNORE INTO erasing VALUES (?, ?, ?)", spans)
    if known:
        return
    if record.by_owner and record.utc and record.utc[0] == 0:  # everything, with the learnt skills
        db.execute("DELETE FROM skills")
        db.execute("DELETE FROM bank_versions")
    if logged and record == erasure:
        hold_as_sent(db, record)
    else:
        insert(db, "outbox", record, wire.pack(record))
    newest = "SELECT seq FROM sent WHERE kind = 'erasure' ORDER BY seq DESC"
    db.execute(f"DELETE FROM sent WHERE seq IN ({newest} LIMIT -1 OFFSET ?)", [wire.ERASURES_KEPT])


def hold_as_sent(db: sqlite3.Connection, erasure: wire.Erasure) -> None:
    """Hold the bridge's own copy of an erasure, in place of any that was sent."""
    db.execute("DELETE FROM sent WHERE id = ?", [erasure.id])
    db.execute(
        """INSERT INTO sent (id, boot, t, mark, novelty, kind, body)
        SELECT ?, ?, ?, mark, 9e999, 'erasure', ? FROM progress""",
        [erasure.id, erasure.at.boot, erasure.at.t, wire.pack(erasure)],
    )


def is_unfinished(db: sqlite3.Connection) -> bool:
    return bool(db.execute("SELECT 1 FROM erasing").fetchone())


def finish(database: Database) -> None:
    """Delete all that the begun erasures cover, and leave no copy of it."""
    while True:
        with database.write() as db:
            rows = db.execute("SELECT boot, start, end FROM erasing").fetchall()
            spans = [wire.BootSpan(boot=boot, start=start, end=end) for boot, start, end in rows]
            deleted = delete_piece(db.conn, spans)
        database.scrub()  # after each piece, so that the log never needs more room than one
        if not deleted:
            break
        database.let_others_in()
    with database.write() as db:
        db.conn.executemany("DELETE FROM erasing WHERE (boot, start, end) = (?, ?, ?)", rows)


def delete_piece(
    db: sqlite3.Connection, spans: Sequence[wire.BootSpan], expiring: bool = False
) -> Counter[str]:
    """Delete some rows of the spans, from any erasable table or any that expires.

    Return how many went from each table, or from the outbox of each kind. None means all are gone.
    """
    ranges, room = json.dumps([(span.boot, span.start, span.end) for span in spans]), PIECE_BYTES
    deleted = Counter[str]()
    for name, table in ERASABLE.items():
        if expiring and not table.expires:
            continue
        query = f"""SELECT DISTINCT seq, length(body), {"kind" if name == "outbox" else "?3"}
        FROM json_each(?1) span CROSS JOIN {name} ON boot = json_extract(span.value, '$[0]')
        AND t BETWEEN json_extract(span.value, '$[1]') AND json_extract(span.value, '$[2]')
        WHERE {table.rows} AND ?3 IS NOT NULL LIMIT ?2"""
        for seq, size, what in db.execute(query, [ranges, PIECE_ROWS, name]).fetchall():
            if deleted and (size > room or deleted.total() == PIECE_ROWS):
                return deleted
            if not db.execute(f"DELETE FROM {name} WHERE seq = ?", [seq]).rowcount:
                raise sqlite3.DatabaseError(f"the index of {name} is garbled")
            deleted[what] += 1
            room -= size
    return deleted
