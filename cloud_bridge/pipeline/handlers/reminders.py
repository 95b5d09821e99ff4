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
from saccade import wire

_WITH_A_TIME = ("set", "change", "extend", "snooze")


def handle_reminder(
    record: TurnRecord, intent: Intent, history: Sequence[TurnRecord], zone: tzinfo | None
) -> ReminderWords:
    """Put a command for the glasses on the record, or else a response. It blocks."""
    words = _read(intent, history)
    zone = zone if isinstance(zone, ZoneInfo) else tzlocal.get_localzone()
    now = datetime.fromtimestamp(record.asked_at, zone)
    if words.refusal or not (record.dated and record.at):
        record.response = response(words.refusal or "asked_when_unknown")
    elif words.action in ("set", "change") and not words.times.is_enough:
        record.response = response("ask_length" if words.kind == "timer" else "ask_time")
        record.awaits = "time"
    else:
        try:
            request = wire.ReminderRequest(
                id=record.id,
                at=record.at,
                utc=record.asked_at,
                action=words.action,
                about=_filter(words, now),
                label=words.label,
                schedule=_schedule(words, now, zone.key),
                keeps_day=not (words.times.has_day or words.times.weekdays),
            )
            record.command = wire.DeviceCommand(action="reminders", request=request)
        except UnclearTime as fault:
            record.response = response(fault.args[0])
    return words


def _read(intent: Intent, history: Sequence[TurnRecord]) -> ReminderWords:
    """A reply that is only a time completes the request before it, or corrects what that set."""
    grammar = shared_grammar()
    if intent.name == "cancel_latest":
        return ReminderWords("cancel", turn=history[-1].id)
    if intent.name != "time":
        return read_request(grammar, intent.text)
    *earlier, last = history
    is_reply = any(just_a_time(grammar, last.question, kind) for kind in (None, "timer"))
    goes_on = earlier and earlier[-1].kind == "reminder" and is_reply
    words = _read(Intent("reminder", "time" if goes_on else "request", last.question), earlier)
    times = words.times.then(just_a_time(grammar, intent.text, words.kind))
    if last.command:
        return ReminderWords("change", words.kind, times=times, turn=last.id, wakes=words.wakes)
    return replace(words, times=times)


def _schedule(words: ReminderWords, now: datetime, zone: str | None) -> wire.Schedule | None:
    if words.action not in _WITH_A_TIME or not words.times:
        return None
    return schedule_of(words.times, now, zone, words.kind == "alarm", words.wakes)


def _filter(words: ReminderWords, now: datetime) -> wire.ReminderFilter:
    old = words.old_times
    day = day_meant(old, now.date())
    return wire.ReminderFilter(
        kind=words.kind,
        words=words.words,
        length_s=old.length_s,
        times=[each % 1440 for each in minutes_meant(old)] if old.clock else [],
        weekdays=[*(old.weekdays or ())],
        day=day.isoformat() if day else None,
        all=words.all,
        latest=words.latest,
        turn=words.turn,
    )
