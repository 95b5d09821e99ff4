"""The reading of a request about timers, alarms and reminders: what to do, to which, and when."""

import re
from dataclasses import dataclass, field, replace

from cloud_bridge.core.words import key_words
from cloud_bridge.intents.grammar import Grammar
from cloud_bridge.intents.time_phrases import (
    HOUR,
    TimeWords,
    bare_time,
    is_like_a_time,
    take_last_times,
    take_times,
)
from cloud_bridge.intents.words import Words, in_second_person
from saccade.wire import MAX_LABEL_CHARS, ReminderKind

_MAX_WORDS = 70
_MAX_NAME_WORDS = 3
_KINDS: tuple[ReminderKind, ...] = ("timer", "alarm", "reminder")
# The first that fits counts. Each is the phrase `reminder_NAME` of en/sentences.yaml.
_ACTIONS = ("acknowledge", "snooze", "pause", "stop", "cancel", "change", "extend")
_LABEL_STARTS = re.compile(
    rf"\b(?:(?:not )?to(?! {HOUR}(?!\w)| \d| \w+day\b)"
    rf"|about(?! \d| {HOUR}\b| half| an? (?:hour|min))|(?<!make )that(?= \w+ \w)|(?<=me )of) ",
    re.I,
)
_NEW_TIME_STARTS = re.compile(r"\b(?:to|for|until|till) ", re.I)
_CONDITION = re.compile(r"\b(?:when|if|before|after|as soon as)\b", re.I)
_UNREAD_END = re.compile(
    rf"\b(?:(?:next|every|each) (?:week|month|year|other \w+)|weekly|monthly"
    rf"|at {HOUR}\b.* and {HOUR}\b.*)$",
    re.I,
)
_MORE = re.compile(r" (?:more|extra)\b", re.I)


@dataclass(frozen=True)
class ReminderWords:
    """What a request says. `times` is the time to set, and `old_times` that of what it is about.

    `words` may be in that one's label. If `unread`, some words about the time were not understood.
    One `on_condition` has the likes of "when I get home" in place of a time. An alarm that `wakes`
    the wearer is likelier in the morning.
    """

    action: str
    kind: ReminderKind | None = None
    label: str = ""
    times: TimeWords = field(default_factory=TimeWords)
    old_times: TimeWords = field(default_factory=TimeWords)
    words: list[str] = field(default_factory=list)
    all: bool = False
    latest: bool = False
    unread: bool = False
    on_condition: bool = False
    wakes: bool = False


def read_request(grammar: Grammar, said: str) -> ReminderWords:
    words = Words.of(said).unstuttered()[:_MAX_WORDS]
    words = grammar.without_last("signs_off", grammar.without("filler", words)) or words
    bare = grammar.without("opening", words)
    is_question = grammar.starts("reminder_list", bare) and not grammar.starts("condition", bare)
    head, label = (words, "") if is_question else _split(grammar, words)
    kind = next((k for k in _KINDS if grammar.has(f"names_{k}", head)), None)
    asked_to = (name for name in _ACTIONS if grammar.has(f"reminder_{name}", head))
    action = "list" if is_question else next(asked_to, "set")
    if action == "set" or (grammar.has("asks_for_new", head) and not is_question):
        return _new(grammar, head, label, kind)
    about = ReminderWords(action, kind, all=grammar.has("every_one", head))
    text = _MORE.sub("", head.spaced)
    if action == "acknowledge":
        return about
    if action in ("extend", "snooze"):
        times, rest = take_times(f"{text} {label}")
        about = replace(about, times=times, unread=is_like_a_time(rest) and action == "snooze")
        return replace(about, words=_key_words(grammar, rest) if action == "extend" else [])
    if action == "change":
        return _change(grammar, about, f"{text} {label}".strip())
    times, rest = take_times(text)
    if times.part and not (times.clock or times.has_day):
        rest += f" {times.part}"  # "the morning alarm" is not just any
    words_meant = _key_words(grammar, f"{rest} {label}")
    is_latest = grammar.has("the_latest", head) and action != "list"
    return replace(about, old_times=times, words=words_meant, latest=is_latest)


def just_a_time(grammar: Grammar, said: str, kind: ReminderKind | None) -> TimeWords:
    """The time in a reply such as "at six" or "no, make it ten minutes", if it has nothing else."""
    words = grammar.bare(Words.of(said).unstuttered()[:_MAX_WORDS])
    if not words or grammar.starts("informational", words):
        return TimeWords()
    words = grammar.without_last("instead", grammar.without("before_time", words))
    text = re.split(r" (?:instead of|not|rather than) ", words.spaced)[0]
    if times := bare_time(text, counts_minutes=kind == "timer"):
        return times
    times, rest = take_times(text)
    return TimeWords() if rest.lower() not in ("", "and") else times


def is_bare_request(grammar: Grammar, words: Words) -> bool:
    """Whether it is like "ten minutes for the pasta", "add a minute" or "every day at eight"."""
    if words.has_question_mark or len(words) > _MAX_WORDS:
        return False
    times, rest = take_times(_MORE.sub("", grammar.bare(words).spaced))
    if times.length_s and rest.lower() in ("add", "add another", "give it another"):
        return True
    if times.length_s and re.fullmatch(r"(?:for|on) (?:the|my) \w+(?: \w+)?", rest, re.I):
        return grammar.bare(words).text.split()[0] not in ("for", "on")
    return bool(times.weekdays and times.clock and not rest)


def _split(grammar: Grammar, words: Words) -> tuple[Words, str]:
    """The words up to a label such as "to take my tablets", and that label."""
    ends = (
        place + count
        for place in range(len(words))
        if (count := grammar.starts("reminder_cue", words[place:]))
    )
    cue_end = next(ends, 0)
    found = _LABEL_STARTS.search(words.spaced, len(words[:cue_end].spaced))
    start = len(words.spaced[: found.start()].split()) if found else len(words)
    return words[:start], words[start:].spaced


def _new(grammar: Grammar, head: Words, label: str, kind: ReminderKind | None) -> ReminderWords:
    text = head.spaced
    if kind == "timer":  # "a timer for five" means minutes
        text = re.sub(
            r"\bfor (?=\w+(?: five)?$)(?!noon|midnight|\d+[ap]m)", "in ", text, flags=re.I
        )
    times, rest = take_times(text)
    times, label = take_last_times(label, times)
    name = _without_request_words(grammar, rest)
    if not (times.clock or times.length_s) and (more := bare_time(name, kind == "timer")):
        times, name = times.then(more), ""
    unread = is_like_a_time(name) or bool(_CONDITION.search(rest) or _UNREAD_END.search(label))
    on_condition = not times and bool(_CONDITION.search(f"{rest} {label}"))
    if kind is None and label:
        kind = "reminder"
    elif kind is None or (kind == "timer" and times.clock):
        kind = "alarm" if times.clock or times.weekdays else "timer" if times else "reminder"
    if name and not (label or unread) and len(name.split()) <= _MAX_NAME_WORDS:
        label = f"about {name}" if kind == "reminder" else name
    label = in_second_person(label)[:MAX_LABEL_CHARS]
    new = ReminderWords("set", kind, label, times, unread=unread, on_condition=on_condition)
    return replace(new, wakes=grammar.has("wakes", head))


def _change(grammar: Grammar, about: ReminderWords, text: str) -> ReminderWords:
    """The new time is the longest ending that is one, as in "move it to ten to six"."""
    about = replace(about, wakes=about.kind == "alarm")
    if times := just_a_time(grammar, text, about.kind):
        return replace(about, times=times, latest=True)
    for found in _NEW_TIME_STARTS.finditer(text):
        if times := just_a_time(grammar, text[found.end() :], about.kind):
            old, rest = take_times(text[: found.start()].strip())
            return replace(about, times=times, old_times=old, words=_key_words(grammar, rest))
    return replace(about, unread=True)


def _without_request_words(grammar: Grammar, text: str) -> str:
    words, kept = Words.of(text), []
    while words:
        if not (count := grammar.starts("names_no_label", words)):
            kept.append(words[:1].spaced)
        words = words[count or 1 :]
    return " ".join(kept)


def _key_words(grammar: Grammar, text: str) -> list[str]:
    return [
        word[:MAX_LABEL_CHARS] for word in key_words(_without_request_words(grammar, text))[:20]
    ]
