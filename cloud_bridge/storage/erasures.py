"""The log of erased time ranges, by which nothing from one is ever stored again."""

import secrets
import sqlite3
import time
from collections.abc import Sequence
from contextlib import suppress

from cloud_bridge.core.times import Moment
from cloud_bridge.storage.store import Store, Table
from saccade.database import Database, Schema
from saccade.wire import (
    ERASURES_KEPT,
    LOG_START,
    MAX_BATCH_RECORDS,
    Deletion,
    DeviceTime,
    Erasure,
    ErasureUpdate,
)

_NEW_STAMP = "lower(hex(randomblob(8)))"
_BY_THE_OWNER = "id IN (SELECT id FROM deletions)"

schema = Schema("erasures")
schema.add("m001_erasures", "CREATE TABLE erasures (id TEXT PRIMARY KEY, body TEXT NOT NULL)")
# These go to each of the glasses. One that is `whole` also took files and skills.
schema.add(
    "m002_by_the_owner",
    "CREATE TABLE deletions (id TEXT PRIMARY KEY, whole INTEGER NOT NULL)",
    "CREATE TABLE deleted_on (id TEXT, device TEXT, PRIMARY KEY (id, device))",
    """CREATE TRIGGER erasure_dropped AFTER DELETE ON erasures BEGIN
        DELETE FROM deletions WHERE id = old.id; DELETE FROM deleted_on WHERE id = old.id; END""",
)
# A `stamp` names a place in the log, and is random so that a restored log never repeats one.
# A `cut` is where an erasure is taken to end while its own end lies in the future.
schema.add(
    "m003_stamps",
    "ALTER TABLE erasures ADD COLUMN stamp TEXT",
    "ALTER TABLE erasures ADD COLUMN cut REAL",
    "UPDATE erasures SET stamp = lower(hex(randomblob(8)))",
)


def owner_erasure(start: float, end: float) -> Erasure:
    return Deletion(id=secrets.token_hex(12), start=start, end=end).as_erasure()


def covers(erasure: Erasure, at: DeviceTime | None, moment: Moment) -> bool:
    """Whether an erasure takes this moment. The owner's go by the page's times, certain or not."""
    if at and erasure.spans[0].boot == at.boot:
        return erasure.spans[0].holds(at)
    if erasure.utc and (moment.certain or erasure.by_owner):
        return erasure.utc[0] <= moment.utc <= erasure.utc[1]
    return bool(at and any(span.holds(at) for span in erasure.spans))


class ErasureLog(Store):
    """A wearer's erasures, and which glasses have yet to carry out the owner's."""

    tables = (
        Table("erasures", "never", "erasures.jsonl", "body AS line"),
        Table("deletions", "never", export=None),
        Table("deleted_on", "never", export=None),
    )

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.additions = 0
        self._parsed: dict[str, Erasure] = {}  # by body, since every upload reads the whole log

    def add(self, erasure: Erasure) -> None:
        insert = f"""INSERT INTO erasures (id, body, stamp) VALUES (?1, ?2, {_NEW_STAMP})
        ON CONFLICT DO UPDATE SET body = ?2"""
        with self._database.write():
            self.additions += 1
            self._execute(insert, erasure.id, erasure.model_dump_json(exclude={"proof"}))
            # Counted apart, or a device could push the owner's out with its own.
            for kind in (_BY_THE_OWNER, f"NOT {_BY_THE_OWNER}"):
                self._keep_newest("erasures", ERASURES_KEPT, kind)

    def all(self) -> list[Erasure]:
        """The oldest first. None ends in the future, whatever clock or release has logged it."""
        rows, known = self._select("SELECT body, cut FROM erasures ORDER BY rowid"), self._parsed
        parsed = {body: known.get(body) or Erasure.model_validate_json(body) for body, _ in rows}
        self._parsed = parsed
        return [self._ended(parsed[body], cut) for body, cut in rows]

    def add_deletion(self, erasure: Erasure, whole: bool) -> None:
        with self._database.write() as db:
            db.execute("REPLACE INTO deletions VALUES (?, ?)", [erasure.id, whole])
            self.add(erasure)

    def deletions(self) -> dict[str, bool]:
        """The ids of the owner's erasures, and whether each was whole."""
        return {id: bool(whole) for id, whole in self._select("SELECT * FROM deletions")}

    def after(self, cursor: str) -> ErasureUpdate | None:
        """The next erasures for glasses that have carried out those up to a stamp, if any."""
        place = self._value("SELECT rowid FROM erasures WHERE stamp = ?", cursor)
        query = "SELECT stamp, body, cut FROM erasures WHERE rowid > ? ORDER BY rowid LIMIT ?"
        rows = self._select(query, place or 0, MAX_BATCH_RECORDS)
        lost = place is None and cursor != LOG_START
        if not (rows or lost):
            return None
        logged = [(Erasure.model_validate_json(body), cut) for _, body, cut in rows]
        # The owner's go whole: if it is the clock that is behind, a cut one would spare originals.
        erasures = [each if each.by_owner else self._ended(each, cut) for each, cut in logged]
        return ErasureUpdate(
            erasures=erasures, cursor=rows[-1][0] if rows else LOG_START, lost=lost
        )

    def done_up_to(self, device: str, cursor: str) -> None:
        """Note that a device has carried out the owner's erasures up to a stamp, and no others."""
        done = """SELECT id FROM erasures JOIN deletions USING (id)
        WHERE erasures.rowid <= (SELECT rowid FROM erasures WHERE stamp = ?2)"""
        with self._database.write():
            undone = f"DELETE FROM deleted_on WHERE device = ?1 AND id NOT IN ({done})"
            self._execute(undone, device, cursor)
            insert = f"INSERT OR IGNORE INTO deleted_on SELECT id, ?1 FROM ({done})"
            self._execute(insert, device, cursor)

    def done_on(self, device: str, ids: Sequence[str]) -> None:
        with self._database.write() as db:
            insert = "INSERT OR IGNORE INTO deleted_on SELECT id, ? FROM deletions WHERE id = ?"
            db.conn.executemany(insert, [(device, id) for id in ids])

    def due_on(self, device: str) -> list[Deletion]:
        query = """SELECT id, json_extract(body, '$.utc[0]'), json_extract(body, '$.utc[1]')
        FROM deletions JOIN erasures USING (id)
        WHERE id NOT IN (SELECT id FROM deleted_on WHERE device = ?) LIMIT ?"""
        rows = self._select(query, device, MAX_BATCH_RECORDS)
        return [Deletion(id=id, start=start or 0, end=end or 0) for id, start, end in rows]

    def _ended(self, erasure: Erasure, cut: float | None) -> Erasure:
        """An erasure with its end in the past: when it was spoken, or else was first found ahead.

        The logged end stays, since it may be the clock that is wrong.
        """
        if not erasure.utc or erasure.utc[1] <= (now := time.time()):
            return erasure
        if cut is None or cut > now:
            spoken = "SELECT started + ? FROM boots WHERE boot = ?"
            cut = min(self._value(spoken, erasure.at.t, erasure.at.boot) or now, now)
            with suppress(sqlite3.OperationalError):  # a full disk must not stop an erasure
                self._execute("UPDATE erasures SET cut = ? WHERE id = ?", cut, erasure.id)
        return erasure.model_copy(update={"utc": (erasure.utc[0], cut)})
