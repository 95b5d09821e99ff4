"""The handler of timers, alarms and reminders. The glasses keep them, and confirm each change."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

import tzlocal

from cloud_bridge.core.intent import Intent
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.intents.grammar import shared_grammar
from cloud_bridge.intents.reminders import ReminderWords, just_a_time, read_request
from cloud_bridge.intents.responses import response
from cloud_bridge.intents.schedules import UnclearTime, day_meant, minutes_meant, schedule_of
from cloud_bridge.intents.time_phrases import TimeWords
from saccade import wire

_WITH_A_TIME = ("set", "change", "extend", "snooze")


def handle_reminder(
    record: TurnRecord, intent: Intent, history: Sequence[TurnRecord], zone: tzinfo | None
) -> ReminderWords:
    """Put a command for the glasses on the record, or else a response. It blocks."""
    words = _read(intent, history)
    zone = zone if isinstance(zone, ZoneInfo) else tzlocal.get_localzone()
    now = datetime.fromtimestamp(record.asked_at, zone)
    if words.action == "pause":
        record.response = response("no_pausing")
    elif words.on_condition:
        record.response = response("no_conditions")
    elif not (record.dated and record.at):
        record.response = response("asked_when_unknown")
    else:
        try:
            schedule = _schedule(words, now, zone.key)
        except UnclearTime as fault:
            asking = "ask_length" if words.kind == "timer" else "ask_time"
            names = dict.fromkeys([fault.args[0].replace("ask_time", asking), asking])
            record.response, record.awaits = " ".join(map(response, names)), "time"
            return words
        request = wire.ReminderRequest(
            id=record.id,
            at=record.at,
            utc=record.asked_at,
            action=words.action,
            about=_filter(words, now),
            label=words.label,
            schedule=schedule,
        )
        record.command = wire.DeviceCommand(action="reminders", request=request)
    return words


def _read(intent: Intent, history: Sequence[TurnRecord]) -> ReminderWords:
    """A reply that is only a time completes the request before it, or corrects what that set."""
    grammar = shared_grammar()
    if intent.name == "cancel_latest":
        return ReminderWords("cancel", latest=True)
    if intent.name != "time":
        return read_request(grammar, intent.text)
    *earlier, last = history
    goes_on = (
        earlier and earlier[-1].kind == "reminder" and just_a_time(grammar, last.question, None)
    )
    words = _read(Intent("reminder", "time" if goes_on else "request", last.question), earlier)
    times = just_a_time(grammar, intent.text, words.kind)
    if last.command:
        words = replace(words, action="change", latest=True, words=[], old_times=TimeWords())
    return replace(words, times=times if words.unread else words.times.then(times), unread=False)


def _schedule(words: ReminderWords, now: datetime, zone: str | None) -> wire.Schedule | None:
    action, times = words.action, words.times
    if action not in _WITH_A_TIME or (action == "snooze" and not (times or words.unread)):
        return None
    if words.unread or (action in ("extend", "snooze") and not times.length_s):
        raise UnclearTime("time_not_understood")
    return schedule_of(times, now, zone, words.kind == "alarm", words.wakes)


def _filter(words: ReminderWords, now: datetime) -> wire.ReminderFilter:
    if words.latest:
        return wire.ReminderFilter(latest=True)
    old = words.old_times
    day = day_meant(old, now.date())
    return wire.ReminderFilter(
        kind=words.kind,
        words=words.words,
        length_s=old.length_s,
        times=[each % 1440 for each in minutes_meant(old)] if old.clock else [],
        day=day.isoformat() if day else None,
        all=words.all,
    )
