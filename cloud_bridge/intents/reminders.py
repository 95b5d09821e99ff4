"""The reading of a request about timers, alarms and reminders: what to do, to which, and when.

A request that is understood only in part is refused, since the wearer would rely on the rest.
"""

import re
from dataclasses import dataclass, field, replace

from cloud_bridge.core.words import key_words
from cloud_bridge.intents.grammar import Grammar
from cloud_bridge.intents.reminder_labels import MAX_WORDS, split_label, without_request_words
from cloud_bridge.intents.time_phrases import (
    TimeWords,
    bare_time,
    has_more_of_a_time,
    is_like_a_time,
    take_last_times,
    take_times,
)
from cloud_bridge.intents.words import Words, in_second_person
from saccade.wire import MAX_LABEL_CHARS, ReminderKind

_MAX_NAME_WORDS = 3
_KINDS: tuple[ReminderKind, ...] = ("timer", "alarm", "reminder")
# The first that fits counts. Each is a phrase of en/sentences.yaml, after "refuse_" or "reminder_".
_REFUSALS = ("negated", "stopwatch", "pausing", "several")
_ACTIONS = ("acknowledge", "snooze", "skip", "cancel", "stop", "extend", "change")
_NEW_TIME_STARTS = re.compile(r"\b(?:to|for|until|till) ", re.I)
_CONDITION = re.compile(r"\b(?:when|if|before|after|as soon as)\b", re.I)
_MORE = re.compile(r" (?:more|extra)\b", re.I)
_SHORTENS = re.compile(r"\b(?:second|minute|hour)s? (?:off|less|from(?! now))\b", re.I)
_BARE_MINUTES = re.compile(r"\bfor (?=\w+(?: five)?$)(?!noon|midnight|\d+[ap]m)", re.I)
_AN_OLD_ONE = re.compile(r"\b(?:my|the|that) (?:\S+ ){0,3}(?:timer|alarm|reminder)\b", re.I)
_JUST_A_NAME = re.compile(
    r"(?:my|the) (?:\S+ ){0,5}(?:one|timer|alarm|reminder)|the one (?:at|for|to|about) .*", re.I
)
_JUST_ONCE = re.compile(r"\b(?:for|in) the (?:morning|afternoon|evening)$|\bnext\b", re.I)
_UNREAD = "time_not_understood"


@dataclass(frozen=True)
class ReminderWords:
    """What a request says. `times` is the time to set, and `old_times` that of what it is about.

    `words` may be in that one's label, and `turn` is the one that set it. A `refusal` is the name
    of a response. An alarm that `wakes` the wearer is likelier in the morning.
    """

    action: str
    kind: ReminderKind | None = None
    label: str = ""
    times: TimeWords = field(default_factory=TimeWords)
    old_times: TimeWords = field(default_factory=TimeWords)
    words: list[str] = field(default_factory=list)
    all: bool = False
    latest: bool = False
    turn: str | None = None
    refusal: str = ""
    wakes: bool = False


def read_request(grammar: Grammar, said: str) -> ReminderWords:
    said = re.sub(r"\ba second (?=timer|alarm|reminder)", "another ", said, flags=re.I)
    words = Words.of(said).unstuttered()[:MAX_WORDS]
    words = grammar.without_last("signs_off", grammar.without("filler", words)) or words
    bare = grammar.without("opening", words)
    asks = grammar.starts("reminder_list", bare) and not grammar.starts("condition", bare)
    if asks or is_just_a_name(grammar, words):
        about = _existing(grammar, "list", words, "")
        return replace(about, kind=None) if grammar.has("several_kinds", words) else about
    head, label = split_label(grammar, words)
    if refusal := next((name for name in _REFUSALS if grammar.has(f"refuse_{name}", head)), None):
        return ReminderWords("", refusal=f"no_{refusal}")
    if _SHORTENS.search(head.spaced):
        return ReminderWords("", refusal="no_shortening")
    if grammar.has("reminds_again", head) and not label:
        return _existing(grammar, "snooze", head, "")
    action = next((name for name in _ACTIONS if grammar.has(f"reminder_{name}", head)), None)
    if not grammar.starts("asks_for_new", grammar.without("opening", head)):
        if action:
            return _existing(grammar, action, head, label)
        may_set = grammar.has("sets_anew", head) or take_times(bare[:2].spaced)[0].length_s
        if _AN_OLD_ONE.search(head.spaced) and not may_set:
            return ReminderWords("", refusal="not_a_change")
    new = _new(grammar, head, label)
    if grammar.has("instead_of_it", head) and not new.label:
        return replace(new, action="change", latest=True)
    return new


def is_just_a_name(grammar: Grammar, words: Words) -> bool:
    """Whether it is like "the pasta timer" or "the one at seven", and asks for nothing."""
    return bool(_JUST_A_NAME.fullmatch(grammar.bare(words).text))


def just_a_time(grammar: Grammar, said: str, kind: ReminderKind | None) -> TimeWords:
    """The time in a reply such as "at six" or "no, make it ten minutes", if it has nothing else."""
    words = grammar.bare(Words.of(said).unstuttered()[:MAX_WORDS])
    if not words or grammar.starts("informational", words):
        return TimeWords()
    words = grammar.without_last("instead", grammar.without("before_time", words))
    text = re.split(r" (?:instead of|not|rather than) ", words.spaced)[0]
    if times := bare_time(text, counts_minutes=kind == "timer"):
        return times
    times, rest = take_times(text)
    return TimeWords() if rest.lower() not in ("", "and") else times


def is_bare_request(grammar: Grammar, words: Words) -> bool:
    """Whether it is like "ten minutes for the pasta", "one more minute" or "every day at eight"."""
    if words.has_question_mark or len(words) > MAX_WORDS:
        return False
    bare = grammar.bare(words)
    times, rest = take_times(text := _MORE.sub("", bare.spaced))
    if times.length_s and rest.lower() in ("add", "add another", "give it another"):
        return True
    if times.length_s and re.fullmatch(r"(?:for|on) (?:the|my) \w+(?: \w+)?", rest, re.I):
        return bare.text.split()[0] not in ("for", "on")
    return not rest and bool(
        times.clock if times.weekdays else times.length_s and text != bare.spaced
    )


def _kind_in(grammar: Grammar, head: Words) -> ReminderKind | None:
    return next((kind for kind in _KINDS if grammar.has(f"names_{kind}", head)), None)


def _new(grammar: Grammar, head: Words, label: str) -> ReminderWords:
    kind = _kind_in(grammar, head)
    times, rest = take_times(
        _BARE_MINUTES.sub("in ", head.spaced) if kind == "timer" else head.spaced
    )
    times, label = take_last_times(label, times)
    name = without_request_words(grammar, rest)
    if not times.is_enough and (more := bare_time(name, kind == "timer")):
        times, name = times.then(more), ""
    may_be_a_length = kind == "timer" and times.said().keys() == {"clock"}  # "a timer for 1:30"
    is_elsewhere = name and times.clock and re.search(r"\w time$", rest)  # "New York time"
    refusal = ""
    if has_more_of_a_time(label, times) or is_elsewhere:
        refusal = _UNREAD
    elif not times and _CONDITION.search(f"{rest} {label}"):
        refusal = "no_conditions"
    elif is_like_a_time(name) or _CONDITION.search(rest) or may_be_a_length:
        refusal = _UNREAD
    if kind is None and label:
        kind = "reminder"
    elif kind is None or (kind == "timer" and times.clock):
        kind = "alarm" if times.clock or times.weekdays else "timer" if times else "reminder"
    if name and not label and len(name.split()) <= _MAX_NAME_WORDS:
        label = f"about {name}" if kind == "reminder" else name
    label, wakes = in_second_person(label)[:MAX_LABEL_CHARS], grammar.has("wakes", head)
    return ReminderWords("set", kind, label, times, refusal=refusal, wakes=wakes)


def _existing(grammar: Grammar, action: str, head: Words, label: str) -> ReminderWords:
    about = ReminderWords(action, _kind_in(grammar, head), all=grammar.has("every_one", head))
    text = _MORE.sub("", head.spaced)
    if action == "acknowledge":
        return about
    if action == "change":
        return _change(grammar, about, f"{text} {label}".strip())
    if action == "extend" and re.search(" (?:to|until) ", text):  # "delay it until six"
        change = _change(grammar, replace(about, action="change"), f"{text} {label}".strip())
        if not change.refusal:
            return change
    if action in ("extend", "snooze"):
        times, rest = take_times(f"{text} {label}")
        if action == "snooze" and not times.length_s:
            times, rest = take_times(_BARE_MINUTES.sub("in ", f"{text} {label}".strip()))
        is_default = action == "snooze" and not (times or is_like_a_time(rest.replace("later", "")))
        refusal = "" if times.said().keys() == {"length_s"} or is_default else _UNREAD
        words = _key_words(grammar, rest) if action == "extend" else []
        kind = None if grammar.has("reminds_again", head) else about.kind
        return replace(about, kind=kind, times=times, words=words, refusal=refusal)
    times, rest = take_times(text)
    if times.part and not (times.clock or times.has_day):
        rest += f" {times.part}"  # "the morning alarm" is not just any
    if action == "cancel" and _JUST_ONCE.search(text):
        about = replace(about, action="skip")
    is_latest = grammar.has("the_latest", head) and action != "list"
    words = [*_key_words(grammar, rest), *key_words(label)]
    return replace(about, old_times=times, words=words, latest=is_latest)


def _change(grammar: Grammar, about: ReminderWords, text: str) -> ReminderWords:
    """The new time is the longest ending that is one, as in "move it to ten to six"."""
    about = replace(about, wakes=about.kind == "alarm")
    if times := just_a_time(grammar, text, about.kind):
        return replace(about, times=times, latest=True)
    for found in _NEW_TIME_STARTS.finditer(text):
        if times := just_a_time(grammar, text[found.end() :], about.kind):
            old, rest = take_times(text[: found.start()].replace(" from ", " at ").strip())
            return replace(about, times=times, old_times=old, words=_key_words(grammar, rest))
    return replace(about, refusal=_UNREAD)


def _key_words(grammar: Grammar, text: str) -> list[str]:
    return key_words(without_request_words(grammar, text))
