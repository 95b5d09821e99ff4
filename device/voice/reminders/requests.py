"""The carrying out of what the wearer asks of their timers, alarms and reminders."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta

from device.voice.reminders import changes
from device.voice.reminders.matching import has_words, matching, rang_on
from saccade import wire
from saccade.reminders import Now, due, exact_length, name_of, next_time, wall_time, when_in_words
from saccade.wire import Reminder, Schedule
from saccade.wording import joined

SNOOZE_S = 600
_MOST_SAID = 5
_NOT_RINGING = "Nothing is ringing."
_UNCHANGED = "So I have changed nothing."


@dataclass(frozen=True)
class RequestResult:
    """The sentences that report a request, once its `changed` reminders have been stored.

    `snoozed` has the seconds for which each of some ringing ones is to be quiet.
    """

    sentences: list[str]
    changed: list[Reminder] = field(default_factory=list)
    snoozed: dict[str, float] = field(default_factory=dict)


def acknowledged(ringing: Sequence[Reminder]) -> RequestResult:
    names = joined([f"your {name_of(each)}" for each in ringing])
    quiet = [changes.revised(each, ringing_since=None) for each in ringing]
    return RequestResult([f"All right, I won't ring again for {names}."], quiet)


@dataclass
class ReminderRequestHandler:
    """One request, and the `stored` reminders that it works on. It changes nothing itself.

    A `late` one had to wait for the link, and reaches nothing that was set or rang after it.
    A reply to a ring that names no other is about those that were just `heard`, and no others.
    """

    request: wire.ReminderRequest
    stored: Sequence[Reminder]
    now: Now
    late: bool = False
    heard: Sequence[Reminder] = ()

    def __post_init__(self) -> None:
        about, until = self.request.about, self.request.utc if self.late else float("inf")
        self._active = [each for each in self.stored if each.is_active]
        known = [each for each in self.stored if each.set_utc <= until]
        by_name = wire.ReminderFilter(kind=about.kind, words=about.words)
        is_only_by_name = about.model_copy(update={"latest": False}) == by_name
        self._heard = [
            each
            for each in self.heard
            if is_only_by_name
            and about.kind in (None, each.kind)
            and has_words(each, about.words, self.now)
        ]
        self._matches = matching(by_name if self._heard else about, known, self.now)
        self._ringing = [
            each
            for each in self._matches
            if each.ringing_since is not None
            and each.ringing_since <= until
            and (not self._heard or any(each.id == heard.id for heard in self._heard))
        ]

    def carry_out(self) -> RequestResult:
        action = self.request.action
        if action not in _ACTIONS:
            return RequestResult(["These glasses can't do that. They may need an update."])
        if self.late and action in ("extend", "snooze", "skip"):  # they go by the moment of asking
            return RequestResult([f"I had no link then. {_UNCHANGED}"])
        return _ACTIONS[action](self)

    def set(self) -> RequestResult:
        request, schedule = self.request, self.request.schedule
        if any(each.id == request.id for each in self.stored) or schedule is None:
            return RequestResult(["I have dealt with that already."])
        is_bare = schedule.after_s and not (request.label or schedule.repeats)
        if is_bare and request.about.kind == "reminder" and self._heard and self._ringing:
            return self.snooze()  # "remind me in ten minutes"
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
        """Of one that repeats, a request to skip, or one that names a day, takes only that time."""
        about, day = self.request.about, self.request.about.day
        rang_today = any(rang_on(each, day, self.now) for each in self._ringing)
        if rang_today or (self._heard and not about.words):
            return self._end_ring()
        if refusal := self._unless_clear("cancelled", several=about.all):
            return refusal
        changed, sentences = [], []
        only_once = day or self.request.action == "skip"
        for each in self._matches:
            if day and day != next_time(each, self.now).date().isoformat():
                sentences.append(f"I can skip only the next time of {self._described(each)}.")
            elif only_once and each.schedule.repeats:
                changed.append(later := changes.moved_on(each, due(each, self.now), self.now))
                when = when_in_words(later, self.now)
                sentences.append(f"I'll skip your {name_of(each)} once. It is set for {when}.")
            else:
                changed.append(changes.ended(each))
                sentences.append(f"I have cancelled {self._described(each)}.")
        if len(changed) > _MOST_SAID and not only_once:
            sentences = [f"I have cancelled all {len(changed)} of them."]
        return RequestResult(sentences, changed)

    def stop(self) -> RequestResult:
        """End a ring. With none, cancel what is meant, unless that may have been a ring too."""
        if self._ringing or self.late:
            return self.acknowledge()
        if self._heard:
            return self._end_ring()
        if not self.request.about.day and any(each.schedule.repeats for each in self._matches):
            return RequestResult(
                [_NOT_RINGING, 'To end one that repeats, say "cancel" and its name.']
            )
        return self.cancel()

    def acknowledge(self) -> RequestResult:
        if self._ringing:
            return acknowledged(self._ringing)
        return RequestResult(["All right." if self._heard else _NOT_RINGING])

    def _end_ring(self) -> RequestResult:
        """The wearer may have meant more than the ring, so they hear what is still set."""
        result = self.acknowledge()
        still_set = [self._state_of(each) for each in self._matches if not each.over]
        return RequestResult([*result.sentences, *still_set[:2]], result.changed)

    def snooze(self) -> RequestResult:
        length_s = self._length_s() or SNOOZE_S
        if self._ringing:
            snoozed = {each.id: length_s for each in self._ringing}
            return RequestResult([f"I'll ring again in {exact_length(length_s)}."], snoozed=snoozed)
        for rung in self._heard[-1:]:  # a timer, which has ended
            for each in (e for e in self.stored if e.id == rung.id and not e.is_active):
                again = changes.revised(each, label=rung.label)
                return self._scheduled(again, Schedule(after_s=length_s), "is set again")
        return RequestResult([_NOT_RINGING])

    def extend(self) -> RequestResult:
        if self._heard:
            return self.snooze()
        if refusal := self._unless_clear("changed"):
            return refusal
        [old], more_s = self._matches, self._length_s()
        if old.over:
            return self.snooze()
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
        """A new time of day keeps the old day, and the old repeats."""
        if (refusal := self._unless_clear("changed")) or not (new := self.request.schedule):
            return refusal or self.tell()
        [old], request = self._matches, self.request
        keeps_days = new.at and old.schedule.at and request.keeps_day and not old.over
        if old.schedule.repeats and not new.repeats and (request.about.day or not keeps_days):
            return RequestResult(
                [f"I can't move just one time of {self._described(old)}. {_UNCHANGED}"]
            )
        if keeps_days and new.at:
            was, asked = next_time(old, self.now), datetime.fromisoformat(new.at)
            clock = _nearest(asked, was) if request.keeps_half else asked.time()
            then = datetime.combine(was.date(), clock, self.now.zone_of(new))
            kept = new.model_copy(update={"at": wall_time(then), "weekdays": old.schedule.weekdays})
            if then.timestamp() > self.now.utc:
                new = kept
            elif kept.weekdays:
                new = changes.moved_on(
                    changes.revised(old, schedule=kept), self.now.utc, self.now
                ).schedule
        return self._scheduled(self._relabelled(old), new, "is now set")

    def rename(self) -> RequestResult:
        if refusal := self._unless_clear("changed"):
            return refusal
        [old], request = self._matches, self.request
        new = changes.revised(self._relabelled(old), set_by=request.id, set_utc=request.utc)
        return RequestResult([f"I have changed it. {self._state_of(new)}"], [new])

    def _relabelled(self, reminder: Reminder) -> Reminder:
        return changes.revised(reminder, label=self.request.label or reminder.label)

    def _scheduled(self, reminder: Reminder, schedule: Schedule, verb: str) -> RequestResult:
        request = self.request
        new = changes.scheduled(
            reminder, schedule, self.now, request.utc if self.late else self.now.utc
        )
        new = changes.revised(new, set_by=request.id, set_utc=request.utc)
        if due(new, self.now) <= self.now.utc:
            return RequestResult(["That time has passed."], [new])  # its ring says when it was
        name, when = name_of(new), when_in_words(new, self.now)
        if new.kind == "timer" and schedule.after_s and not (self.late or schedule.repeats):
            name, when = name if new.label else "timer", exact_length(schedule.after_s)
        return RequestResult([f"Your {name} {verb} for {when}."], [new])

    def _length_s(self) -> float:
        return (self.request.schedule and self.request.schedule.after_s) or 0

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
            return RequestResult([f"You have no {'timed ' * (kind == 'reminder')}{kinds}."])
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


def _nearest(asked: datetime, was: datetime) -> time:
    """Its time of day in the AM or the PM, whichever is nearer to the old one's."""
    apart = (asked - was.replace(tzinfo=None)) % timedelta(days=1)
    is_far = timedelta(hours=6) < apart < timedelta(hours=18)
    return (asked + timedelta(hours=12) if is_far else asked).time()


_ACTIONS: dict[str, Callable[[ReminderRequestHandler], RequestResult]] = {
    "set": ReminderRequestHandler.set,
    "list": ReminderRequestHandler.tell,
    "cancel": ReminderRequestHandler.cancel,
    "skip": ReminderRequestHandler.cancel,
    "stop": ReminderRequestHandler.stop,
    "acknowledge": ReminderRequestHandler.acknowledge,
    "snooze": ReminderRequestHandler.snooze,
    "extend": ReminderRequestHandler.extend,
    "change": ReminderRequestHandler.change,
    "rename": ReminderRequestHandler.rename,
}
