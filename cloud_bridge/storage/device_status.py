"""When each of a wearer's devices was last heard from, what it said of itself, and its traffic."""

import time
from dataclasses import dataclass
from zoneinfo import ZoneInfo

import sqlite_utils
from sqlite_utils import Migrations

from cloud_bridge.core.times import zone_named
from cloud_bridge.storage.store import Store, Table
from saccade.wire import DeviceStatus

_HOUR_S = 3600
_HOURS_KEPT = 31 * 24

schema = Migrations("contacts")


@schema()
def m001_contacts(db: sqlite_utils.Database) -> None:
    db.execute(
        """CREATE TABLE contacts (
            device TEXT PRIMARY KEY, seen REAL NOT NULL, status TEXT, store TEXT,
            watched_s INTEGER NOT NULL DEFAULT 0)"""
    )
    db.execute(
        """CREATE TABLE traffic (
            hour INTEGER PRIMARY KEY, bytes INTEGER NOT NULL, watched_s INTEGER NOT NULL)"""
    )


@dataclass(frozen=True)
class LastContact:
    seen: float
    status: DeviceStatus | None


class DeviceStatusStore(Store):
    tables = (
        Table("contacts", "never", "devices.jsonl", "device, seen, watched_s"),
        Table("traffic", "never", "traffic.jsonl", "hour, bytes, watched_s"),
    )

    def note(
        self, device: str, size: int, status: DeviceStatus | None = None, store: str = ""
    ) -> None:
        """`size` is the bytes of an exchange's messages, both ways."""
        now, watched_s = time.time(), 0
        with self._database.write() as db:
            db.execute(
                """INSERT INTO contacts (device, seen) VALUES (?, ?)
                ON CONFLICT DO UPDATE SET seen = excluded.seen""",
                [device, now],
            )
            if status:
                known = "SELECT total(watched_s) FROM contacts WHERE device = ? AND store = ?"
                (before,) = db.execute(known, [device, store]).fetchone()
                watched_s = max(status.watched_s - before, 0)
                db.execute(
                    "UPDATE contacts SET status = ?, store = ?, watched_s = ? WHERE device = ?",
                    [status.model_dump_json(), store, before + watched_s, device],
                )
            db.execute(
                """INSERT INTO traffic VALUES (?1, ?2, ?3)
                ON CONFLICT DO UPDATE SET bytes = bytes + ?2, watched_s = watched_s + ?3""",
                [now // _HOUR_S, size, watched_s],
            )
            old = "DELETE FROM traffic WHERE hour NOT BETWEEN ?1 - ?2 AND ?1 + ?2"
            db.execute(old, [now // _HOUR_S, _HOURS_KEPT])

    def all(self) -> dict[str, LastContact]:
        """The one heard from last comes first."""
        with self._database.read() as db:
            rows = db.execute("SELECT device, seen, status FROM contacts ORDER BY seen DESC")
            return {
                device: LastContact(
                    seen, DeviceStatus.model_validate_json(status) if status else None
                )
                for device, seen, status in rows
            }

    def zone(self) -> ZoneInfo | None:
        """The time zone of the glasses that were last heard from."""
        names = (each.status.time_zone for each in self.all().values() if each.status)
        return next(filter(None, map(zone_named, names)), None)

    def traffic(self, days: float) -> tuple[float, float]:
        """Bytes, and seconds watched, by whole hours."""
        with self._database.read() as db:
            query = "SELECT total(bytes), total(watched_s) FROM traffic WHERE hour > ?"
            size, watched_s = db.execute(query, [time.time() // _HOUR_S - 24 * days]).fetchone()
        return size, watched_s
