"""The store of each device's last contact and status, and of the data that has passed."""

import time
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from cloud_bridge.core.times import zone_named
from cloud_bridge.storage.store import Store, Table
from saccade.database import Schema
from saccade.wire import DeviceStatus

_HOUR_S = 3600
_HOURS_KEPT = 31 * 24

schema = Schema("contacts")
schema.add(
    "m001_contacts",
    """CREATE TABLE contacts (
            device TEXT PRIMARY KEY, seen REAL NOT NULL, status TEXT, store TEXT,
            watched_s INTEGER NOT NULL DEFAULT 0)""",
    """CREATE TABLE traffic (
            hour INTEGER PRIMARY KEY, bytes INTEGER NOT NULL, watched_s INTEGER NOT NULL)""",
)


@dataclass(frozen=True)
class LastContact:
    """When a device was last heard from, and the status that it last reported."""

    seen: float
    status: DeviceStatus | None


class DeviceStatusStore(Store):
    """The last contact with each of a wearer's devices, and their traffic by the hour."""

    tables = (
        Table("contacts", "never", "devices.jsonl", "device, seen, watched_s"),
        Table("traffic", "never", "traffic.jsonl", "hour, bytes, watched_s"),
    )

    def note(
        self, device: str, size: int, status: DeviceStatus | None = None, store: str = ""
    ) -> None:
        """Record a contact. `size` is the bytes of its messages, both ways."""
        now, watched_s = time.time(), 0
        with self._database.write():
            self._execute("INSERT OR IGNORE INTO contacts (device, seen) VALUES (?, 0)", device)
            self._execute("UPDATE contacts SET seen = ? WHERE device = ?", now, device)
            if status:
                known = "SELECT total(watched_s) FROM contacts WHERE device = ? AND store = ?"
                before = self._value(known, device, store)
                watched_s = max(status.watched_s - before, 0)
                update = "UPDATE contacts SET status = ?, store = ?, watched_s = ? WHERE device = ?"
                kept = status.model_dump_json(exclude={"reminders"})  # this table is never erased
                self._execute(update, kept, store, before + watched_s, device)
            count = """INSERT INTO traffic VALUES (?1, ?2, ?3)
            ON CONFLICT DO UPDATE SET bytes = bytes + ?2, watched_s = watched_s + ?3"""
            self._execute(count, now // _HOUR_S, size, watched_s)
            old = "DELETE FROM traffic WHERE hour NOT BETWEEN ?1 - ?2 AND ?1 + ?2"
            self._execute(old, now // _HOUR_S, _HOURS_KEPT)

    def all(self) -> dict[str, LastContact]:
        """The one heard from last comes first."""
        rows = self._select("SELECT device, seen, status FROM contacts ORDER BY seen DESC")
        return {
            device: LastContact(seen, DeviceStatus.model_validate_json(status) if status else None)
            for device, seen, status in rows
        }

    def zone(self) -> ZoneInfo | None:
        """The time zone of the glasses that were last heard from."""
        names = (each.status.time_zone for each in self.all().values() if each.status)
        return next(filter(None, map(zone_named, names)), None)

    def traffic(self, days: float) -> tuple[float, float]:
        """Bytes, and seconds watched, by whole hours."""
        query = "SELECT total(bytes), total(watched_s) FROM traffic WHERE hour > ?"
        [(size, watched_s)] = self._select(query, time.time() // _HOUR_S - 24 * days)
        return size, watched_s
