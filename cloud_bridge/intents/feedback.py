"""The grammar of feedback, such as "that's wrong" or "remember that..."."""

import re
from dataclasses import dataclass
from typing import Literal

from cloud_bridge.core.words import WAKE_WORD
from saccade.errors import one_line

Kind = Literal["right", "wrong", "statement", "remember", "forget"]


@dataclass(frozen=True)
class FeedbackIntent:
    """Feedback that the wearer gave: a verdict, a fact to remember, or one to forget.

    `text` is the right answer or the fact, if one was given, and `question` one that followed. A
    statement, such as "it's oat milk", is a correction only if one is awaited.
    """

    kind: Kind
    text: str = ""
    question: str = ""


def _words(pattern: str) -> re.Pattern[str]:
    """Matches whole words, with the punctuation after them."""
    return re.compile(rf"(?:{pattern})(?![\w'])[\s,.!:;\u2013\u2014-]*", re.IGNORECASE)


_IS = r"(?:that|this|it|(?:that|the|your) (?:last )?answer)(?:'?s| is| was)|you(?:'re| are| were)"
_ISNT = r"(?:that|this|it) (?:isn't|wasn't)|you (?:aren't|weren't)"
_VERY = r"(?:(?:all|quite|exactly|totally|completely|absolutely|just|still|also) )?"
_ENDS = r"(?=\s*(?:$|[,.!:;\u2013\u2014-])| (?:it|that|they|this|thank|and now)\b| thanks)"
_TRUE = r"right|correct|true"

_FILLER = _words(
    rf"{WAKE_WORD}|u[mh]+|erm?|oh|ah|hm+|well|sorry|please"
    r"|ok(?:ay)?|thanks|thank you|and|also|now|but|so"
)
_YES = _words(r"yes|yeah|yep|yup|good|great|perfect")
_NO = _words(
    r"(?:no|nope|nah)(?=\s*[,.!:;\u2013\u2014-]| (?:no|it|its|that|thats|they|this|you)\b)"
)
# Whisper often writes "No, it's" so. "Now it's closer" and its like are no corrections.
_MISHEARD_NO = re.compile(
    rf"^(?:(?:{WAKE_WORD}|um|oh)[,.] )?k?now,? (?=(?:it|that|they)(?:'s|'re| is| are) "
    r"(?!(?:in|on|at|up|down|over|here|there|open|off"
    r"|gone|closer|nearer|further|better|bigger|clearer|brighter|the other|\w+ing)\b))",
    re.IGNORECASE,
)
_ACTUALLY = _words(r"actually|in fact|correction")
_RIGHT = _words(
    rf"(?:(?:{_IS}) {_VERY}(?:{_TRUE}|spot on|the right answer)|(?:{_VERY})correct|exactly"
    rf"|you got (?:it|that)(?: right)?|(?:good|right|correct) answer|that's it){_ENDS}"
)
_WRONG = _words(
    rf"(?:(?:(?:{_IS}) )?{_VERY}(?:wrong|incorrect|mistaken|not {_VERY}(?:{_TRUE}))(?: again)?"
    rf"|(?:{_ISNT}) {_VERY}(?:{_TRUE})|that's not it|you got (?:it|that) wrong"
    rf"|(?:that(?:'s| is| was) the )?wrong answer|you made a mistake){_ENDS}"
)
_DENIAL = re.compile(
    r"(?:(?:it|that|this|they|those|these|there|he|she|I)(?:(?:'?s|'re|'m| is| are| was| were) not"
    r"| (?:is|are|was|were|does|do|did)n't)|not)\b.*?"
    r"(?:$|[,.;!]\s+|\s(?=(?:it's|it is|they're)\s))",
    re.IGNORECASE,
)
_STATES = _words(
    r"(?:it|that|this|they|those|these|there|the (?:right |correct )?answer)"
    r"(?:'?s|'re| is| are| was| were| says| said| reads| should be)"
)
_ASKS = _words(
    r"(?:what|where|who|how|when|why|which)(?:'s|'re)?|(?:is|are|was|were|do|does|did|can|could"
    r"|will|would|should|am|have|has)"
    r" (?:i|you|we|it|this|that|these|those|there|they|he|she|the|my)"
    r"|read|tell|describe|look|try|check|count|find|show|help|say|repeat|i meant?|i asked|i said"
)
_NO_ANSWER = _words(
    r"(?:(?:it|that)(?:'s| is) )?(?:fine|all|enough|ok(?:ay)?|alright|all right|good)"
    r"|thanks|thank you|stop|wait|cancel|never ?mind|nothing|don't|not now|forget it|please|sorry"
    r"|i'm (?:fine|good|ok(?:ay)?)|go (?:on|ahead)"
)
_POLITELY = _words(r"(?:can|could|will|would) you(?: please)?|i (?:want|need) you to")
_REMEMBER = _words(
    r"(?:remember|(?:don't|do not|never) forget|keep in mind),?(?: that| this(?=:))?"
)
_NO_FACT = _words(r"what|where|who|how|when|why|which|if|whether")
_FORGET = _words(r"forget (?:about that|about|that|what i (?:just )?(?:said|told you)(?: about)?)")
_COURTESY = re.compile(r"(?:[\s,.]+|^)(?:please|thanks|thank you)$", re.IGNORECASE)


def _after(pattern: re.Pattern[str], text: str) -> str | None:
    """What follows any number of matches at the start, or None if there is none."""
    place = 0
    while match := pattern.match(text, place):
        place = match.end()
    return text[place:] if place else None


def _without(pattern: re.Pattern[str], text: str) -> str:
    rest = _after(pattern, text)
    return text if rest is None else rest


def _tidy(text: str) -> str:
    return _COURTESY.sub("", text.strip(" ,.!?")).strip(" ,.")


def parse_feedback(transcript: str) -> FeedbackIntent | None:
    """The feedback in a transcript, or None if there is none."""
    text = one_line(transcript).replace("\u2019", "'").strip('"\u201c\u201d ')
    text = _without(_FILLER, _MISHEARD_NO.sub("No, ", text))
    return _about_memory(text) or _verdict(text)


def _about_memory(text: str) -> FeedbackIntent | None:
    request = _without(_POLITELY, _without(_NO, _without(_ACTUALLY, text)))
    if (topic := _after(_FORGET, request)) is not None:
        return FeedbackIntent("forget", _tidy(topic))
    fact = _after(_REMEMBER, request)
    if fact is None or _NO_FACT.match(fact):
        return None
    if fact.endswith("?") and not re.match(r"(?:i|my|we|our)\b", fact, re.IGNORECASE):
        return None  # "Remember that cafe?"
    return FeedbackIntent("remember", "" if _tidy(fact).lower() in ("this", "it") else _tidy(fact))


def _verdict(text: str) -> FeedbackIntent | None:
    objects = bool(_NO.match(text) or _ACTUALLY.match(text))
    rest = _without(_FILLER, _without(_ACTUALLY, _without(_NO, _without(_YES, text))))
    rest = re.sub(r"^I (?:think|believe) ", "", rest)
    if (more := _after(_RIGHT, rest)) is not None:
        more = _without(_FILLER, more)
        return FeedbackIntent("right", question=more if _is_question(more) else "")
    if (more := _after(_WRONG, rest)) is not None:
        more = _without(_ACTUALLY, _without(_FILLER, more))
        return FeedbackIntent("wrong", question=more) if _is_question(more) else _correction(more)
    if _is_question(rest) or not _tidy(rest) or _NO_ANSWER.fullmatch(_tidy(rest)):
        return None
    denies = _DENIAL.match(rest)
    if _NO.match(text) or (objects and (denies or _STATES.match(rest))):
        return _correction(rest)
    if denies and _STATES.match(rest, denies.end()):
        return _correction(rest)  # "That's not milk, it's juice."
    if _STATES.match(rest) and not denies and not _YES.match(text):
        return FeedbackIntent("statement", _tidy(rest))
    return None


def _is_question(text: str) -> bool:
    clauses = re.split(r"[,.;!]\s+", text)
    return "?" in text or any(_ASKS.match(_without(_FILLER, clause)) for clause in clauses)


def _correction(text: str) -> FeedbackIntent:
    """A verdict of wrong, with the right answer. A denial such as "it's not milk" gives none."""
    denial = _DENIAL.match(text)
    reference = _tidy(text[denial.end() :] if denial else text)
    return FeedbackIntent("wrong", "" if _NO_ANSWER.fullmatch(reference) else reference)
