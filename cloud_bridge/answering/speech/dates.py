"""The spoken form of dates and times. One such as 1/2/2027, which reads two ways, is left alone."""

import re

from cloud_bridge.answering.speech.words import (
    DASH,
    MONTHS,
    WEEKDAYS,
    Match,
    Rule,
    any_of,
    cued,
    ordinal,
)


def _spellings(names: list[str], more: list[str]) -> str:
    spellings = [*names, *(name[:3] for name in names), *more]
    return any_of([*spellings, *map(str.upper, spellings)])


_MONTH = rf"(?P<month>{_spellings(MONTHS, ['Sept'])})(?![A-Za-z])"
_WEEKDAY = _spellings(WEEKDAYS, ["Tues", "Weds", "Thur", "Thurs"]) + r"\b"
_HALF_DAY = r" ?[AaPp](?:\.[Mm]\b(?:\.(?! [A-Z]|$))?|[Mm]\b)"
_TIME = rf"(?:[01]?\d|2[0-4])(?::[0-5]\d(?![:\d])(?:{_HALF_DAY})?|(?:\.[0-5]\d)?{_HALF_DAY})"
_TIME_PARTS = re.compile(r"(\d+)(?:[:.](\d\d))? ?([AaPp])?")


def _in_full(short: str, names: list[str]) -> str:
    return next(name for name in names if name.startswith(short[:3].title()))


def _iso_date(match: Match) -> str:
    date = f"{MONTHS[int(match['month']) - 1]} {ordinal(int(match['day']))}, {match['year']}"
    return f"{date} at " if match["time"] else date


def _day_and_month(match: Match) -> str:
    """The numbers stay numbers, since either may be the year in 25 JUN 27."""
    day = match["day"].removeprefix("0")
    return f"{day} {_in_full(match['month'], MONTHS)} {match['year'] or ''}".rstrip()


def _month_and_day(match: Match) -> str:
    return f"{_in_full(match['month'], MONTHS)} {ordinal(int(match['day']))}"


def _month_and_days(match: Match) -> str | None:
    first, last = int(match["first"]), int(match["last"])
    return f"{_in_full(match['month'], MONTHS)} {first} to {last}" if first < last else None


def _month(match: Match) -> str:
    return f"{_in_full(match['month'], MONTHS)} "


def _weekdays(match: Match) -> str:
    return f"{_weekday(match)} to {_in_full(match[2], WEEKDAYS)}"


def _weekday(match: Match) -> str:
    return _in_full(match[1], WEEKDAYS)


def _time(written: str, of_day: bool) -> str:
    """A time as it is said. Unless it is known to be `of_day`, 10:00 may be on a timer."""
    parts = _TIME_PARTS.match(written)
    assert parts is not None
    hour, minutes, half = int(parts[1]), parts[2], parts[3]
    suffix = f" {half.upper()}M" if half else ""
    if minutes is None or (minutes == "00" and half):
        return f"{hour}{suffix}"
    if not (half or of_day):
        return written
    if minutes == "00":
        return f"{hour} o'clock" if 1 <= hour <= 12 else f"{hour} hundred hours"
    return f"{hour} oh {minutes[1]}{suffix}" if minutes < "10" else f"{hour}:{minutes}{suffix}"


def _one_time(match: Match) -> str:
    return _time(match[0], of_day=cued(match, "time"))


def _time_range(match: Match) -> str:
    return f"{_time(match[1], of_day=True)} to {_time(match[2], of_day=True)}"


RULES: list[Rule] = [
    (re.compile(pattern), say)
    for pattern, say in (
        (
            r"(?P<year>(?:19|20)\d\d)([-/.])(?P<month>0[1-9]|1[0-2])\2(?P<day>0[1-9]|[12]\d|3[01])"
            r"(?:(?P<time>T)(?=\d\d:)|(?![-/.]?\w))",
            _iso_date,
        ),
        (
            rf"(?P<day>[0-3]?\d)[-/ ]?{_MONTH}(?:\.(?= [\da-z]))?(?:[-/]?(?P<year>\d{{2,4}})\b)?",
            _day_and_month,
        ),
        (rf"{_MONTH}\.? (?P<first>\d\d?)\u2013(?P<last>\d\d?)\b", _month_and_days),
        # In JUN 27 the number may be a year, so it is a day only if a year follows or it is short.
        (
            rf"{_MONTH}\.? (?P<day>[0-3]?\d(?=,? (?:19|20)\d\d\b)|[1-9](?=[.,;!?](?!\d)|$))",
            _month_and_day,
        ),
        (rf"{_MONTH}(?:\.? ?|[-/])(?=\d)", _month),
        (rf"({_WEEKDAY})\.? ?{DASH} ?({_WEEKDAY})(?:\.(?= [\da-z]))?", _weekdays),
        (
            rf"(?!Sun|SUN|SAT)({_WEEKDAY})(?:\.(?= ))?(?=,? (?:\d|{_MONTH}))",
            _weekday,
        ),
        (rf"({_TIME}|(?:1[0-2]|[1-9])) ?{DASH} ?({_TIME})", _time_range),
        (_TIME, _one_time),
    )
]
