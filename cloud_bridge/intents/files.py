"""The grammar of requests for the agent. Their words alone settle what it may do."""

import re
from typing import Literal

from cloud_bridge.core.turn_record import Permission, TurnRecord
from cloud_bridge.core.words import WAKE_WORD
from cloud_bridge.intents.feedback import FeedbackIntent

_POLITE = (
    rf"(?:(?:hey|{WAKE_WORD}|saccade|ok(?:ay)?|all? ?right|right|please|oh"
    r"|oops|u[mh]|now|no|so|and|also|then|just|wait|actually|sorry|yes|thanks|go ahead and|let's"
    r"|(?:remember|don't forget) to|(?:can|could|would|will) you"
    r"|i(?: want| need|'d like| would like) (?:you )?to) )*"
)
_MINE = (
    r"(?:(?:my|our) (?:[\w']+ ){0,3}(?:lists?|notes|log|spreadsheet|files|workspace|receipts"
    r"|expenses|contacts|address book|to dos?)|(?:shopping|grocery|to do|packing|the) list)\b"
)
_FILES = (
    rf"(?:{_MINE}|the (?:[\w']+ ){{0,3}}(?:list|log|spreadsheet|file)\b"
    r"|my (?:[\w']+ ){0,2}(?:note|file|diary|journal)\b|\w+ (?:md|csv)\b)"
)
_SUM = r"up\b|.*\b(?:up$|together|plus|percent|tip|prices|numbers|amounts|\d+ (?:and|to) \d)"
_ADDS = re.compile(
    rf"{_POLITE}(?:(?:add|put|stick|copy|write|enter|append|record|keep|store|file|save|log)"
    rf" (?:.* )?(?:to|on|onto|in|into) {_FILES}"
    r"|(?:jot|note|write) (?:.* )?down\b|log (?!in\b|out\b|on\b|off\b)"
    r"|(?:save|record|file|store|note) (?:this|that|these|those|it|them|his|her|their|my)\b"
    r"|(?:save|record) the (?:\w+ )?(?:receipt|card|number|address|date|recipe|details|reading)"
    rf"|add (?!{_SUM})"
    r"|(?:make|take|start|create|write)(?: me)? an? (?:[\w']+ ){0,3}(?:note|list|file|log)\b)"
)
_ALTERS = (
    r"(?:remove|delete|erase|clear|empty|cross|tick|check off|strike|scratch|mark|change|edit"
    r"|update|correct(?! me\b)|fix|replace|rename|move|sort|tidy|clean|merge"
    r"|take(?= .*\b(?:off|out)\b))"
)
_CHANGES = re.compile(
    rf"{_POLITE}(?:{_ALTERS} (?:.* )?(?:{_FILES}"
    r"|(?:saved|logged|last) (?:receipt|card|contact|note))"
    r"|(?:cross|tick) (?:.* )?off\b|check off )"
)
_GOES_ON = re.compile(rf"{_POLITE}(?:{_ALTERS} |make (?:that|it) )")
_LOOKS = re.compile(rf"{_POLITE}(?:read|look|scan|check|take|tell|find|see)\b")
_READS = re.compile(
    rf"\b{_MINE}|\b(?:i|we|you) (?:have )?(?:saved|logged|noted|wrote down|written down)\b"
    r"|\bdid (?:i|we|you) (?:save|log|note)\b|\bhow much (?:have|did) (?:i|we) spen[dt]\b"
)
_UNDO = re.compile(
    rf"{_POLITE}(?:that's wrong )?(?:undo|un do|and do(?= that$)|revert|take (?=(?:that|it) back))"
    r"(?: ?(?:that|it|this)(?: (?:last )?(?:change|one|edit))?(?: back| too| as well)?"
    r"|(?P<any> (?:the |my |your )?last(?: \w+)?| what you (?:just )?did))?"
    r"(?: (?:please|again|for me|thanks|thank you))*"
)


def _bare(transcript: str) -> str:
    return " ".join(re.findall(r"[\w']+", transcript[:500].lower().replace("\u2019", "'")))


def _requests(transcript: str) -> list[str]:
    """Each place at which a request may begin, with the rest of its sentence."""
    requests = []
    for sentence in re.split(r"[.!?;]\s", transcript[:500]):
        parts = re.split(r",\s", sentence)
        for text in (_bare(" ".join(parts[start:])) for start in range(len(parts))):
            requests.append(text)
            if _LOOKS.match(text):
                requests += [text[each.end() :] for each in re.finditer(r" (?:and|then) ", text)]
            elif _ADDS.match(text):  # "Add milk and clear tape" is one request
                both = re.finditer(rf"{_FILES} (?:and|then) ", text)
                requests += [text[each.end() :] for each in both]
                break
    return requests


def parse_permission(transcript: str, at_work: bool = False) -> Permission | None:
    """The permission that the words give, or None.

    Just after the agent was `at_work`, they need name no file.
    """
    requests = _requests(transcript)
    if any(map(_CHANGES.match, requests)) or (at_work and _GOES_ON.match(_bare(transcript))):
        return "change"
    if any(map(_ADDS.match, requests)):
        return "add"
    return "read" if _READS.search(_bare(transcript)) else None


def parse_undo(transcript: str) -> Literal["that", "the last change"] | None:
    match = _UNDO.fullmatch(_bare(transcript))
    return None if match is None else "the last change" if match["any"] else "that"


def permission_for(
    words: str, feedback: FeedbackIntent | None, last: TurnRecord | None
) -> Permission | None:
    """What a turn permits the agent to do, or None if it is no request for the agent.

    A turn may go on from the `last`, by correcting the agent's work or answering its question.
    """
    permission = parse_permission(words, at_work=bool(last and last.permission))
    if feedback and feedback.kind in ("remember", "forget"):  # but "remember to add" is a request
        return permission if permission != "read" and feedback.text.startswith("to ") else None
    if permission or not (last and last.permission):
        return permission
    if last.changed:
        return "change" if feedback and feedback.kind == "wrong" and feedback.text else None
    answers_it = last.sentences[-1].endswith("?") and not words.endswith("?")
    is_plain = not feedback or feedback.kind == "statement"
    return last.permission if answers_it and is_plain else None
