"""The carrying out of what the wearer asks of their timers, alarms and reminders."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime

from device.voice.reminders import changes
from saccade import wire
from saccade.reminders import Now, due, exact_length, joined, name_of, wall_time, when_in_words
from saccade.wire import Reminder

SNOOZE_S = 600
ACKNOWLEDGED = "All right, I won't repeat it."
_MOST_SAID = 5
_NOT_RINGING = "Nothing is ringing."


@dataclass(frozen=True)
class RequestResult:
    """The sentences that report a request, once its `changed` reminders have been stored.

    `snoozed` has the seconds for which each of some ringing ones is to be quiet.
    """

    sentences: list[str]
    changed: list[Reminder] = field(default_factory=list)
    snoozed: dict[str, float] = field(default_factory=dict)


@dataclass
class ReminderRequestHandler:
    """One request, and the `stored` reminders that it works on. It changes nothing itself.

    A `late` one had to wait for the link. `just_rang` says that a ring was the last thing heard.
    """

    request: wire.ReminderRequest
    stored: Sequence[Reminder]
    now: Now
    late: bool = False
    just_rang: bool = False

    def __post_init__(self) -> None:
        self._active = [each for each in self.stored if each.is_active]
        candidates = self._active
        if self.request.about.latest:
            candidates = [each for each in self.stored[-1:] if each.is_active]
        self._matches = [each for each in candidates if self._fits(each)]
        self._ringing = [each for each in self._matches if each.ringing_since is not None]

    def carry_out(self) -> RequestResult:
        action = self.request.action
        if action not in _ACTIONS:
            return RequestResult(["These glasses can't do that. They may need an update."])
        if self.late and action in ("extend", "snooze"):  # they go by the moment of asking
            return RequestResult(["I had no link then, so I have changed nothing."])
        return _ACTIONS[action](self)

    def set(self) -> RequestResult:
        request, schedule = self.request, self.request.schedule
        if any(each.id == request.id for each in self.stored) or schedule is None:
            return RequestResult(["I have dealt with that already."])
        if len(self._active) >= wire.MAX_REMINDERS:
            limit = f"I hold {wire.MAX_REMINDERS} timers, alarms and reminders, which is the most"
            return RequestResult([f"{limit}, so I have not set that."])
        kind, label = request.about.kind or "reminder", request.label
        new = Reminder(id=request.id, at=request.at, kind=kind, label=label, schedule=schedule)
        return self._scheduled(new, schedule, "is set")

    def tell(self) -> RequestResult:
        if not self._matches:
            return self._none_fits()
        soonest = sorted(self._matches, key=lambda each: (not each.over, due(each, self.now)))
        sentences = [self._state_of(each) for each in soonest[:_MOST_SAID]]
        if more := len(soonest[_MOST_SAID:]):
            sentences.append(f"You have {more} more, which the bridge's page lists.")
        return RequestResult(sentences)

    def cancel(self) -> RequestResult:
        if refusal := self._unless_clear("cancelled", several=self.request.about.all):
            return refusal
        changed, sentences, day = [], [], self.request.about.day
        for each in self._matches:
            if day and day != self._next_time(each).date().isoformat():
                sentences.append(f"I can skip only the next time of {self._described(each)}.")
            elif day and each.schedule.repeats:
                changed.append(later := changes.moved_on(each, due(each, self.now), self.now))
                when = when_in_words(later, self.now)
                sentences.append(f"I'll skip your {name_of(each)} once. It is set for {when}.")
            else:
                changed.append(changes.ended(each))
                sentences.append(f"I have cancelled {self._described(each)}.")
        if len(changed) > _MOST_SAID and not day:
            sentences = [f"I have cancelled all {len(changed)} of them."]
        return RequestResult(sentences, changed)

    def stop(self) -> RequestResult:
        """End a ring. "Stop the timer", said to one that has just rung, must not cancel another."""
        about = self.request.about
        if self._ringing or (self.just_rang and not (about.words or about.times or about.day)):
            return self.acknowledge()
        return self.cancel()

    def acknowledge(self) -> RequestResult:
        quiet = [changes.revised(each, ringing_since=None) for each in self._ringing]
        return RequestResult([ACKNOWLEDGED if quiet or self.just_rang else _NOT_RINGING], quiet)

    def snooze(self) -> RequestResult:
        if not self._ringing:
            return RequestResult([_NOT_RINGING])
        length_s = self._length_s() or SNOOZE_S
        snoozed = {each.id: length_s for each in self._ringing}
        return RequestResult([f"I'll ring again in {exact_length(length_s)}."], snoozed=snoozed)

    def extend(self) -> RequestResult:
        if self._ringing:
            return self.snooze()
        if refusal := self._unless_clear("changed"):
            return refusal
        [old], more_s = self._matches, self._length_s()
        schedule, then = old.schedule, due(old, self.now) + more_s
        if schedule.at:
            at = wall_time(datetime.fromtimestamp(then, self.now.zone_of(schedule)))
            new = changes.revised(old, schedule=schedule.model_copy(update={"at": at}))
        else:
            after_s = min((schedule.after_s or 0) + more_s, wire.MAX_AHEAD_S)
            longer = changes.revised(old, schedule=schedule.model_copy(update={"after_s": after_s}))
            new = changes.ending_at(longer, then, self.now)
        when = when_in_words(new, self.now)
        return RequestResult([f"Your {name_of(old)} is now set for {when}."], [new])

    def change(self) -> RequestResult:
        if (refusal := self._unless_clear("changed")) or not (schedule := self.request.schedule):
            return refusal or self.tell()
        [old] = self._matches
        if schedule.at and old.schedule.weekdays and not schedule.weekdays:
            weekly = schedule.model_copy(update={"weekdays": old.schedule.weekdays})
            kept = changes.moved_on(changes.revised(old, schedule=weekly), self.now.utc, self.now)
            schedule = kept.schedule
        return self._scheduled(old, schedule, "is now set")

    def _scheduled(self, reminder: Reminder, schedule: wire.Schedule, verb: str) -> RequestResult:
        since = self.request.utc if self.late else self.now.utc
        new = changes.scheduled(reminder, schedule, self.now, since)
        if due(new, self.now) <= self.now.utc:
            return RequestResult(["That time has passed."], [new])  # its ring says when it was
        if new.kind == "timer" and schedule.after_s and not (self.late or schedule.repeats):
            name = name_of(new) if new.label else "timer"
            return RequestResult(
                [f"Your {name} {verb} for {exact_length(schedule.after_s)}."], [new]
            )
        when = when_in_words(new, self.now)
        return RequestResult([f"Your {name_of(new)} {verb} for {when}."], [new])

    def _length_s(self) -> float:
        return (self.request.schedule and self.request.schedule.after_s) or 0

    def _fits(self, reminder: Reminder) -> bool:
        about, asked, schedule = self.request.about, self.request.at, reminder.schedule
        then = self._next_time(reminder)
        label = re.findall(r"\w+", reminder.label.casefold())
        in_this_boot = self.now.at and reminder.at.boot == self.now.at.boot
        is_newer = reminder.at.t > asked.t if reminder.at.boot == asked.boot else in_this_boot
        return (
            not (self.late and is_newer)
            and about.kind in (None, reminder.kind)
            and all(any(each.startswith(word) for each in label) for word in about.words)
            and about.length_s in (None, schedule.after_s)
            and (not about.times or 60 * then.hour + then.minute in about.times)
            and (about.day is None or self._rings_on(reminder, date.fromisoformat(about.day)))
        )

    def _next_time(self, reminder: Reminder) -> datetime:
        return datetime.fromtimestamp(due(reminder, self.now), self.now.zone_of(reminder.schedule))

    def _rings_on(self, reminder: Reminder, day: date) -> bool:
        first = self._next_time(reminder).date()
        return day == first or (day > first and day.weekday() in reminder.schedule.weekdays)

    def _unless_clear(self, done: str, several: bool = False) -> RequestResult | None:
        """The refusal of a request that fits none, or more than it asked for."""
        if not self._matches:
            return self._none_fits(f" So I have {done} nothing.")
        if len(self._matches) == 1 or several:
            return None
        which = joined([*map(self._described, self._matches[:_MOST_SAID])])
        advice = "Ask again with its name or its time."
        return RequestResult([f"I have {done} nothing, since that could be {which}.", advice])

    def _none_fits(self, ending: str = "") -> RequestResult:
        kind = self.request.about.kind
        others = [each for each in self._active if kind in (None, each.kind)] or self._active
        if not self._active:
            kinds = f"{kind}s" if kind else "timers, alarms or reminders"
            return RequestResult([f"You have no {kinds}."])
        lacking = f"I found no such {kind or 'timer, alarm or reminder'}.{ending}"
        return RequestResult([lacking, *map(self._state_of, others[:2])])

    def _described(self, reminder: Reminder) -> str:
        if reminder.kind == "timer" or reminder.over:
            return f"your {name_of(reminder)}"
        when = when_in_words(reminder, self.now).partition(", starting")[0]
        return f"your {name_of(reminder)} for {when}"

    def _state_of(self, reminder: Reminder) -> str:
        name = name_of(reminder)
        if reminder.over:
            return f"Your {name} has rung, and waits for you to end it."
        if reminder.kind == "timer" and not reminder.schedule.at:
            return f"Your {name} has {exact_length(due(reminder, self.now) - self.now.utc)} left."
        return f"Your {name} is set for {when_in_words(reminder, self.now)}."


_ACTIONS: dict[str, Callable[[ReminderRequestHandler], RequestResult]] = {
    "set": ReminderRequestHandler.set,
    "list": ReminderRequestHandler.tell,
    "cancel": ReminderRequestHandler.cancel,
    "stop": ReminderRequestHandler.stop,
    "acknowledge": ReminderRequestHandler.acknowledge,
    "snooze": ReminderRequestHandler.snooze,
    "extend": ReminderRequestHandler.extend,
    "change": ReminderRequestHandler.change,
}
