"""The choice of the reminders that a request is about."""

import re
from collections.abc import Sequence
from datetime import date, datetime

from saccade.reminders import Now, next_time
from saccade.wire import Reminder, ReminderFilter
from saccade.wording import SMALL_NUMBERS

_PARTS = {
    "morning": range(4, 12),
    "afternoon": range(12, 18),
    "evening": range(17, 24),
    "night": (*range(19, 24), *range(4)),
}


def matching(about: ReminderFilter, stored: Sequence[Reminder], now: Now) -> list[Reminder]:
    """The active ones that fit. If the latest has ended, an earlier one does not take its place."""
    of_the_kind = [each for each in stored if about.kind in (None, each.kind)]
    if about.latest:
        of_the_kind = sorted(of_the_kind, key=lambda each: each.set_utc)[-1:]
    return [each for each in of_the_kind if each.is_active and _fits(about, each, now)]


def has_words(reminder: Reminder, words: Sequence[str], now: Now) -> bool:
    """Whether its label has them all, perhaps as plurals. It also has its part of the day."""
    label = re.findall(r"\w+", reminder.label.casefold())
    label += [str(SMALL_NUMBERS.index(each)) for each in label if each in SMALL_NUMBERS]
    hour = next_time(reminder, now).hour
    label += [part for part, hours in _PARTS.items() if hour in hours]
    return all({word, f"{word}s", f"{word}es"} & {*label} for word in words)


def rang_on(reminder: Reminder, day: str | None, now: Now) -> bool:
    """Whether it has been ringing since that day."""
    since, zone = reminder.ringing_since, now.zone_of(reminder.schedule)
    return since is not None and datetime.fromtimestamp(since, zone).date().isoformat() == day


def _fits(about: ReminderFilter, reminder: Reminder, now: Now) -> bool:
    then, schedule = next_time(reminder, now), reminder.schedule
    day = about.day and date.fromisoformat(about.day)
    return (
        about.turn in (None, reminder.set_by)
        and has_words(reminder, about.words, now)
        and about.length_s in (None, schedule.after_s)
        and (not about.times or 60 * then.hour + then.minute in about.times)
        and (not about.weekdays or {*about.weekdays} == {*schedule.weekdays})
        and (
            not day
            or day == then.date()
            or (day > then.date() and day.weekday() in schedule.weekdays)
            or rang_on(reminder, about.day, now)
        )
    )
