"""The changes that a reminder goes through. Each function returns its next revision."""

from datetime import datetime

from saccade.reminders import Now, due, next_on, wall_time
from saccade.wire import DeviceTime, Reminder, Schedule

_LONGEST_GAP_S = 15 * 86_400  # of a weekly one that has been skipped once
_CLOCK_STEP_S = 2


def revised(reminder: Reminder, **fields: object) -> Reminder:
    return reminder.model_copy(update={"revision": reminder.revision + 1, **fields})


def ended(reminder: Reminder) -> Reminder:
    return revised(reminder, over=True, ringing_since=None)


def scheduled(reminder: Reminder, schedule: Schedule, now: Now, since: float) -> Reminder:
    """With a new schedule, whose length counts from the time `since`."""
    fresh = revised(reminder, schedule=schedule, over=False, ringing_since=None, ends=None)
    return ending_at(fresh, since + schedule.after_s, now) if schedule.after_s else fresh


def ending_at(reminder: Reminder, utc: float, now: Now) -> Reminder:
    t = now.at.t + utc - now.utc if now.at else -1
    ends = DeviceTime(boot=now.at.boot, t=t) if now.at and t >= 0 else None
    return revised(reminder, ends=ends, ends_utc=utc)


def moved_on(reminder: Reminder, after: float, now: Now) -> Reminder:
    """At its first time after a moment, or over if it does not repeat."""
    schedule = reminder.schedule
    if schedule.at and schedule.weekdays:
        like, zone = datetime.fromisoformat(schedule.at), now.zone_of(schedule)
        at = wall_time(next_on(schedule.weekdays, like, after, zone))
        return revised(reminder, schedule=schedule.model_copy(update={"at": at}))
    if schedule.after_s and (every_s := schedule.every_s):
        return ending_at(reminder, after + every_s - (after - due(reminder, now)) % every_s, now)
    return revised(reminder, over=True)


def after_clock_step(reminder: Reminder, now: Now) -> Reminder | None:
    """Put right what a clock that was wrong has dated, or return None if nothing is."""
    if reminder.over:
        return None
    then = due(reminder, now)
    if reminder.schedule.weekdays and then > now.utc + _LONGEST_GAP_S:
        return moved_on(reminder, now.utc, now)
    if reminder.ends and abs(then - reminder.ends_utc) > _CLOCK_STEP_S:
        return revised(reminder, ends_utc=max(then, 0))
    return None
