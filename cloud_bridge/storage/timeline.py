"""The store of a wearer's keyframes, in order of time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.similarity import image_descriptor
from cloud_bridge.core.times import Moment
from cloud_bridge.storage.store import ExportFile, Store, Table, among, picture_file
from cloud_bridge.storage.time_conditions import covered_ids
from saccade.database import Database, Schema
from saccade.wire import BootSpan, DeviceTime, Keyframe, Revisit

_CLOCK_STEP_S = 120  # longer than any request may take, so only a changed clock explains it
_WORTH_MOVING_S = 0.1
_BOOTS_KEPT = 10_000
_REVISITS_KEPT = 200_000
_EXPORTED = """id, device, utc, certain, novelty,
    (SELECT words FROM entry_words WHERE rowid = (SELECT seq FROM entries WHERE id = t.id)) words"""

schema = Schema("timeline")
schema.add(
    "m001_keyframes",
    "CREATE TABLE boots (boot TEXT PRIMARY KEY, started REAL NOT NULL)",
    """CREATE TABLE keyframes (
            id TEXT PRIMARY KEY, device TEXT NOT NULL, boot TEXT NOT NULL, t REAL NOT NULL,
            utc REAL NOT NULL, certain INTEGER NOT NULL, novelty REAL NOT NULL,
            picture BLOB NOT NULL)""",
    "CREATE INDEX keyframes_by_time ON keyframes (utc, t, novelty, id)",
    "CREATE INDEX keyframes_by_boot ON keyframes (boot, t)",
    "CREATE TABLE keyframe_bytes (total INTEGER NOT NULL)",
    "INSERT INTO keyframe_bytes VALUES (0)",
    """CREATE TRIGGER keyframe_added AFTER INSERT ON keyframes BEGIN
            UPDATE keyframe_bytes SET total = total + length(new.picture); END""",
    """CREATE TRIGGER keyframe_removed AFTER DELETE ON keyframes BEGIN
            UPDATE keyframe_bytes SET total = total - length(old.picture); END""",
)
schema.add(
    "m002_returns",
    """CREATE TABLE returns (
            id TEXT PRIMARY KEY, keyframe TEXT NOT NULL, boot TEXT NOT NULL, t REAL NOT NULL,
            utc REAL NOT NULL, certain INTEGER NOT NULL)""",
    "CREATE INDEX returns_by_time ON returns (utc)",
)
schema.add("m003_views", "ALTER TABLE keyframes ADD COLUMN view BLOB")
schema.add("m004_returns_by_boot", "CREATE INDEX returns_by_boot ON returns (boot, t)")


@dataclass(frozen=True)
class KeyframeRef:
    """A stored keyframe without its picture. `again` is when its scene was last revisited."""

    id: str
    at: Moment
    descriptor: bytes
    again: float | None = None

    def evidence(self, picture: bytes, asked: Moment) -> Evidence:
        again_s = None if self.again is None else asked.utc - self.again
        age_s, certain = asked.utc - self.at.utc, self.at.certain and asked.certain
        return Evidence(self.id, picture, age_s, certain, again_s=again_s, preview=True)


class Timeline(Store):
    """A wearer's keyframes and revisits by time, and the link from each device's clock to UTC."""

    tables = (
        Table("keyframes", "by time", "keyframes.jsonl", _EXPORTED),
        Table("returns", "by time", "returns.jsonl", "keyframe, utc, certain"),
        Table("boots", "never", export=None),
        Table("keyframe_bytes", "never", export=None),
    )

    def __init__(self, database: Database, max_bytes: float) -> None:
        super().__init__(database)
        self._max_bytes = max_bytes
        self.additions = 0
        self.moves = 0

    def anchor(self, now: DeviceTime, utc: float) -> None:
        """Note that the device's clock read `now` shortly before `utc`."""
        started = utc - now.t
        with self._database.write() as db:
            known = self._started(now.boot)
            # The link's delay only ever makes a boot look later, so the earliest estimate wins,
            # unless the bridge's own clock has stepped: on a Pi, it too has no battery.
            if known is not None and known <= started <= known + _CLOCK_STEP_S:
                return
            row = db.execute("REPLACE INTO boots VALUES (?, ?)", [now.boot, started]).lastrowid
            db.execute("DELETE FROM boots WHERE rowid <= ? - ?", [row, _BOOTS_KEPT])
            if known is not None and abs(started - known) > _WORTH_MOVING_S:
                self.moves += 1
                for table in ("keyframes", "returns"):
                    moved = f"UPDATE {table} SET utc = ? + t WHERE boot = ? AND certain"
                    db.execute(moved, [started, now.boot])

    def locate(self, at: DeviceTime, now: DeviceTime) -> Moment:
        """When `at` was, given an anchored `now` from the same device."""
        if (started := self._started(at.boot)) is not None:
            return Moment(started + at.t)
        return Moment(self._started(now.boot) or 0.0, certain=False)

    def add(
        self,
        device: str,
        now: DeviceTime,
        records: Sequence[Keyframe | Revisit],
        descriptors: Mapping[str, bytes],
    ) -> None:
        """Store those not yet stored, then forget the oldest if the timeline is over its size."""
        with self._database.write() as db:
            for new in records:
                at = self.locate(new.at, now)
                when = [new.at.boot, new.at.t, at.utc, at.certain]
                if isinstance(new, Revisit):
                    insert = "INSERT OR IGNORE INTO returns VALUES (?, ?, ?, ?, ?, ?)"
                    db.execute(insert, [new.id, new.keyframe, *when])
                    continue
                self.additions += 1
                db.execute(
                    "INSERT OR IGNORE INTO keyframes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    [new.id, device, *when, new.novelty, new.picture, descriptors.get(new.id)],
                )
            old = "DELETE FROM returns WHERE rowid <= (SELECT max(rowid) FROM returns) - ?"
            db.execute(old, [_REVISITS_KEPT])
            while self._value("SELECT total FROM keyframe_bytes") > self._max_bytes:
                oldest = "SELECT rowid FROM keyframes ORDER BY utc LIMIT 1"
                db.execute(f"DELETE FROM keyframes WHERE rowid = ({oldest})")

    def before(self, utc: float, limit: int) -> list[KeyframeRef]:
        """The last `limit` keyframes that were taken or returned to by then, the latest last."""
        query = """WITH taken AS (
            SELECT id, NULL AS again FROM keyframes WHERE utc <= ?1
            ORDER BY utc DESC, t DESC LIMIT ?2
        ), revisited AS (
            SELECT keyframe, utc FROM returns WHERE utc <= ?1 AND certain ORDER BY utc DESC LIMIT ?2
        )
        SELECT id, utc, certain, view, max(again)
        FROM (SELECT * FROM taken UNION ALL SELECT * FROM revisited) JOIN keyframes USING (id)
        GROUP BY id ORDER BY coalesce(max(again), utc) DESC, t DESC LIMIT ?2"""
        return [self._ref(*row) for row in self._select(query, utc, limit)[::-1]]

    def refs(self, ids: Sequence[str]) -> list[KeyframeRef]:
        return self._where(f"id {among(ids)}", *ids)

    def spread(self, start: float, end: float, count: int) -> list[KeyframeRef]:
        """Up to so many keyframes from then, the last among them and first, evenly by number."""
        with self._database.read() as db:
            then = "SELECT rowid FROM keyframes WHERE utc BETWEEN ? AND ? ORDER BY utc DESC"
            rows = [row for (row,) in db.execute(then, [start, end])]
            rows = sorted({rows[i * len(rows) // count] for i in range(count if rows else 0)})
            return self._where(f"rowid {among(rows)}", *rows)

    def count(self, start: float, end: float) -> int:
        with self._database.read() as db:
            return db["keyframes"].count_where("utc BETWEEN ? AND ?", [start, end])

    def between(self, start: float, end: float, count: int, skipped: int) -> list[KeyframeRef]:
        """The earliest first."""
        then = "SELECT rowid FROM keyframes WHERE utc BETWEEN ? AND ? ORDER BY utc LIMIT ? OFFSET ?"
        return self._where(f"rowid IN ({then})", start, end, count, skipped)[::-1]

    def neighbours(self, utc: float) -> tuple[KeyframeRef | None, KeyframeRef | None]:
        """The last keyframe before then, and the first after."""
        nearest = "rowid = (SELECT rowid FROM keyframes WHERE utc {} ? ORDER BY utc {} LIMIT 1)"
        earlier, later = (self._where(nearest.format(*s), utc) for s in (("<", "DESC"), (">", "")))
        return next(iter(earlier), None), next(iter(later), None)

    def within(
        self,
        spans: Sequence[BootSpan],
        utc: tuple[float, float] | None,
        covered: Callable[[DeviceTime, Moment], bool],
        most: int | None,
    ) -> tuple[list[str], list[str]]:
        """The ids of the keyframes and the revisits in the spans or that time that are covered."""
        with self._database.read() as db:
            keyframes = covered_ids(db, "keyframes", spans, utc, covered, most)
            return keyframes, covered_ids(db, "returns", spans, utc, covered, most)

    def remove(self, keyframes: Sequence[str], revisits: Sequence[str]) -> None:
        for table, ids in (("keyframes", keyframes), ("returns", revisits)):
            self._execute(f"DELETE FROM {table} WHERE id {among(ids)}", *ids)

    def expire(self, before: float, most: int) -> int:
        old = "DELETE FROM {0} WHERE rowid IN (SELECT rowid FROM {0} WHERE utc < ? LIMIT ?)"
        with self._database.write() as db:
            tables = ("keyframes", "returns")
            return sum(db.execute(old.format(each), [before, most]).rowcount for each in tables)

    def _where(self, condition: str, *values: object) -> list[KeyframeRef]:
        query = f"SELECT id, utc, certain, view FROM keyframes WHERE {condition} ORDER BY utc DESC"
        return [self._ref(*row) for row in self._select(query, *values)]

    def _ref(
        self,
        id: str,
        utc: float,
        certain: int,
        descriptor: bytes | None,
        again: float | None = None,
    ) -> KeyframeRef:
        descriptor = descriptor or image_descriptor(self.picture(id) or b"")  # old rows have none
        return KeyframeRef(id, Moment(utc, bool(certain)), descriptor, again)

    def picture(self, id: str) -> bytes | None:
        picture: bytes | None = self._value("SELECT picture FROM keyframes WHERE id = ?", id)
        return picture

    def export(self) -> Iterator[ExportFile]:
        yield from super().export()
        for row in self._rows("keyframes", "id"):
            yield from picture_file(f"keyframes/{row['id']}", self.picture(row["id"]))

    def _started(self, boot: str) -> float | None:
        started: float | None = self._value("SELECT started FROM boots WHERE boot = ?", boot)
        return started
