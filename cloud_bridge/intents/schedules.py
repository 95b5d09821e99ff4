"""The working out of the time that some words mean, from the moment when they were said."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from cloud_bridge.core.times import DAY_S
from cloud_bridge.intents.time_phrases import TimeWords
from saccade import wire
from saccade.reminders import wall_time

_NAP_S, _NAPS_END = 3 * 3600, 18
_NIGHT_ENDS = 5
_WAKING_DAY_ENDS = timedelta(hours=4)  # until then, "tomorrow" is the coming morning


class UnclearTime(Exception):
    """A time that cannot be set. Its argument is the name of the response that says why."""


def schedule_of(
    times: TimeWords, now: datetime, zone: str | None, is_alarm: bool, wakes: bool
) -> wire.Schedule:
    """The schedule that the words mean.

    With no AM or PM, it is the next such time. On a later day it is from 7 AM to 6 PM, or for an
    alarm from 4 AM. One that `wakes` the wearer is in the morning, unless it may end a nap.
    """
    if times.clock and times.length_s and not (times.length_s % DAY_S or times.has_day):
        times = replace(times, length_s=None, days_ahead=int(times.length_s // DAY_S))
    if length_s := times.length_s or times.every_s:
        if replace(times, length_s=None, every_s=None):
            raise UnclearTime("time_not_understood")
        if max(length_s, times.every_s or 0) > wire.MAX_AHEAD_S:
            raise UnclearTime("time_too_far")
        if times.every_s and times.every_s < wire.LEAST_INTERVAL_S:
            raise UnclearTime("repeats_too_often")
        return wire.Schedule(after_s=length_s, every_s=times.every_s, zone=zone)
    if not times.clock:
        raise UnclearTime("time_not_understood")
    offsets = minutes_meant(times)
    starts = [datetime.combine(day, time(), now.tzinfo) for day in _days(times, now)]
    is_later = times.has_day and starts and starts[0].date() > (now - _WAKING_DAY_ENDS).date()
    if len(offsets) > 1 and (times.weekdays or is_later):
        offsets = [offsets[0] if (4 if is_alarm else 7) <= times.clock[0] < 12 else offsets[1]]
    moments = (start + timedelta(minutes=offset) for start in starts for offset in offsets)
    ahead = [each for each in moments if each.timestamp() > now.timestamp()]
    if not ahead:
        raise UnclearTime("time_passed" if starts else "time_not_understood")
    first = ahead[0]
    ends_a_nap = first.hour < _NAPS_END and first.timestamp() - now.timestamp() <= _NAP_S
    if wakes and first.hour >= 12 and not ends_a_nap:
        first = next((each for each in ahead[1:2] if 4 <= each.hour < 12), first)
    if first.timestamp() - now.timestamp() > wire.MAX_AHEAD_S:
        raise UnclearTime("time_too_far")
    weekdays = sorted((day + offsets[0] // 1440) % 7 for day in times.weekdays or ())
    return wire.Schedule(at=wall_time(first), weekdays=weekdays, zone=zone)


def minutes_meant(times: TimeWords) -> list[int]:
    """The minutes after a day's start that its clock may mean. A night runs into the next day."""
    assert times.clock
    (hour, minutes, exact), part = times.clock, times.part
    if exact:
        hours = [hour or (24 if part != "morning" and times.half != "a" and not minutes else 0)]
    elif part == "night" and hour % 12 < _NIGHT_ENDS and times.half != "p":
        hours = [hour % 12 + 24]
    elif times.half or part:
        hours = [hour % 12 + (0 if (times.half or part) in ("a", "morning") else 12)]
    else:
        hours = [hour % 12, hour % 12 + 12]
    return [60 * each + minutes for each in hours]


def day_meant(times: TimeWords, now: datetime) -> date | None:
    days = _days(replace(times, weekdays=None), now) if times.has_day else ()
    return next((day for day in days if day >= now.date()), None)


def _days(times: TimeWords, now: datetime) -> Iterator[date]:
    """The days that may be meant, the soonest first."""
    today, ahead = now.date(), timedelta(min(times.days_ahead or 0, 1000))
    named = sorted({(now - _WAKING_DAY_ENDS).date() + ahead, today + ahead})
    fortnight = [today + timedelta(days) for days in range(15)]
    if times.date:
        month, day = times.date
        for months in range(today.month - 1, today.month + 12):
            with suppress(ValueError):
                found = date(today.year + months // 12, months % 12 + 1, day)
                if month in (None, found.month) and found >= today:
                    if times.weekday not in (None, found.weekday()):
                        return
                    yield found
    elif times.weekdays:
        yield from (day for day in fortnight if day >= named[0] and day.weekday() in times.weekdays)
    elif times.days_ahead is not None:
        yield from named
    elif times.weekday is not None:
        later = fortnight[1 if times.next_week else 0 :]
        yield from (day for day in later if day.weekday() == times.weekday)
    else:
        yield from fortnight[:3]
