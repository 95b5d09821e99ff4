"""The reading of a turn that goes on from a request about a reminder, such as "no, at six"."""

from collections.abc import Sequence
from dataclasses import replace

from cloud_bridge.core.intent import DialogueState, Intent
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.intents.grammar import Grammar
from cloud_bridge.intents.reminder_labels import split_label
from cloud_bridge.intents.reminders import ReminderWords, is_just_a_name, just_a_time, read_request
from cloud_bridge.intents.time_phrases import TimeWords
from cloud_bridge.intents.words import Words

SETTING_ACTIONS = ("set", "change", "rename")  # each may be corrected by the next turn
NAMING_ACTIONS = ("cancel", "skip", "stop", "extend", "change")  # each must say which one


def reply_name(grammar: Grammar, words: Words, state: DialogueState) -> str | None:
    """How the words go on from the last turn, if they do.

    They say `which` one was meant, give or correct its `time`, correct its `errand`, add
    `another_time`, or ask `instead` for something else.
    """
    has_set = state.just_set == "reminder"
    if not (state.just_named or has_set or state.awaited == "time"):
        return None
    if corrects_errand(grammar, words, state):
        return "errand"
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


def corrects_errand(grammar: Grammar, words: Words, state: DialogueState) -> bool:
    """Whether it is like "no, to call mum", just after a request for a new one."""
    is_new = state.just_set == "reminder" or state.awaited == "time"
    return is_new and bool(_errand(grammar, words))


def read_in_context(
    grammar: Grammar, intent: Intent, history: Sequence[TurnRecord]
) -> ReminderWords:
    """Read a request about a reminder. Earlier turns complete a reply such as "no, at six"."""
    if intent.name == "cancel_latest":
        return ReminderWords("cancel", turn=history[-1].id)
    if intent.name not in ("which", "time", "errand", "another_time", "instead"):
        return read_request(grammar, intent.text)
    *earlier, last = history
    old = read_in_context(grammar, _intent_of(grammar, last, earlier), earlier)
    if intent.name == "which":
        named = read_request(grammar, intent.text)
        times = _any_time(grammar, intent.text)
        old_times, words = (times, []) if times else (named.old_times, named.words)
        kind = old.kind if times else named.kind or old.kind
        return replace(old, kind=kind, old_times=old_times, words=words, latest=False, turn=None)
    request = last.command and last.command.request
    kind, label = (request.about.kind, request.label) if request else (old.kind, old.label)
    if intent.name == "instead":
        new = read_request(grammar, intent.text)
        is_same = new.kind == kind and new.label in ("", label)
        return replace(new, action="change", label=label, turn=last.id) if is_same else new
    if intent.name == "errand":
        new = read_request(grammar, f"remind me {_errand(grammar, Words.of(intent.text))}")
        refusal = new.refusal if kind == "reminder" else "not_a_change"
        action = "change" if new.times else "rename"
        new = replace(new, times=old.times.then(new.times), refusal=refusal)
        return replace(new, action=action, turn=last.id) if request else new
    times = old.times.then(just_a_time(grammar, intent.text, kind))
    if intent.name == "another_time" and request:
        return ReminderWords("set", kind, label, times, wakes=old.wakes)
    if request:
        return ReminderWords("change", kind, label, times, turn=last.id, wakes=old.wakes)
    return replace(old, times=times)


def _intent_of(grammar: Grammar, turn: TurnRecord, earlier: Sequence[TurnRecord]) -> Intent:
    if earlier and earlier[-1].kind == "reminder":
        if _errand(grammar, Words.of(turn.question)):
            return Intent("reminder", "errand", turn.question)
        if _any_time(grammar, turn.question):
            return Intent("reminder", "time", turn.question)
    return Intent("reminder", "request", turn.question)


def _errand(grammar: Grammar, words: Words) -> str:
    """The errand in the likes of "no, to call mum", if that is all of the words."""
    words = grammar.without("hesitation", grammar.without("wake_word", words.unstuttered()))
    count = grammar.starts("corrects_errand", words)
    rest = grammar.without_last("courtesy", words[count:])
    is_plain = count and len(rest.clause_starts()) == 1 and not words.has_question_mark
    if not (is_plain and grammar.starts("starts_new_errand", rest)):
        return ""
    head, label = split_label(grammar, rest)
    return "" if head else label


def _any_time(grammar: Grammar, said: str) -> TimeWords:
    return just_a_time(grammar, said, None) or just_a_time(grammar, said, "timer")
