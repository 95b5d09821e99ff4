"""What the soak's wearer says, hour after hour. A turn's length stands for its words."""

from saccade.sound import SPEECH_RATE

EVERY_S = 300
ERASED_S = 360  # long enough to erase the turn before it too
READING = "What does this label say?"
CORRECTION = "No, that's wrong, it is a jar of honey."
ERASURE = "Forget the last six minutes."

_OTHERS = ("What am I looking at?", "Where did I leave my keys?", "What just happened?")
_WORDS = (READING, CORRECTION, ERASURE, *_OTHERS)
_HOUR = (READING, CORRECTION, _OTHERS[0], ERASURE, *_OTHERS, READING, *_OTHERS, READING)
_SHORTEST_S, _STEP_S = 1.5, 0.25


def said_at(seconds: float) -> str:
    return _HOUR[(round(seconds / EVERY_S) - 1) % len(_HOUR)]


def length_of(words: str) -> float:
    return _SHORTEST_S + _STEP_S * _WORDS.index(words)


def words_in(samples: int) -> str:
    return _WORDS[round((samples / SPEECH_RATE - _SHORTEST_S) / _STEP_S)]
