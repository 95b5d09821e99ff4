"""The reading of a turn that goes on from a request about a reminder, such as "no, at six"."""

from collections.abc import Sequence
from dataclasses import replace

from cloud_bridge.core.intent import DialogueState, Intent
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.intents.grammar import Grammar
from cloud_bridge.intents.reminders import ReminderWords, is_just_a_name, just_a_time, read_request
from cloud_bridge.intents.time_phrases import TimeWords
from cloud_bridge.intents.words import Words

NAMING_ACTIONS = ("cancel", "skip", "stop", "extend", "change")  # each must say which one


def reply_name(grammar: Grammar, words: Words, state: DialogueState) -> str | None:
    """How the words go on from the last turn, if they do.

    They say `which` one was meant, give or correct its `time`, add `another_time`, or ask
    `instead` for something else.
    """
    has_set = state.just_set == "reminder"
    if not (state.just_named or has_set or state.awaited == "time"):
        return None
    times = _any_time(grammar, words.said)
    if state.just_named and (is_just_a_name(grammar, words) or (times.clock and not has_set)):
        return "which"
    if state.awaited == "time":
        return "time" if times else None
    if not has_set:
        return None
    corrects = grammar.has("corrects_time", words) or grammar.ends("instead", grammar.bare(words))
    if times and (corrects or not times.is_enough):
        return "time"
    if grammar.has("as_well", words[:1]) or grammar.ends("as_well", words):
        return "another_time" if times else None
    # A whole time with no word of correction is a new request, as "every weekday at eight" is.
    if grammar.starts("corrects_time", grammar.without("wake_word", words)):
        asked = read_request(grammar, words.said)
        is_new = asked.action == "set" and asked.times.is_enough and not asked.refusal
        return "instead" if is_new and grammar.has("reminder_cue", words) else None
    return None


def read_in_context(
    grammar: Grammar, intent: Intent, history: Sequence[TurnRecord]
) -> ReminderWords:
    """What a turn asks for, together with the turns that it goes on from."""
    if intent.name == "cancel_latest":
        return ReminderWords("cancel", turn=history[-1].id)
    if intent.name not in ("which", "time", "another_time", "instead"):
        return read_request(grammar, intent.text)
    *earlier, last = history
    goes_on = earlier and earlier[-1].kind == "reminder" and _any_time(grammar, last.question)
    before = Intent("reminder", "time" if goes_on else "request", last.question)
    old = read_in_context(grammar, before, earlier)
    if intent.name == "which":
        named = read_request(grammar, intent.text)
        times = _any_time(grammar, intent.text)
        old_times, words = (times, []) if times else (named.old_times, named.words)
        kind = old.kind if times else named.kind or old.kind
        return replace(old, kind=kind, old_times=old_times, words=words, latest=False, turn=None)
    request = last.command and last.command.request
    kind = request.about.kind if request else old.kind
    if intent.name == "instead":
        new = read_request(grammar, intent.text)
        is_same = new.kind == kind and new.label in ("", old.label)
        return replace(new, action="change", turn=last.id) if is_same else new
    times = old.times.then(just_a_time(grammar, intent.text, kind))
    if intent.name == "another_time" and request:
        return ReminderWords("set", kind, old.label, times, wakes=old.wakes)
    if request:
        return ReminderWords("change", kind, times=times, turn=last.id, wakes=old.wakes)
    return replace(old, times=times)


def _any_time(grammar: Grammar, said: str) -> TimeWords:
    return just_a_time(grammar, said, None) or just_a_time(grammar, said, "timer")
