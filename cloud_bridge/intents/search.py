"""The grammar of questions about the past: what is looked for, and when."""

import re
from dataclasses import dataclass
from datetime import tzinfo

from cloud_bridge.core.times import TimeRange
from cloud_bridge.core.words import key_words
from cloud_bridge.intents.times import parse_time_range, plain

_MAX_WORDS = 12
_PAST = re.compile(
    r"\b(?:did|didn't|was|were|had|earlier|ago|seen|saw|i left|been|have i|happened|yesterday"
    r"|where(?:'s| is| are) (?:my|our)|find my|i (?:saw|put|did|went|bought))\b"
)
_PRESENT = re.compile(r"\b(?:this|these|have i got|was wondering)\b")
_WHERE = re.compile(r"\bwhere(?:'s| is| are) the\b")
_ONLY_ASKS = re.compile(
    r"where|when|who|how|why|leave|left|put|seen|saw|last|earlier|ago|before|happen\w*|doing|just"
    r"|any|anything|thing|go|went|on|off|up|out|about|remember|know|tell|please|time|much|many"
    r"|for|tonight"
)


@dataclass(frozen=True)
class SearchQuery:
    """A search of the wearer's keyframes, by `words`, by a time range, or by both.

    It is not `surely_past` if the question may be about the present, as "where is the door?" is.
    """

    words: list[str]
    time_range: TimeRange | None
    surely_past: bool = True


def topic_of(text: str) -> list[str]:
    words = re.findall(r"[\w']+", text)
    return [word for word in words if key_words(word) and not _ONLY_ASKS.fullmatch(word)][
        :_MAX_WORDS
    ]


def parse_search(question: str, now: float, zone: tzinfo | None) -> SearchQuery | None:
    """The search that a question calls for, or None if it is about the present."""
    time_range, rest = parse_time_range(question, now, zone)
    spoken = re.findall(r"[\w']+", rest)
    words = topic_of(rest)
    past = _PAST.search(plain(question))
    if time_range and (past or "from" in spoken):
        return SearchQuery(words, time_range)
    if not past or _PRESENT.search(rest):
        may_be = words and (past or _WHERE.search(rest))
        return SearchQuery(words, None, surely_past=False) if may_be else None
    if "just" in spoken:
        return SearchQuery(words, TimeRange(now - 120, now)) if words else None
    return SearchQuery(words, None) if words else None


def parse_keywords(text: str, now: float, zone: tzinfo | None) -> SearchQuery | None:
    """The search for words such as "receipt this morning", from the page or the agent."""
    time_range, rest = parse_time_range(text, now, zone)
    words = topic_of(rest)
    return SearchQuery(words, time_range) if words or time_range else None
