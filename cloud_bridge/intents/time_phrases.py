"""The grammar of the times at which something is to ring, such as "every weekday at half past six".

It reads words that have no punctuation between them, in any case.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, fields, replace

from cloud_bridge.intents.times import COUNT, DAY_NAMES, LENGTHS, count_of, seconds_in_all

_ANY_CASE = re.I | re.A  # or a long s would match an s
_MONTHS = "january february march april may june july august september october november december"
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_NTH = {word: place + 1 for place, word in enumerate(_ORDINALS.split())}
_NTH |= {f"twenty {word}": 20 + n for word, n in _NTH.items() if n < 10}
_NTH |= {"thirtieth": 30, "thirty first": 31}
_DAY_GROUPS = {"week ?day|work ?day|working day": range(5), "weekend": range(5, 7)}
_DAYS_AHEAD = {"today": 0, "tonight": 0, "tomorrow": 1, "the day after tomorrow": 2}

_DAY, _MONTH, _PART = (
    "|".join(DAY_NAMES),
    _MONTHS.replace(" ", "|"),
    "morning|afternoon|evening|night",
)
_ANY_DAY = f"(?:{_DAY}|{'|'.join(_DAY_GROUPS)})"
_DAY_OF_MONTH = rf"(?:\d\d?(?:st|nd|rd|th)|{'|'.join(sorted(_NTH, key=len, reverse=True))})"
_ONES = "one|two|three|four|five|six|seven|eight|nine"
HOUR = rf"(?:2[0-3]|[01]?\d|{_ONES}|ten|eleven|twelve|noon|midday|midnight)"
_MINUTE = (
    rf"(?:[0-5]\d|(?:oh?|zero) (?:{_ONES})|(?:twenty|thirty|forty|fifty)(?: (?:{_ONES}))?"
    r"|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen)"
)
_HALF = r"(?: ?(?P<half>[ap]) ?m)?"
_AT = r"(?:at|for|by|around|about|at about|at around|when it's|when it is)"
_CLOCK = rf"(?P<hour>{HOUR})(?:[:. ]?(?P<minute>{_MINUTE}))?(?: o'?clock| hundred)?{_HALF}"


@dataclass(frozen=True)
class TimeWords:
    """The parts of a time that were said. An hour is `exact` if it is on the 24-hour clock.

    `weekday` is a single day, which with `next_week` is not today. It repeats on `weekdays`.
    """

    length_s: float | None = None
    every_s: float | None = None
    clock: tuple[int, int, bool] | None = None  # the hour, the minutes after it, and `exact`
    half: str | None = None  # "a" or "p"
    part: str | None = None
    days_ahead: int | None = None
    weekday: int | None = None
    next_week: bool | None = None
    date: tuple[int | None, int] | None = None  # the month and the day
    weekdays: tuple[int, ...] | None = None

    def __bool__(self) -> bool:
        return bool(self.said())

    def said(self) -> dict[str, object]:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return {name: value for name, value in values.items() if value is not None}

    @property
    def has_day(self) -> bool:
        return any(each is not None for each in (self.days_ahead, self.weekday, self.date))

    @property
    def is_enough(self) -> bool:
        """Whether they say when to ring, as a day alone does not."""
        return bool(self.clock or self.length_s or self.every_s)

    def then(self, later: "TimeWords") -> "TimeWords":
        """These, completed or corrected by what was said later."""
        if later.length_s or later.every_s:
            return later
        kept = replace(self, length_s=None, every_s=None) if later.clock else self
        if later.clock and self.length_s and not self.length_s % 86_400:  # "in two days", "at six"
            kept = replace(kept, days_ahead=int(self.length_s // 86_400))
        if later.has_day or later.weekdays:
            kept = replace(kept, days_ahead=None, weekday=None, date=None, weekdays=None)
        if later.half or later.part:
            kept = replace(kept, half=None, part=None)
        return _merged(kept, later)


def _merged(one: TimeWords, other: TimeWords) -> TimeWords:
    return replace(one, **other.said())  # type: ignore[arg-type]


def _weekdays(found: re.Match[str]) -> TimeWords:
    text = found[0].lower()
    days = [DAY_NAMES.index(day) for day in re.findall(_DAY, text)]
    if len(days) == 2 and re.search(" (?:to|through) ", text):
        days = [(days[0] + step) % 7 for step in range((days[1] - days[0]) % 7 + 1)]
    days += [day for name, group in _DAY_GROUPS.items() if re.search(name, text) for day in group]
    part = re.search(_PART, text)
    return TimeWords(weekdays=(*sorted({*days} or range(7)),), part=part and part[0])


def _clock(found: re.Match[str]) -> TimeWords:
    word, said = found["hour"].lower(), found.groupdict()
    named = {"noon": 12, "midday": 12, "midnight": 0}
    hour = named[word] if word in named else int(count_of(word))
    if by := (said.get("by") or "").lower():
        minutes = {"half": 30, "quarter": 15}.get(by) or int(count_of(by))
    else:
        minutes = int(count_of(re.sub("^(?:oh?|zero) ", "", (said["minute"] or "0").lower())))
    exact = word in named or hour > 12 or word.startswith("0")
    half = found["half"] and found["half"].lower()
    if (said.get("way") or "").lower() == "to":
        half = None if hour == 12 else half  # "ten to twelve PM" may be before noon or midnight
        hour, minutes = (hour - 1) % 24 if exact else (hour - 1 or 12), 60 - minutes
    return TimeWords(clock=(hour, minutes, exact), half=half)


def _date(found: re.Match[str]) -> TimeWords:
    text = found[0].lower()
    month = next((n for n, name in enumerate(_MONTHS.split(), 1) if name in text.split()), None)
    day = re.search(rf"\d+|\b{_DAY_OF_MONTH}\b", text)
    assert day
    weekday = next((n for n, name in enumerate(DAY_NAMES) if name in text.split()), None)
    return TimeWords(date=(month, _NTH.get(day[0]) or int(day[0])), weekday=weekday)


def _named_day(found: re.Match[str]) -> TimeWords:
    day = found["day"].lower()
    return TimeWords(days_ahead=_DAYS_AHEAD[day], part="night" if day == "tonight" else None)


def _weekday(found: re.Match[str]) -> TimeWords:
    return TimeWords(weekday=DAY_NAMES.index(found["day"].lower()), next_week=bool(found["next"]))


def _length(found: re.Match[str]) -> TimeWords:
    seconds = seconds_in_all(found["length"].lower())
    if more := found["more"]:  # "two minutes thirty"
        seconds += count_of(more.lower()) * (60 if "h" in found["length"].split()[-1] else 1)
    return TimeWords(length_s=seconds)


def _part(found: re.Match[str]) -> TimeWords:
    return TimeWords(part=found["part"].lower(), days_ahead=0 if found["this"] else None)


# Each phrase's pattern, its reader, and whether it is surely a time even among other words.
_PHRASES: list[tuple[str, Callable[[re.Match[str]], TimeWords], bool]] = [
    (
        rf"(?:(?:every|each)(?: week on)? {_ANY_DAY}s?|(?:(?:on|for|at) )?(?:the )?{_ANY_DAY}s"
        rf"|(?:from |every )?(?:{_DAY})(?= (?:to|through) (?:{_DAY})))"
        rf"(?: (?:and |to |through )?{_ANY_DAY}s?){{0,6}}(?: (?:{_PART})s?)?"
        rf"|(?:every|each) ?(?:single )?(?:day|{_PART})|daily|nightly",
        _weekdays,
        True,
    ),
    (rf"{'|'.join(_DAY_GROUPS)}", _weekdays, False),
    (
        rf"(?:every|each) (?P<length>{LENGTHS})|hourly",
        lambda found: TimeWords(every_s=seconds_in_all((found["length"] or "hour").lower())),
        True,
    ),
    (
        rf"{_AT} (?:a )?(?P<by>half|quarter|five|{_MINUTE}|\d)(?: minutes)?"
        rf"(?: (?P<way>past|after|to)|(?<=half)) (?P<hour>{HOUR}){_HALF}",
        _clock,
        True,
    ),
    (
        rf"(?:in|after|when) (?:about |another )?(?P<length>{LENGTHS})(?: (?P<more>{_MINUTE}))?"
        r"(?: time| from now| (?:is|are) up| (?:has|have) (?:passed|gone))?",
        _length,
        True,
    ),
    (rf"(?=(?:{COUNT}) )(?P<length>{LENGTHS})(?: (?P<more>{_MINUTE}))?", _length, False),
    (
        rf"(?:on )?(?:(?:{_DAY}) )?(?:the )?(?:(?:{_DAY_OF_MONTH}|\d\d?) (?:of )?(?:{_MONTH})"
        rf"|(?:{_MONTH}) (?:the )?(?:{_DAY_OF_MONTH}|\d\d?(?![:.]\d)))"
        rf"|(?:on|(?:on )?(?:{_DAY})) the {_DAY_OF_MONTH}",
        _date,
        True,
    ),
    (rf"(?P<day>{'|'.join(sorted(_DAYS_AHEAD, key=len, reverse=True))})(?:'s)?", _named_day, True),
    (rf"(?:(?:on )?(?P<next>next )|on |this )(?P<day>{_DAY})", _weekday, True),
    (rf"(?P<next>)(?P<day>{_DAY})(?:'s)?", _weekday, False),
    (rf"(?:in the |at |(?P<this>this ))(?P<part>{_PART})", _part, True),
    (rf"(?P<this>this )?(?P<part>{_PART})", _part, False),
    (rf"(?:at|by|around|at about|when it's|when it is) {_CLOCK}", _clock, True),
    (rf"{_AT} {_CLOCK}", _clock, False),
    (
        rf"(?={HOUR}(?:[:.]\d\d| o'?clock|(?: {_MINUTE})? ?[ap] ?m\b)|noon|midnight){_CLOCK}",
        _clock,
        False,
    ),
    (
        rf"in (?P<count>{COUNT})",
        lambda found: TimeWords(length_s=60 * count_of(found["count"].lower())),
        False,
    ),
    (r"(?P<half>[ap])(?: m|m)", lambda found: TimeWords(half=found["half"].lower()), False),
]
_ANYWHERE = [(re.compile(rf"(?<!\S)(?:{p})(?!\S)", _ANY_CASE), read) for p, read, _ in _PHRASES]
_AT_THE_END = [
    (re.compile(rf"(?<!\S)(?:{p})(?: (?P<then>{_PART}))?$", _ANY_CASE), read)
    for p, read, sure in _PHRASES
    if sure
]
_LIKE_A_TIME = re.compile(
    rf"\d|\b(?:{_MINUTE}|{_ONES.removeprefix('one|')}|{_DAY}|{_MONTH.replace('may|', '')}|half"
    r"|quarters?|hundred|point|past|before|after|until|except|but|other|every|each|next|later"
    r"|earlier|weekend|weekly|monthly|yearly|fortnight|(?:second|minute|hour|week|month|year)s?"
    r"|sunrise|sunset|when|if)\b",
    _ANY_CASE,
)
_OF_THE_LABEL = re.compile(
    r"^(?:that|about|of) |\b(?:(?:for|by|until|before|from|about)(?: (?:the|my) \w+)? \w+"
    rf"|(?:on|next|this) (?:{_DAY}|the \w+))(?: (?:{_PART}))?$",
    _ANY_CASE,
)
_CLOCK_INSIDE = re.compile(
    rf" at {_CLOCK}(?= (?:to|with|from|for|about|so|because) (?!{HOUR}\b)[a-z])", _ANY_CASE
)
_RELATIVE = re.compile(rf"\b{LENGTHS} (?:before|after|early|earlier)\b", _ANY_CASE)
_AN_END = re.compile(
    rf"\b(?:until|till|between|for (?:the next )?(?:(?:{COUNT}) )?(?:day|week|month)s?)\b",
    _ANY_CASE,
)
_MORE_OF_A_TIME = re.compile(
    rf"\b(?:(?:every|each) (?:other |single )?(?:{_ANY_DAY}|{_PART}|{LENGTHS}|month|year)"
    rf"|(?:once|twice|times) (?:a|per) (?:day|week|month)|weekly|monthly|at {HOUR}\b.* and {HOUR}"
    rf"|(?:next (?:week|month|year)|on (?:{_DAY}) and(?: (?:{_DAY}))?|starting|daily)$)\b",
    _ANY_CASE,
)
_A_CLOCK = re.compile(rf"\bat {HOUR}\b", _ANY_CASE)


def take_times(text: str) -> tuple[TimeWords, str]:
    """The parts of a time anywhere in a text, each at most once, and the rest of the text."""
    times = TimeWords()
    for pattern, read in _ANYWHERE:
        if (found := pattern.search(text)) and _is_new(part := read(found), times):
            times = _merged(times, part)
            text = " ".join(f"{text[: found.start()]} {text[found.end() :]}".split())
    return times, text


def take_last_times(text: str, times: TimeWords) -> tuple[TimeWords, str]:
    """Complete a time from the end of a label, or else from an "at six" inside it.

    It is left incomplete if it is that of something else, as in "ten minutes before my bus at six".
    """
    if _RELATIVE.search(text) and not times.is_enough:
        return times, text
    times, text = _take_ending(text, times)
    if not times.is_enough and (found := _CLOCK_INSIDE.search(text)):
        times, start = _take_ending(text[: found.end()], times)
        return times, start + text[found.end() :]
    return times, text


def _take_ending(text: str, times: TimeWords) -> tuple[TimeWords, str]:
    has_clock = times.clock is not None
    while not (times.length_s and times.length_s % 86_400):
        ends = ((found, read) for pattern, read in _AT_THE_END if (found := pattern.search(text)))
        found, read = min(ends, key=lambda each: each[0].start(), default=(None, None))
        if not (found and read and found.start() and _is_new(part := read(found), times)):
            break
        if (part.length_s or part.every_s) and times.clock and (part.length_s or 1) % 86_400:
            break
        if has_clock and not part.weekdays and _OF_THE_LABEL.search(text):
            break
        times = _merged(_merged(times, part), TimeWords(part=found["then"]))
        text = text[: found.start()].rstrip()
    return times, text


def bare_time(text: str, counts_minutes: bool) -> TimeWords:
    """A time that lacks the words that would mark it, as in the reply "six" or "half past six"."""
    if counts_minutes and re.fullmatch(COUNT, text, _ANY_CASE) and text.lower() not in ("a", "an"):
        return TimeWords(length_s=60 * count_of(text.lower()))
    times, rest = take_times(f"at {text}")
    return times if times.clock and not rest else TimeWords()


def is_like_a_time(text: str) -> bool:
    """Whether words that were not read as a time may still change when something is to ring."""
    return bool(_LIKE_A_TIME.search(text))


def has_more_of_a_time(label: str, times: TimeWords) -> bool:
    """Whether a label still has a repeat or the like, which the `times` would leave out."""
    return bool(
        _MORE_OF_A_TIME.search(label)
        or (_A_CLOCK.search(label) and not times.is_enough)
        or (_AN_END.search(label) and (times.weekdays or times.every_s))
    )


def _is_new(part: TimeWords, times: TimeWords) -> bool:
    return not (part.said().keys() & times.said().keys() or (part.has_day and times.has_day))
