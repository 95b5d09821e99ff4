"""The numbers in a text, in digits or in words, each with the unit that follows it."""

import re
from dataclasses import dataclass
from decimal import Decimal

from cloud_bridge.answering.fields.amounts import CURRENCY
from cloud_bridge.answering.speech.words import cardinal

_SMALL = {cardinal(number): number for number in (*range(20), *range(20, 100, 10))}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 1_000_000}
_NUMBER_WORD = rf"(?:{'|'.join([*_SMALL, *_SCALES])})\b"
_IN_WORDS = re.compile(
    rf"\b{_NUMBER_WORD}(?:(?:(?:(?<=hundred)|(?<=thousand)) and |[ -]){_NUMBER_WORD}){{0,20}}",
    re.IGNORECASE,
)
_TIMES = {"once": "1 times", "twice": "2 times"}
_UNITS = {
    "money": rf"dollars?|euros?|pounds?|ringgit|rupees?|yen|bucks|quid|{CURRENCY}",
    "cent": r"cents?|pence|p|\u00a2",
    "percent": r"%|per ?cent",
    "degree": r"\u00b0[cf]?|degrees?",
    "second": r"seconds?|secs?",
    "minute": r"minutes?|mins?",
    "hour": r"hours?|hrs?|h|hourly",
    "day": r"days?",
    "week": r"weeks?|wks?",
    "month": r"months?",
    "year": r"years?|yrs?",
    "times": r"times",
    "milligram": r"milligrams?|mg",
    "microgram": r"micrograms?|mcg|[\u00b5\u03bcu]g",
    "gram": r"grams?|g",
    "kilogram": r"kilo(?:gram)?s?|kg",
    "milliliter": r"millilit(?:er|re)s?|ml",
    "liter": r"lit(?:er|re)s?|l",
    "ounce": r"(?:fl\.? ?|fluid )?(?:ounces?|oz)",
    "calorie": r"(?:kilo)?calories?|k?cal",
    "teaspoon": r"teaspoon(?:ful)?s?|tsp",
    "tablespoon": r"tablespoon(?:ful)?s?|tbsp",
    "watt": r"watts?|w",
    "volt": r"volts?|v",
    "tablet": r"tablets?|tabs?|pills?|capsules?|caplets?",
    "distance": r"(?:centi)?met(?:er|re)s?|c?m|f(?:ee|oo)?t|inch(?:es)?|yards?|steps?|paces?",
    "oclock": r"o['\u2019 ]?clock",
}
_UNIT = "|".join(f"(?P<{name}>{spellings})" for name, spellings in _UNITS.items())
_UNIT_AFTER = re.compile(
    rf"(?: ?(?:to|or|[-\u2013]) ?\d[\d.]{{0,5}})?[ -]?(?:{_UNIT})(?![a-z])", re.IGNORECASE
)
_NUMBER = re.compile(
    rf"(?P<currency>{CURRENCY} ?)?(?P<digits>\d{{1,20}}(?:[.,]\d{{1,3}}(?!\d)){{0,4}}|(?<!\w)\.\d\d)"
)
_DOLLARS_AND_CENTS = re.compile(
    r"(?<![\d.])(\d{1,9}) (dollars?|euros?|pounds?|ringgit) (?:and )?(\d\d?)\b(?![.,]\d)(?: cents?| pence)?"
)


@dataclass(frozen=True)
class Figure:
    """A number, its place in the text, and the name of its `unit` if that is a known one."""

    value: Decimal
    unit: str | None
    start: int
    end: int

    @property
    def is_price(self) -> bool:
        return self.unit == "money" or (self.unit is None and "." in str(self.value))


def in_digits(text: str) -> str:
    """Text with "twenty-four" as 24, and "two dollars fifty" as 2.50 dollars."""
    text = re.sub(r"(?i)\b(once|twice)(?= (?:a|per|every|daily|weekly)\b)", _as_times, text)
    text = _IN_WORDS.sub(_as_digits, text)
    text = re.sub(r"(?<=\d) point (?=\d)", ".", text)
    return _DOLLARS_AND_CENTS.sub(lambda m: f"{m[1]}.{int(m[3]):02} {m[2]}", text)


def figures_in(text: str) -> list[Figure]:
    """The numbers that are in digits. Cents are given as money, and a range's unit to both ends."""
    found = []
    for match in _NUMBER.finditer(text):
        after = _UNIT_AFTER.match(text, match.end())
        unit = "money" if match["currency"] else after and after.lastgroup
        value = _value(match["digits"])
        if unit == "cent":
            value, unit = value if value % 1 else value / 100, "money"
        found.append(Figure(value, unit, *match.span()))
    return found


def _value(digits: str) -> Decimal:
    """A last mark is a decimal point, unless it is a comma or a second mark before three digits."""
    *whole, last = re.split(r"[.,]", digits)
    is_grouped = len(last) == 3 and whole[:1] != ["0"] and ("," in digits[-4:] or len(whole) > 1)
    return Decimal("".join(whole) + ("" if is_grouped or not whole else ".") + last)


def _as_times(match: re.Match[str]) -> str:
    return _TIMES.get(match[0].lower(), match[0])


def _as_digits(match: re.Match[str]) -> str:
    numbers: list[int] = []
    room = 0  # a word that is less than this adds to the number before it
    for word in re.findall(r"\w+", match[0].casefold()):
        if scale := _SCALES.get(word):
            last = numbers.pop() if numbers else 1
            numbers.append(last - last % 1000 + last % 1000 * scale)
            room = scale
        elif (small := _SMALL.get(word)) is not None:
            numbers.append(small + numbers.pop() if 0 < small < room else small)
            room = 10 if small >= 20 else 0
    return " ".join(map(str, numbers))
