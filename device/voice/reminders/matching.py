"""The choice of the reminders that a request is about."""

import re
from collections.abc import Sequence
from datetime import date

from saccade.reminders import Now, next_time
from saccade.wire import Reminder, ReminderFilter


def matching(about: ReminderFilter, stored: Sequence[Reminder], now: Now) -> list[Reminder]:
    """The active ones that fit. If the latest has ended, an earlier one does not take its place."""
    of_the_kind = [each for each in stored if about.kind in (None, each.kind)]
    if about.latest:
        of_the_kind = sorted(of_the_kind, key=lambda each: each.set_utc)[-1:]
    return [each for each in of_the_kind if each.is_active and _fits(about, each, now)]


def _fits(about: ReminderFilter, reminder: Reminder, now: Now) -> bool:
    then, schedule = next_time(reminder, now), reminder.schedule
    label, day = (
        re.findall(r"\w+", reminder.label.casefold()),
        about.day and date.fromisoformat(about.day),
    )
    return (
        about.turn in (None, reminder.set_by)
        and all(any(each.startswith(word) for each in label) for word in about.words)
        and about.length_s in (None, schedule.after_s)
        and (not about.times or 60 * then.hour + then.minute in about.times)
        and (not about.weekdays or {*about.weekdays} == {*schedule.weekdays})
        and (
            not day
            or day == then.date()
            or (day > then.date() and day.weekday() in schedule.weekdays)
        )
    )
