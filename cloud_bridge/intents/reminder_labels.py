"""The finding of a reminder's label, such as "to take my tablets", among a request's words."""

import re

from cloud_bridge.intents.grammar import Grammar
from cloud_bridge.intents.time_phrases import HOUR, is_like_a_time, take_times
from cloud_bridge.intents.words import Words

MAX_WORDS = 70
_LABEL_STARTS = re.compile(
    rf"\b(?:(?:not )?to(?! {HOUR}(?!\w)| \d| \w+day\b)"
    rf"|about(?! \d| {HOUR}\b| half| an? (?:hour|min))|(?<!make )that(?= \w+ \w)|(?<=me )of) ",
    re.I,
)
_NO_ERRAND = re.compile(r"^(?:for|and|or|on|at|in|called|named|please|no)\b| time$")


def around_errand(grammar: Grammar, words: Words) -> tuple[Words, list[Words]]:
    """The words before a request for a reminder, and the clauses after that of its errand."""
    places = range(min(len(words), MAX_WORDS))
    start = next((n for n in places if grammar.starts("quotes_errand", words[n:])), len(words))
    later = grammar.clauses(words[start:])[1:]
    return words[:start], [each for each in later if not grammar.starts("starts_errand", each)]


def split_label(grammar: Grammar, words: Words) -> tuple[Words, str]:
    """The words up to a label such as "to take my tablets", and that label."""
    cue_start, cue_end = grammar.find("reminder_cue", words)
    cue_end = cue_end if cue_start < len(words) else 0
    found = _LABEL_STARTS.search(words.spaced, len(words[:cue_end].spaced))
    start = len(words.spaced[: found.start()].split()) if found else len(words)
    if grammar.has("quotes_errand", words[:cue_end]):
        end = cue_end + _time_at_start(words[cue_end:start])
        rest, has_comma = words[end:], words[end - 1 : end].written.endswith(",")
        is_errand = len(rest) > 1 and cue_end < end < start and (has_comma or not found)
        if is_errand and not (is_like_a_time(rest[:1].text) or _NO_ERRAND.search(rest.text)):
            return words[:end], f"saying {rest.spaced}"
    return words[:start], words[start:].spaced


def _time_at_start(words: Words) -> int:
    """The number of words in the longest start that is only a time."""
    readings = ((count, *take_times(words[:count].spaced)) for count in range(len(words), 0, -1))
    return next((count for count, times, rest in readings if times and rest in ("", "for")), 0)


def without_request_words(grammar: Grammar, text: str) -> str:
    """The words that may name one. Any word may in the likes of "the check reminder"."""
    words, kept, place = Words.of(text), [], 0
    while place < len(words):
        count = grammar.starts("names_no_label", words[place:])
        if not count or _stands_as_a_name(grammar, words, place):
            kept.append(words[place : place + 1].spaced)
        place += count or 1
    return " ".join(kept)


def _stands_as_a_name(grammar: Grammar, words: Words, place: int) -> bool:
    return bool(
        grammar.ends("before_a_name", words[:place])
        and grammar.starts("kind_of_reminder", words[place + 1 :])
        and not grammar.starts("describes_reminder", words[place:])
    )
