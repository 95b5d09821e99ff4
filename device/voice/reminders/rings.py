"""The state machine that decides what rings at a moment, and in which words."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from device.voice.reminders import changes
from saccade.reminders import Now, due, moment_in_words, name_of
from saccade.wire import Reminder

GAPS_S = (60, 60, 120, 300, 600, 900)  # between the rings of one that is not acknowledged
LATE_S = 30
STALE_ALARM_S = 3600


@dataclass
class Ring:
    """The reminders that are to ring now, each with the sentence to speak.

    The `changed` ones must be stored. With `repeats`, some ring again until they are acknowledged.
    """

    rung: list[tuple[Reminder, str]] = field(default_factory=list)
    changed: list[Reminder] = field(default_factory=list)
    repeats: bool = False


class RingSchedule:
    """The times at which reminders ring, and ring again.

    The gaps and snoozes are only in memory, so after a restart whatever waits rings at once.
    """

    def __init__(self) -> None:
        self._again: dict[str, tuple[float, int]] = {}  # the device's time, and the rings so far

    def snooze(self, id: str, until_t: float) -> None:
        self._again[id] = until_t, 0

    def next_in_s(self, reminders: Sequence[Reminder], now: Now) -> float:
        t = now.at.t if now.at else 0
        waits = [due(each, now) - now.utc for each in reminders if not each.over]
        ringing = (each for each in reminders if each.ringing_since is not None)
        waits += [self._again.get(each.id, (t, 0))[0] - t for each in ringing]
        return min(waits, default=math.inf)

    def take(self, reminders: Sequence[Reminder], now: Now) -> Ring:
        """All that is due. Once its changes are stored, none of it is due again."""
        ring, t = Ring(), now.at.t if now.at else 0
        again, self._again = self._again, {}
        for each in reminders:
            next_t, count = again.get(each.id, (t, 0))
            since = each.ringing_since
            if not each.over and (then := due(each, now)) <= now.utc:
                is_stale = each.kind == "alarm" and now.utc - then > STALE_ALARM_S
                since = None if each.kind == "timer" or is_stale else then
                moved = changes.moved_on(each, now.utc, now)
                ring.changed.append(changes.revised(moved, ringing_since=since))
                ring.rung.append((each, _words(each, then, now)))
                next_t, count = t, 0
            elif since is not None and next_t <= t:
                ring.rung.append((each, _words(each, since, now)))
            elif mended := changes.after_clock_step(each, now):
                ring.changed.append(mended)
            if since is not None:
                if next_t <= t:
                    ring.repeats = True
                    next_t, count = t + GAPS_S[min(count, len(GAPS_S) - 1)], count + 1
                self._again[each.id] = next_t, count
        return ring


def _words(reminder: Reminder, then: float, now: Now) -> str:
    name, when = name_of(reminder), moment_in_words(then, now.utc, now.zone_of(reminder.schedule))
    when = when.removesuffix(" today")
    if now.utc - then > LATE_S:
        return f"Your {name} {'ran out' if reminder.kind == 'timer' else 'was due'} at {when}."
    if reminder.kind == "timer":
        return f"Your {name} is done."
    return f"It's {when}. This is your {name}."
