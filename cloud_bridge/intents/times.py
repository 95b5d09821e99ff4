"""The grammar of lengths of time, and of time ranges such as "this morning"."""

import re
from datetime import datetime, time, timedelta, tzinfo

from cloud_bridge.core.times import TimeRange

_ONES = re.findall(
    r"\w+",
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen",
)
_TENS = re.findall(r"\w+", "twenty thirty forty fifty sixty seventy eighty ninety")
_COUNTS: dict[str, float] = {
    **{word: n for n, word in enumerate(_ONES)},
    **{word: 20 + 10 * n for n, word in enumerate(_TENS)},
    **{f"{t} {o}": 20 + 10 * n + _ONES.index(o) for n, t in enumerate(_TENS) for o in _ONES[1:10]},
    **{"a": 1, "an": 1, "half": 0.5, "half an": 0.5, "half a": 0.5, "quarter of an": 0.25},
    **{"a quarter of an": 0.25, "three quarters of an": 0.75, "a half": 0.5},
    **{"couple": 2, "couple of": 2, "a couple of": 2, "few": 5, "a few": 5},
}
_UNITS = {
    **{"second": 1, "sec": 1, "minute": 60, "min": 60, "hour": 3600, "hr": 3600},
    **{"day": 86_400, "week": 604_800},
}
DAY_NAMES = re.findall(r"\w+", "monday tuesday wednesday thursday friday saturday sunday")
_PARTS = {
    "morning": (4, 12),
    "lunch": (11.5, 14.5),
    "afternoon": (12, 18),
    "evening": (17, 24),
    "night": (18, 28),
}
_PART = "|".join(_PARTS)
COUNT = "|".join([r"\d{1,6}(?:\.\d+)?", *sorted(_COUNTS, key=len, reverse=True)])
LENGTH = (
    rf"(?:(?P<count>{COUNT}) (?P<half>and a half )?)?(?P<unit>{'|'.join(_UNITS)})s?"
    r"(?P<half_after> and a half)?"
)
_UNNAMED = re.sub(r"\?P<\w+>", "?:", LENGTH)
LENGTHS = rf"(?:a (?=half|quarter))?{_UNNAMED}(?: (?:and )?{_UNNAMED}){{0,3}}"
"""A length in several units, such as "1 hour and 20 minutes"."""

_AGO = re.compile(rf"\b(?:about |around )?{LENGTH} ago\b")
_WITHIN = re.compile(rf"\b(?:(?:in |during |over )?the (?:last|past)|this(?= week)) {LENGTH}\b")
_JUST_NOW = re.compile(r"\b(?:just now|a moment ago|just then)\b")
_DAY = re.compile(
    rf"(?<!for )\b(?P<day>(?:the day before )?yesterday|today|tonight|last(?= night)"
    rf"|this(?= (?:{_PART}))|my(?= (?:{_PART})\W*$)"
    rf"|(?:on|last) (?:{'|'.join(DAY_NAMES)}))\b(?!')"
)
_PART_OF_DAY = re.compile(rf"\b(?:at |in the )?(?P<part>{_PART})(?: ?time)?\b")
_LAST_WEEK = re.compile(r"\blast week\b")
_CLOCK = re.compile(
    rf"\b(?:at|around|about) (?P<hour>\d\d?|{'|'.join(_ONES[1:13])}|noon)"
    r"(?:[:.](?P<minute>[0-5]\d))? ?(?P<half>[ap]\.? ?m\b\.?|o'clock)?"
    r"(?=\W*$|\W*\b(?:in the|this|last|on|today|yesterday|tonight)\b|(?<=[mk.]))"
)


def plain(text: str) -> str:
    return " ".join(text.lower().replace("\u2019", "'").replace("-", " ").split())


def count_of(count: str) -> float:
    return _COUNTS[count] if count in _COUNTS else float(count)


def seconds_in_all(lengths: str) -> float:
    return sum(map(seconds_in, re.finditer(rf"\b{LENGTH}\b", lengths)))


def seconds_in(length: re.Match[str]) -> float:
    whole = count_of(length["count"] or "1")
    half = 0.5 if length["half"] or length["half_after"] else 0
    return (whole + half) * _UNITS[length["unit"]]


def parse_length(text: str) -> float | None:
    """The seconds in a text that is just a length of time, such as "ten minutes"."""
    found = re.fullmatch(LENGTH, text)
    return seconds_in(found) if found else None


def parse_time_range(
    question: str, now: float, zone: tzinfo | None
) -> tuple[TimeRange | None, str]:
    """The time range in a question, and the rest of its words. No zone means this machine's."""
    text = plain(question)
    if _JUST_NOW.search(text):
        return TimeRange(now - 120, now), _JUST_NOW.sub("", text)
    if match := _WITHIN.search(text):
        return TimeRange(max(now - seconds_in(match), 0), now), _WITHIN.sub("", text)
    if match := _AGO.search(text):
        ago = seconds_in(match)
        slack = max(ago / 2, 60)  # people round
        start, end = (min(max(now - ago + by, 0), now) for by in (-slack, slack))
        return TimeRange(start, end), _AGO.sub("", text)
    if _LAST_WEEK.search(text):
        return TimeRange(now - 14 * 86_400, now - 86_400), _LAST_WEEK.sub("", text)
    day, clock, part = _DAY.search(text), _CLOCK.search(text), _PART_OF_DAY.search(text)
    if part and not (day or clock or part[0].startswith("at lunch")):
        part = None  # "the night bus"
    if clock and not (day or clock["minute"] or clock["half"] or clock["hour"] == "noon"):
        clock = None  # "at one of the stalls"
    if not (day or clock or part):
        return None, text
    today = datetime.fromtimestamp(now, zone)
    date = today.date() - timedelta(days=_days_back(day["day"].split(), today) if day else 0)
    hours = _PARTS[part["part"]] if part else _PARTS["night"] if "tonight" in text else (0, 24)

    def utc(hour: float) -> float:
        """By the wall clock, so that a change to summer time moves nothing."""
        return (datetime.combine(date, time(), zone) + timedelta(hours=hour)).timestamp()

    if clock and (meant := _hours_meant(clock, hours)):
        past = [hour for hour in meant if utc(hour) <= now] or [meant[-1] - 24]
        hours = (past[-1] - 0.5, past[-1] + 0.5)
        text = _CLOCK.sub("", text)
    elif utc(hours[0]) > now:  # "this evening", after midnight or a little early
        hours = (hours[0] - 24, hours[1] - 24) if today.hour < 4 else (today.hour - 2, 24)
    rest = _PART_OF_DAY.sub("", _DAY.sub("", text), count=1) if part else _DAY.sub("", text)
    return TimeRange(utc(hours[0]), min(utc(hours[1]), now)), rest


def _days_back(words: list[str], today: datetime) -> int:
    if words[-1] in DAY_NAMES:
        return (today.weekday() - DAY_NAMES.index(words[-1])) % 7 or 7
    return int(words == ["last"]) + ("yesterday" in words) + ("before" in words)


def _hours_meant(clock: re.Match[str], within: tuple[float, float]) -> list[float]:
    word, half = clock["hour"], (clock["half"] or "o")[0]
    hour = int(word) if word.isdigit() else _COUNTS.get(word, 12)
    if hour > 12 or not hour or word == "noon":
        hours = [hour] if hour < 24 else []
    else:
        hours = [hour % 12 + later for later in {"a": (0,), "p": (12,), "o": (0, 12)}[half]]
    fitting = [h for h in (*hours, *(h + 24 for h in hours)) if within[0] <= h < within[1]] or hours
    return [h + int(clock["minute"] or 0) / 60 for h in fitting]
