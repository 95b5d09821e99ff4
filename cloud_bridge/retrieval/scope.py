"""The scope of a typed question: the day or the keyframe that it was asked about."""

from dataclasses import dataclass
from datetime import tzinfo

from cloud_bridge.core.times import TimeRange
from cloud_bridge.intents.search import SearchQuery, parse_search, topic_of
from cloud_bridge.intents.times import parse_time_range
from cloud_bridge.storage.timeline import KeyframeRef


@dataclass(frozen=True)
class Scope:
    """What a question with no photo is about: one `keyframe`, one `day`, or all that was seen."""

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
            if named and not _overlap(named, day):  # "at lunch" is that day's
                on_the_day = parse_time_range(question, day.end, zone)[0]
                named = on_the_day if on_the_day and _overlap(on_the_day, day) else named
            return SearchQuery(words, (_overlap(named, day) or named) if named else day)
        search = parse_search(question, now, zone)
        if search and search.surely_past:
            return search
        return SearchQuery(words, None) if words and (search or rest.startswith("where")) else None


def _overlap(a: TimeRange, b: TimeRange) -> TimeRange | None:
    start, end = max(a.start, b.start), min(a.end, b.end)
    return TimeRange(start, end) if start < end else None
