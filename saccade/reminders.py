"""The times of timers, alarms and reminders, and their wording for the glasses and the page."""

from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from saccade.settings import find_zone
from saccade.wire import DeviceTime, Reminder, Schedule
from saccade.wording import joined

_DAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_DAY_GROUPS = {(*range(7),): "day", (*range(5),): "weekday"}
_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1))
_SAID_AS_A_LENGTH_S = 12 * 3600


@dataclass(frozen=True)
class Now:
    """The present: in UTC, and `at` on the device's clock if that is known.

    The glasses' own `zone`, if they have one, comes before that in which a reminder was set.
    """

    utc: float
    at: DeviceTime | None = None
    zone: str | None = None

    def zone_of(self, schedule: Schedule) -> tzinfo | None:
        name = find_zone(self.zone or schedule.zone or "")
        return ZoneInfo(name) if name else None


def due(reminder: Reminder, now: Now) -> float:
    """When it next rings, in UTC.

    A time that the clocks skip rings an hour later, and one that they repeat rings the first time.
    """
    schedule, ends = reminder.schedule, reminder.ends
    if schedule.at:
        return datetime.fromisoformat(schedule.at).replace(tzinfo=now.zone_of(schedule)).timestamp()
    if ends and now.at and ends.boot == now.at.boot:
        return now.utc + ends.t - now.at.t
    return reminder.ends_utc


def next_time(reminder: Reminder, now: Now) -> datetime:
    return datetime.fromtimestamp(due(reminder, now), now.zone_of(reminder.schedule))


def next_on(weekdays: list[int], like: datetime, after: float, zone: tzinfo | None) -> datetime:
    """The first wall-clock time after a moment on one of these days, at this time of day."""
    today = datetime.fromtimestamp(after, zone).date()
    times = (datetime.combine(today + timedelta(days), like.time()) for days in range(15))
    return next(
        each
        for each in times
        if each.weekday() in weekdays and each.replace(tzinfo=zone).timestamp() > after
    )


def wall_time(moment: datetime) -> str:
    return f"{moment:%Y-%m-%dT%H:%M}"


def name_of(reminder: Reminder) -> str:
    """The likes of "pasta timer", "10 minute timer" and "reminder to take your tablets"."""
    kind, label = reminder.kind, reminder.label
    if label.partition(" ")[0].lower() in ("to", "about", "that", "of", "not", "saying"):
        return f"{kind} {label}"
    if not label and kind == "timer" and (length_s := reminder.schedule.after_s):
        label = " ".join(f"{count} {unit}" for count, unit in _in_units(length_s))
    return f"{label} {kind}".lstrip()


def when_in_words(reminder: Reminder, now: Now) -> str:
    """Its time, to follow "is set for", such as "6 PM today" or "20 minutes from now"."""
    schedule, then = reminder.schedule, due(reminder, now)
    zone, left_s = now.zone_of(schedule), then - now.utc
    if schedule.at and schedule.weekdays:
        moment = datetime.fromisoformat(schedule.at)
        day = _day_in_words(moment, datetime.fromtimestamp(now.utc, zone)).removeprefix("on ")
        return f"{_clock(moment)} every {_weekdays_in_words(schedule.weekdays)}, starting {day}"
    if schedule.at or not 0 < left_s <= _SAID_AS_A_LENGTH_S:
        words = moment_in_words(then, now.utc, zone)
    else:
        words = f"{exact_length(left_s)} from now"
    if schedule.repeats and schedule.every_s:
        words += f", and then every {exact_length(schedule.every_s).removeprefix('1 ')}"
    return words


def moment_in_words(then: float, now: float, zone: tzinfo | None) -> str:
    moment, today = (datetime.fromtimestamp(each, zone) for each in (then, now))
    return f"{_clock(moment)} {_day_in_words(moment, today)}"


def exact_length(seconds: float) -> str:
    """A length to the second, such as "1 hour and 20 minutes"."""
    return joined([f"{n} {unit}{'' if n == 1 else 's'}" for n, unit in _in_units(seconds)])


def _in_units(seconds: float) -> list[tuple[int, str]]:
    left, parts = max(round(seconds), 1), []
    for unit, unit_s in _UNITS:
        count, left = divmod(left, unit_s)
        parts += [(count, unit)] if count else []
    return parts


def _clock(moment: datetime) -> str:
    if (moment.hour % 12, moment.minute) == (0, 0):
        return "noon" if moment.hour else "midnight"
    minutes = f":{moment:%M}" if moment.minute else ""
    return f"{moment.hour % 12 or 12}{minutes} {'AM' if moment.hour < 12 else 'PM'}"


def _day_in_words(moment: datetime, today: datetime) -> str:
    ahead = (moment.date() - today.date()).days
    if (moment.hour, moment.minute) == (0, 0) and ahead == 1:
        return "tonight"
    named = {-1: "yesterday", 0: "today", 1: "tomorrow"}.get(ahead)
    return named or f"on {moment:%A, %B} {moment.day}"


def _weekdays_in_words(weekdays: list[int]) -> str:
    days = (*sorted({*weekdays}),)
    return _DAY_GROUPS.get(days) or joined([_DAY_NAMES[day] for day in days])
