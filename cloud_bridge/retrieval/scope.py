"""The scope of a typed question: the day or the keyframe that it was asked about."""

import re
from dataclasses import dataclass
from datetime import tzinfo

from cloud_bridge.core.times import TimeRange
from cloud_bridge.intents.search import SearchQuery, parse_search, topic_of
from cloud_bridge.intents.times import parse_time_range
from cloud_bridge.storage.timeline import KeyframeRef

_FROM_NOW = re.compile(r"\b(?:ago|just|the (?:last|past))\b", re.I)


@dataclass(frozen=True)
class QuestionScope:
    """The pictures for a question with no photo: one `keyframe`, one `day`, or all of them."""

    keyframe: KeyframeRef | None = None
    day: TimeRange | None = None

    @property
    def is_narrow(self) -> bool:
        return bool(self.keyframe or self.day)

    def search(self, question: str, now: float, zone: tzinfo | None) -> SearchQuery | None:
        """The search for a question. With no photo, it cannot be about what is in view."""
        named, rest = parse_time_range(question, now, zone)
        words = topic_of(rest)
        if day := self.day:
            # "At lunch" is that day's, while "yesterday" and "an hour ago" go by the real time.
            on_the_day = parse_time_range(question, day.end, zone)[0]
            if on_the_day and on_the_day.start >= day.start and not _FROM_NOW.search(question):
                named = on_the_day
            return SearchQuery(words, named or day)
        search = parse_search(question, now, zone)
        if search and search.surely_past:
            return search
        return SearchQuery(words, None) if words and (search or rest.startswith("where")) else None
