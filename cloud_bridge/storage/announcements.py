"""The store of announcements: those that wait, and the latest that were spoken or expired."""

from cloud_bridge.core.times import Moment
from cloud_bridge.core.watch import StandingWatch, StoredAnnouncement
from cloud_bridge.storage.dated import DATED_COLUMNS, DatedStore
from cloud_bridge.storage.store import Table
from saccade.database import Schema
from saccade.wire import DeviceTime

_KEPT = 200
_NO_DEVICE = DeviceTime(boot="bridge", t=0)

schema = Schema("announcements")
schema.add(
    "m001_announcements",
    f"""CREATE TABLE announcements ({DATED_COLUMNS},
            waits_until REAL NOT NULL, watch TEXT, keyframe TEXT, line TEXT NOT NULL)""",
    "CREATE INDEX announcements_by_keyframe ON announcements (keyframe)",
    """CREATE TRIGGER sighting_removed AFTER DELETE ON keyframes BEGIN
            DELETE FROM announcements WHERE keyframe = old.id; END""",
    """CREATE TRIGGER sighting_unwanted AFTER DELETE ON watches BEGIN
            DELETE FROM announcements WHERE watch = old.id AND waits_until > 0; END""",
)


class AnnouncementStore(DatedStore):
    """A wearer's announcements. One about a watch is erased with that, and with its keyframe."""

    tables = (Table("announcements", "by time", "announcements.jsonl", "line"),)

    def add(self, new: StoredAnnouncement, about: StandingWatch | None = None) -> None:
        at = about.at if about else _NO_DEVICE
        moment = Moment(about.utc, about.certain) if about else Moment(new.made)
        with self._database.write():
            more = new.expires, new.watch, new.keyframe, new.model_dump_json()
            self._insert(new.id, at, moment, *more)
            self._keep_newest("announcements", _KEPT, "waits_until < ?", new.made)

    def waiting(self, now: float) -> list[StoredAnnouncement]:
        """The oldest first."""
        return self._where("waits_until > ? ORDER BY rowid", now)

    def latest(self, count: int) -> list[StoredAnnouncement]:
        return self._where("1 ORDER BY rowid DESC LIMIT ?", count)

    def mark_spoken(self, id: str, now: float) -> StoredAnnouncement | None:
        update = """UPDATE announcements SET waits_until = 0,
        line = json_set(line, '$.spoken_at', ?) WHERE id = ? AND waits_until > 0"""
        self._execute(update, now, id)
        return next(iter(self._where("id = ?", id)), None)

    def expire(self, before: float) -> None:
        self._execute("DELETE FROM announcements WHERE utc < ?", before)

    def _where(self, condition: str, *values: object) -> list[StoredAnnouncement]:
        rows = self._select(f"SELECT line FROM announcements WHERE {condition}", *values)
        return [StoredAnnouncement.model_validate_json(line) for (line,) in rows]
