"""The store of the bridge's copy of each device's timers, alarms and reminders, for the page."""

from collections.abc import Sequence

from cloud_bridge.core.times import Moment
from cloud_bridge.storage.dated import DATED_COLUMNS, DatedStore
from cloud_bridge.storage.store import Table
from saccade.database import Schema
from saccade.wire import Reminder

schema = Schema("reminders")
schema.add(
    "m001_reminders",
    f"""CREATE TABLE reminders ({DATED_COLUMNS},
            device TEXT NOT NULL, reported REAL NOT NULL, line TEXT NOT NULL)""",
)


class ReminderCopies(DatedStore):
    """What each device last reported. The device's own list is the one that rings."""

    tables = (Table("reminders", "by time", "reminders.jsonl", "line"),)

    def replace(self, device: str, dated: Sequence[tuple[Reminder, Moment]], now: float) -> None:
        with self._database.write():
            self._execute("DELETE FROM reminders WHERE device = ?", device)
            for each, moment in dated:
                self._insert(each.id, each.at, moment, device, now, each.model_dump_json())

    def all(self) -> list[tuple[str, Reminder]]:
        """Each with its device's name."""
        rows = self._select("SELECT device, line FROM reminders")
        return [(device, Reminder.model_validate_json(line)) for device, line in rows]

    def expire(self, before: float) -> None:
        self._execute("DELETE FROM reminders WHERE reported < ?", before)
