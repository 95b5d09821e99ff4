"""The handler of timers, alarms and reminders. The glasses keep them, and confirm each change."""

from collections.abc import Sequence
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

import tzlocal

from cloud_bridge.core.intent import Intent
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.intents.grammar import shared_grammar
from cloud_bridge.intents.reminder_replies import read_in_context
from cloud_bridge.intents.reminders import ReminderWords
from cloud_bridge.intents.responses import response
from cloud_bridge.intents.schedules import UnclearTime, day_meant, minutes_meant, schedule_of
from saccade import wire

_MOST_WORDS = 20
_WITH_A_TIME = ("set", "change", "extend", "snooze")


def handle_reminder(
    record: TurnRecord, intent: Intent, history: Sequence[TurnRecord], zone: tzinfo | None
) -> ReminderWords:
    """Put a command for the glasses on the record, or else a response. It blocks."""
    words = read_in_context(shared_grammar(), intent, history)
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
                keeps_half=bool(words.times.clock) and len(minutes_meant(words.times)) > 1,
            )
            record.command = wire.DeviceCommand(action="reminders", request=request)
        except UnclearTime as fault:
            record.response = response(fault.args[0])
    return words


def _schedule(words: ReminderWords, now: datetime, zone: str | None) -> wire.Schedule | None:
    if words.action not in _WITH_A_TIME or not words.times:
        return None
    return schedule_of(words.times, now, zone, words.kind == "alarm", words.wakes)


def _filter(words: ReminderWords, now: datetime) -> wire.ReminderFilter:
    old = words.old_times
    day = day_meant(old, now)
    return wire.ReminderFilter(
        kind=words.kind,
        words=[each[: wire.MAX_LABEL_CHARS] for each in words.words[:_MOST_WORDS]],
        length_s=old.length_s,
        times=[each % 1440 for each in minutes_meant(old)] if old.clock else [],
        weekdays=[*(old.weekdays or ())],
        day=day.isoformat() if day else None,
        all=words.all,
        latest=words.latest,
        turn=words.turn,
    )
