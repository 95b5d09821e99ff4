"""The log of erased time ranges, by which nothing from one is ever stored again."""

import secrets
from collections.abc import Sequence

from cloud_bridge.core.times import Moment
from cloud_bridge.storage.store import Store, Table
from saccade.database import Schema
from saccade.wire import MAX_BATCH_RECORDS, BootSpan, Deletion, DeviceTime, Erasure

KEPT = 1000
_OWNER = DeviceTime(boot="owner", t=0)  # the page has no clock but UTC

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


def owner_erasure(start: float, end: float) -> Erasure:
    nowhere = BootSpan(boot=_OWNER.boot, start=0, end=0)
    return Erasure(id=secrets.token_hex(12), at=_OWNER, spans=[nowhere], utc=(start, end))


def covers(erasure: Erasure, at: DeviceTime | None, moment: Moment) -> bool:
    """Whether an erasure takes this moment. The owner's go by the page's times, certain or not."""
    if at and erasure.spans[0].boot == at.boot:
        return erasure.spans[0].holds(at)
    if erasure.utc and (moment.certain or erasure.at == _OWNER):
        return erasure.utc[0] <= moment.utc <= erasure.utc[1]
    return bool(at and any(span.holds(at) for span in erasure.spans))


class ErasureLog(Store):
    """A wearer's erasures, and which glasses have yet to carry out the owner's."""

    tables = (
        Table("erasures", "never", "erasures.jsonl", "body AS line"),
        Table("deletions", "never", export=None),
        Table("deleted_on", "never", export=None),
    )
    additions = 0

    def add(self, erasure: Erasure) -> None:
        with self._database.write():
            self.additions += 1
            insert = "INSERT INTO erasures VALUES (?1, ?2) ON CONFLICT DO UPDATE SET body = ?2"
            self._execute(insert, erasure.id, erasure.model_dump_json())
            self._keep_newest("erasures", KEPT)

    def all(self) -> list[Erasure]:
        rows = self._select("SELECT body FROM erasures ORDER BY rowid")
        return [Erasure.model_validate_json(body) for (body,) in rows]

    def add_deletion(self, erasure: Erasure, whole: bool) -> None:
        with self._database.write() as db:
            self.add(erasure)
            db.execute("REPLACE INTO deletions VALUES (?, ?)", [erasure.id, whole])

    def deletions(self) -> dict[str, bool]:
        """The ids of the owner's erasures, and whether each was whole."""
        return {id: bool(whole) for id, whole in self._select("SELECT * FROM deletions")}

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
