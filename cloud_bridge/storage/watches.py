"""The store of standing watches, and of the keyframes that have yet to be checked for them."""

from cloud_bridge.core.times import Moment
from cloud_bridge.core.watch import StandingWatch
from cloud_bridge.storage.dated import DATED_COLUMNS, DatedStore
from cloud_bridge.storage.store import Table
from saccade.database import Schema

schema = Schema("watches")
schema.add(
    "m001_watches",
    f"CREATE TABLE watches ({DATED_COLUMNS}, line TEXT NOT NULL)",
    "CREATE TABLE unchecked (id TEXT PRIMARY KEY, utc REAL NOT NULL)",
    "CREATE INDEX unchecked_by_time ON unchecked (utc)",
    """CREATE TRIGGER keyframe_to_check AFTER INSERT ON keyframes
        WHEN EXISTS (SELECT 1 FROM watches WHERE utc <= new.utc) BEGIN
            INSERT OR IGNORE INTO unchecked VALUES (new.id, new.utc); END""",
    """CREATE TRIGGER keyframe_not_to_check AFTER DELETE ON keyframes BEGIN
            DELETE FROM unchecked WHERE id = old.id; END""",
    """CREATE TRIGGER watch_removed AFTER DELETE ON watches BEGIN
            DELETE FROM unchecked WHERE NOT EXISTS (
                SELECT 1 FROM watches WHERE watches.utc <= unchecked.utc); END""",
)


class WatchStore(DatedStore):
    """A wearer's standing watches."""

    tables = (
        Table("watches", "by time", "watches.jsonl", "line"),
        Table("unchecked", "by time", export=None),
    )

    def add(self, watch: StandingWatch) -> None:
        """Keyframes that have arrived since it was asked for are checked too."""
        with self._database.write():
            moment = Moment(watch.utc, watch.certain)
            self._insert(watch.id, watch.at, moment, watch.model_dump_json())
            since = "INSERT OR IGNORE INTO unchecked SELECT id, utc FROM keyframes WHERE utc >= ?"
            self._execute(since, watch.utc)

    def all(self) -> list[StandingWatch]:
        """The oldest first."""
        rows = self._select("SELECT line FROM watches ORDER BY utc")
        return [StandingWatch.model_validate_json(line) for (line,) in rows]

    def next_to_check(self) -> tuple[str, float] | None:
        """The id and the time of the newest keyframe that waits."""
        return next(iter(self._select("SELECT * FROM unchecked ORDER BY utc DESC LIMIT 1")), None)

    def mark_checked(self, keyframe: str) -> None:
        self._execute("DELETE FROM unchecked WHERE id = ?", keyframe)
