"""The cleaning of a transcript, and the check for an echo of the glasses' own voice."""

import re

from rapidfuzz import fuzz

from cloud_bridge.intents.words import Words
from saccade import wire
from saccade.errors import one_line

# A tag has no digits: "(555)" is part of a telephone number.
_WORDS = r"[a-zA-Z_ ,.'|-]{1,80}"
_SOUND_TAG = re.compile(
    rf"\[{_WORDS}(?:\]|$)|\({_WORDS}\)|\*{_WORDS}\*|(?<!\S)<{_WORDS}>"
    r"|\u266a[^\u266a]*\u266a|[\u266a\u266b]"
)
_ALIKE = 80


def without_sound_tags(transcript: str) -> str:
    """A transcript without the likes of "[BLANK_AUDIO]" and "(coughs)"."""
    return one_line(_SOUND_TAG.sub(" ", transcript))


def is_echo(transcript: str, ask: wire.Ask) -> bool:
    """Whether a turn is only what the glasses had just said, heard through a slow speaker."""
    heard, said = Words.of(transcript), Words.of(ask.overlaps)
    if not said:
        return False
    if ask.question.follow_up and fuzz.ratio(heard.text, said.text[-len(heard.text) :]) >= _ALIKE:
        return True
    return 3 <= len(heard) <= len(said) and fuzz.partial_ratio(heard.text, said.text) >= 90
