"""Spelling out a word of the text that was last read, or of the last answer."""

import re
import unicodedata

from rapidfuzz import fuzz

from cloud_bridge.answering.topics.inquiry import Inquiry, Steps
from cloud_bridge.answering.topics.reading import where_cut_off
from cloud_bridge.core.words import key_words
from cloud_bridge.intents.responses import response
from saccade.ocr.speech import UNREADABLE

MAX_WORDS = 4
_MAX_LETTERS = 60
_SOUNDS_ALIKE = 70  # of 100: a transcriber misspells just the words that a wearer wants spelled
_WORD = re.compile(r"[^\W_](?:\S*[^\W_])?")
_MARKS = {"-": "dash", ".": "dot", "@": "at", "/": "slash", "_": "underscore", "'": "apostrophe"}


async def spell(inquiry: Inquiry) -> Steps:
    heard, everything = _last_heard(inquiry)
    thing = inquiry.subject.thing
    if thing in ("word", "last word"):
        words = _WORD.findall(heard)[-1:]
    elif thing == "first word":
        words = _WORD.findall(heard)[:1]
    elif thing in ("", "name"):
        words = _hardest(heard)
    elif not (words := _most_like(thing, everything)):
        if inquiry.earlier:
            yield response("not_in_text", thing=thing)
        words = _WORD.findall(thing)
    if not words:
        yield response("nothing_to_spell")
    for word in words[:MAX_WORDS]:
        yield f"{word[:_MAX_LETTERS]}: {', '.join(map(_name_of, word[:_MAX_LETTERS]))}."
    if not thing and len(words) < len(_WORD.findall(heard)):
        yield response("spell_another")


def _last_heard(inquiry: Inquiry) -> tuple[str, str]:
    """The last sentence that the wearer heard of a text or an answer, and all of that text."""
    answer = inquiry.query.history[-1][1] if inquiry.query.history else ""
    if (reading := inquiry.earlier) is None:
        return answer, answer
    cut_at = where_cut_off(inquiry, reading)
    # The interruption is forgotten if this answer is cut off too, so the place is kept now.
    inquiry.reading = reading if cut_at is None else reading.model_copy(update={"end": cut_at})
    end = reading.end if cut_at is None else cut_at + 1
    said = [each for each in reading.sentences[reading.start : end] if each != UNREADABLE]
    # A word is interrupted only once it has been heard, so it may be in the sentence before.
    just_said = " ".join(said[-1:] if cut_at is None else said[-2:])
    return just_said or answer, " ".join([*reading.sentences, answer])


def _hardest(text: str) -> list[str]:
    """All the words of a short text. Of a longer one, its names and codes, or its longest word."""
    words = _WORD.findall(text)
    if len(words) <= MAX_WORDS:
        return words
    starts = {match[1] for match in re.finditer(rf"(?:^|[.!?] )({_WORD.pattern})", text)}
    unusual = [w for w in words if w not in starts and key_words(w) and not w[1:].isdigit()]
    names = [word for word in unusual if not (word.isalpha() and word.islower())]
    return names[-MAX_WORDS:] or [max(words, key=len)]


def _most_like(thing: str, text: str) -> list[str]:
    """The run of words in a text that is most like what the wearer said, if any is like it."""
    words, wanted = _WORD.findall(text), thing.replace(" ", "")
    longest = min(len(thing.split()), MAX_WORDS)
    runs = [words[at : at + n] for n in range(1, longest + 1) for at in range(len(words))]
    scored = [(fuzz.ratio(wanted, "".join(run).lower()), run) for run in runs]
    score, best = max(scored, key=lambda each: each[0], default=(0, []))
    return best if score >= _SOUNDS_ALIKE else []


def _name_of(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character.upper()
    name = _MARKS.get(character) or unicodedata.name(character, "unknown sign").lower()
    return re.sub(r"^latin \w+ letter (\w)\b", lambda match: match[1].upper(), name)
