"""Dates as they are printed, each with every day that it may stand for."""

import calendar
import re
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from cloud_bridge.answering.speech.words import MONTHS

_SHORT = [name[:3].lower() for name in MONTHS]
_NAME = rf"(?<![a-z])(?P<name>{'|'.join([*MONTHS, 'sept', *_SHORT])})(?![a-z])\.?"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_CENTURY = r"(?:19|20)\d\d"
# A time may follow a year with no space, where the reader has lost one.
_ENDS = r"(?:(?![.,/:-]?\d)|(?=\d\d:\d\d))"
_YEAR = rf"(?P<year>{_CENTURY}|\d\d){_ENDS}"
_FORMS = [
    re.compile(rf"(?<!\d)(?<!\d[.,/:-]){form}", re.IGNORECASE | re.ASCII)
    for form in (
        rf"(?P<year>{_CENTURY})(?P<mark>[-/. ])(?P<month>\d\d?)(?P=mark){_DAY}{_ENDS}",
        rf"(?P<year>{_CENTURY})\u5e74 ?(?P<month>\d\d?)\u6708 ?{_DAY}\u65e5",
        rf"(?P<year>{_CENTURY})[-/ ]?{_NAME}[-/ ]?{_DAY}{_ENDS}",
        rf"(?P<first>\d\d?) ?(?P<mark>[-/.]) ?(?P<second>\d\d?) ?(?P=mark) ?{_YEAR}",
        rf"(?P<first>\d\d) (?P<second>\d\d) (?P<year>{_CENTURY}){_ENDS}",
        rf"{_DAY}(?: of)?[-/. ]{{0,2}}{_NAME}[-/, ]{{0,2}}{_YEAR}",
        rf"{_NAME}[-/ ]?{_DAY}[-/, ]{{1,2}}{_YEAR}",
        rf"{_NAME}[-/, ]{{0,2}}(?P<year>{_CENTURY}){_ENDS}",
        rf"{_DAY}(?: of)?[-/ ]?{_NAME}",
        rf"{_NAME}[-/ ]?(?P<either>\d\d?)(?:st|nd|rd|th)?{_ENDS}",
        rf"(?P<month>\d\d?)[-/. ](?P<year>{_CENTURY}){_ENDS}",
        rf"(?P<year>{_CENTURY})[-/](?P<month>\d\d){_ENDS}",
        rf"(?P<month>\d\d)/(?P<either>\d\d){_ENDS}",
    )
]
_LEAP_YEAR = 2000


class Day(NamedTuple):
    """One reading of a date, which may lack its year or its day."""

    year: int | None
    month: int
    day: int | None

    def last(self) -> date | None:
        """The last day that it covers, if it has a year."""
        if self.year is None:
            return None
        days = calendar.monthrange(self.year, self.month)[1]
        return date(self.year, self.month, self.day or days)

    def in_words(self) -> str:
        return " ".join(str(each) for each in (self.day, MONTHS[self.month - 1], self.year) if each)


@dataclass(frozen=True)
class PrintedDate:
    """A date as it is `printed`, its place in the text, and its `readings`: 03/04/2027 has two."""

    printed: str
    start: int
    end: int
    readings: tuple[Day, ...]

    @property
    def is_full(self) -> bool:
        return all(each.year and each.day for each in self.readings)


def dates_in(text: str) -> list[PrintedDate]:
    found = []
    for form in _FORMS:
        rest = list(text)
        for match in form.finditer(text):
            if readings := tuple(dict.fromkeys(filter(_exists, _readings(match.groupdict())))):
                found.append(PrintedDate(match[0].rstrip("."), *match.span(), readings))
                rest[match.start() : match.end()] = "_" * len(match[0])
        text = "".join(rest)
    return sorted(found, key=lambda each: each.start)


def _readings(parts: dict[str, str]) -> list[Day]:
    year = _year(parts["year"]) if "year" in parts else None
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["second"])
        return [Day(year, second, first), Day(year, first, second)]
    month = (
        _SHORT.index(parts["name"][:3].casefold()) + 1 if "name" in parts else int(parts["month"])
    )
    if "either" not in parts:
        return [Day(year, month, int(parts["day"]) if "day" in parts else None)]
    either = int(parts["either"])
    readings = [Day(None, month, either)]
    if len(parts["either"]) == 2:
        readings.append(Day(_year(parts["either"]), month, None))
    return readings if "name" in parts else [*readings, Day(None, either, month)]


def _year(digits: str) -> int:
    year = int(digits)
    return year if year >= 100 else year + (2000 if year < 70 else 1900)


def _exists(reading: Day) -> bool:
    year, month, day = reading
    if not 1 <= month <= 12:
        return False
    return day is None or 1 <= day <= calendar.monthrange(year or _LEAP_YEAR, month)[1]
