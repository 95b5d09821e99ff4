"""Moments and time ranges in UTC, and their wording in speech."""

from dataclasses import dataclass
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

from saccade.settings import find_zone

DAY_S = 86_400


@dataclass(frozen=True)
class Moment:
    """A point in time. If not `certain`, `utc` is only the latest that it can have been."""

    utc: float
    certain: bool = True


@dataclass(frozen=True)
class TimeRange:
    """A range of time, in Unix seconds."""

    start: float
    end: float


def duration_in_words(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    whole = max(1, round(seconds))
    return "1 second" if whole == 1 else f"{whole} seconds"


def time_in_words(then: float, now: float, zone: tzinfo | None) -> str:
    if now - then < 3600:
        return f"{duration_in_words(now - then)} ago"
    moment, today = (datetime.fromtimestamp(t, zone) for t in (then, now))
    back = (today.date() - moment.date()).days
    day = {0: "today", 1: "yesterday"}.get(back, f"on {moment:%A}")
    return f"{day if back < 7 else f'{back} days ago'} at {time_of_day(moment)}"


def zone_named(name: str | None) -> ZoneInfo | None:
    """The time zone that a device names, if there is one of that name. It blocks."""
    return ZoneInfo(known) if (known := find_zone(name or "")) else None


def time_of_day(moment: datetime) -> str:
    return f"{moment.hour % 12 or 12}:{moment:%M} {'AM' if moment.hour < 12 else 'PM'}"


def date_in_words(moment: datetime) -> str:
    return f"{moment:%A, %B} {moment.day}, {moment.year}"
