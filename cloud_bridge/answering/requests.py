"""What a turn asks of a model, which decides what counts as a claim in its reply."""

import re
from typing import NamedTuple

_CLAUSES = re.compile(r"[,.;!?]\s+|\s(?:and|then|so)\s")
_LEAD_IN = re.compile(
    r"^(?:(?:hey|jarvis|alexa|ok(?:ay)?|please|now|just|um|uh|oh|so|well|also|no|yes|sorry|thanks"
    r"|quick(?:ly)?|go ahead|(?:can|could|would|will|why don't|did|have) you|is it possible to"
    r"|i(?: want| need|'d like)(?: you)? to|let's)\b\W*)*"
)
# "Order number, please" and "text on the box" ask for something to be read.
_NO_NOUN = (
    r"(?! (?:number|address|code|title|date|size|name|screen|message|card|cover|button|sign"
    r"|on|in|of|up of|at|here|is|please)\b)"
)
_ERRAND = re.compile(
    r"(?:(?:call|dial|text|e-?mail|book|order|play|post|contact|alert)(?:ed)?|phoned?|ring|send|sent"
    rf"|messaged?|buy|bought|pay|paid|notify|share|schedule|reserve|reply|(?:un)?lock){_NO_NOUN} "
    r"|(?:turn|switch)(?:ed)? (?:[\w']+ ){0,4}(?:on|off)\b|let (?!me)(?:\w+ ){1,2}know\b"
    r"|tell (?:my|him|her|them)\b|get (?:me )?help\W*$"
    r"|(?:(?:can )?i )?(?:need|want|get|find) (?:me )?an? (?:taxi|cab|uber|ambulance|doctor)\b"
)
_ACTION = re.compile(
    r"(?:pause|resume|erase|delete|forget|remember|remind|save|store|record|note|log|set|cancel"
    r"|remove|wipe|upload|print|update|rename|mute|enable|disable|dim|open|close|start|stop|put"
    rf"|make (?!sure)\w+|take a (?!look)\w+|add(?!.*\b(?:up|together|plus)\b))d?\b{_NO_NOUN}"
)
_ANSWER = re.compile(
    r"(?:what|where|who|whose|how|when|why|which|is|are|was|were|am|do|does|did|has|have|should"
    r"|read|describe|identify|look|see|count|check|find|explain|translate|spell|make sure"
    r"|take a look|(?:tell|show|give|let) me|(?:can|could|may) i|i (?:can't|don't|wonder))\b"
)
_TEXT = re.compile(r"\b(?:read|says?|written|translate|spell)\b")


class Request(NamedTuple):
    """What a turn asks for: an `answer`, some `text` to be read out, or an `action`.

    An `errand` is an action in the world, such as a call or a purchase, for which no tool exists.
    """

    answer: bool = False
    text: bool = False
    action: bool = False
    errand: bool = False


def read_request(question: str) -> Request:
    """What the clauses of a question, in lower case, ask for."""
    clauses = [_LEAD_IN.sub("", clause) for clause in _CLAUSES.split(question)]
    others = [clause for clause in clauses if not _ERRAND.match(clause)]
    errand = len(others) < len(clauses)
    return Request(
        answer=any(map(_ANSWER.match, others)),
        text=bool(_TEXT.search(question)),
        action=errand or any(map(_ACTION.match, others)),
        errand=errand,
    )
