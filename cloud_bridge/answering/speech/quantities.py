"""The spoken form of quantities: signs, fractions, units, money, ranges and dimensions.

Whole numbers and decimals stay as digits, which the voices read properly.
"""

import math
import re
from dataclasses import dataclass

from cloud_bridge.answering.speech import words
from cloud_bridge.answering.speech.words import DASH, Match, any_of, cardinal, cued, ordinal

_NUMBER = r"(?:\d{1,3}(?:,\d{3}){1,5}(?:\.\d{1,9})?|\d{1,15}(?:[.,]\d{1,9})?|(?<![\w.])\.\d{1,9})"
_FRACTION = r"(?:(?P<whole>\d{1,3})[ -])?(?P<top>\d{1,2})(?P<bar>[/\u2044])(?P<bottom>[1-9]\d{0,2})"
_WORD_ENDS = r"(?:(?![^\W_])|(?=[xX] ?\d))"
_UNIT = (
    rf"(?:(?i:{any_of(words.UNITS)}|{any_of(words.NOUNS)}s?)|{any_of(words.EXACT_UNITS)})"
    rf"(?:(?<=[%\u00b0])|{_WORD_ENDS})"
)
_CURRENCY = any_of(words.CURRENCIES)
_SIGN = rf"(?:{DASH}|\u2212)"
_AMOUNT = re.compile(
    rf"(?P<sign>{_SIGN})?(?:(?P<currency>{_CURRENCY}) ?(?P<inner_sign>{_SIGN})?)?"
    rf"(?:{_FRACTION}(?![/\d])|(?P<number>{_NUMBER}))(?![.,:]?\d)"
)
_UNIT_AFTER = re.compile(rf"(?P<gap>[ -]?)(?P<unit>{_UNIT})(?:\.(?= [a-z(]|[,;/)]))?")
_CURRENCY_AFTER = re.compile(rf" ?({_CURRENCY})(?!\w| ?\d)")
_SCALE = re.compile(rf"(?: (?=[a-z]{{2}}))?({any_of(words.SCALES)})\b")
_PER = re.compile(rf" ?(?:/|(?<= )per) ?(?:(?P<number>{_NUMBER}) ?)?(?P<unit>{_UNIT})")
_RANGE_DASH = re.compile(rf" ?(?:{DASH}|~) ?|\u2014")
_BY = re.compile(r" ?[xX\u00d7*] ?")
_JOINT = re.compile(rf" (?:to|or|and) |{_BY.pattern}|{_RANGE_DASH.pattern}")
_PART_OF = re.compile(r" (?:of|cup|teaspoon|tablespoon|tsp|tbsp|mile|inch)\b")
_NEXT_WORD = re.compile(r" ([A-Za-z]+)\b")
_ENDS = re.compile(rf"{_WORD_ENDS}(?!(?:{DASH}|/)\d)")
_SIGNED_ENDS = re.compile(rf"[CF]\b|{_ENDS.pattern}")
_BEFORE_A_SIGN = ' ([:=~<>,/"\u201c\u2264\u2265'
_INCHES_GO_ON = re.compile(r"\. [a-z(]| ?[xX\u00d7] ?\d| (?:long|wide|tall|high|deep|thick)\b")
_LENGTHS = {"millimeter", "centimeter", "meter", "inch", "inches", "foot", "feet", "yard"}
_CONTENTS = {"microgram", "milligram", "gram", "international unit", "kilocalorie", "kilojoule"}
_COMMON_DENOMINATORS = (2, 3, 4, 8, 16, 32)
_SMALL_DENOMINATORS = {2: ("half", "halves"), 4: ("quarter", "quarters")}
_QUOTATION_MARKS = ('"', "\u201d")
_OPEN_QUOTATION = re.compile(r'(?:^|[ (:])["\u201c][^"\u201c\u201d]*\Z')
_QUOTATION_CHARS = 400
_LOOKS_LIKE_A_CODE = re.compile(r"0\d{3}|\d{8}")
_MAX_DIMENSIONS = 4
_MAX_DIVISORS = 3


@dataclass(frozen=True)
class _Quantity:
    """An amount with its unit, as it is said. A `plain` one is a number and nothing more.

    `unit` is the singular, and `end` is where the quantity ends in the text.
    """

    said: str
    value: float
    unit: str
    end: int
    plain: bool


def say_quantity(text: str, start: int) -> tuple[str, int] | None:
    """The words for the quantity, range or dimensions that begin at `start`, and their end."""
    match = _AMOUNT.match(text, start)
    if not match or (match["sign"] and start and text[start - 1] not in _BEFORE_A_SIGN):
        return None
    if not (first := _quantity(text, start)):
        return None
    if match["sign"] and not _is_minus(match, first):
        return "dash", match.end("sign")
    said = _range(match, first) or _dimensions(text, first)
    if said and _ENDS.match(text, said[1]):
        return said
    is_whole = first.unit or _SIGNED_ENDS.match(text, first.end)
    if not first.plain and is_whole and _stands_alone(match, first):
        return first.said, first.end
    return None


def _is_minus(match: Match, first: _Quantity) -> bool:
    """Whether the dash before a quantity is its sign. There are no minus 2 tablets."""
    text, last = match.string, first
    if match["sign"] == "\u2212" or cued(match, "reading"):
        return True
    if match["currency"] or _CURRENCY_AFTER.match(text, match.end()):
        return True
    if not first.unit and (joint := _JOINT.match(text, first.end)):
        last = _quantity(text, joint.end()) or first
    if last.unit:
        return _is_signed(last.unit.split()[0])
    if word := _NEXT_WORD.match(text, last.end):
        return _is_signed(word[1]) or not (_counts_something(text, last.end) or cued(match, "dose"))
    return not cued(match, "dose")


def _is_signed(word: str) -> bool:
    return word.lower() in words.SIGNED or word.lower().removesuffix("s") in words.SIGNED


def _stands_alone(match: Match, quantity: _Quantity) -> bool:
    """Whether this is surely a quantity. A bare 1/2 may be a date, and seat 2L holds no liters."""
    if match["bar"] == "/" and not (quantity.unit or match["whole"]):
        counts = _counts_something(match.string, quantity.end)
        return cued(match, "amount") or (counts and not cued(match, "name", "code"))
    one_letter = quantity.end == match.end() + 1 and match.string[match.end()].isupper()
    return not (one_letter and cued(match, "name", "code"))


def _range(match: Match, low: _Quantity) -> tuple[str, int] | None:
    text = match.string
    dash = _RANGE_DASH.match(text, low.end)
    if not dash or not (high := _quantity(text, dash.end())):
        return None
    if re.match(r"0\d", match[0]) or re.match(r"0\d", text[dash.end() : dash.end() + 2]):
        return None
    if low.unit and high.unit and low.unit not in high.unit:
        return None
    spaced, named = " " in dash[0], cued(match, "name", "code")
    if spaced and (named or dash[0][-1] != " "):  # "Step 1 - 2 tablets", or "2 -3", a negative
        return None
    if high.value <= low.value and not high.unit.startswith("degree"):
        return None
    measured = high.unit or (low.unit and not spaced)
    counted = cued(match, "amount") or _counts_something(text, high.end)
    looks_like_one = dash[0] in ("\u2013", "~") or "." in low.said
    if measured or (not named and (counted or looks_like_one) and not _is_phone(match, low, high)):
        return _price_range(match, dash.end()) or (f"{low.said} to {high.said}", high.end)
    return None


def _price_range(low: Match, high_start: int) -> tuple[str, int] | None:
    """A range such as $5-10 million, whose currency and scale are written only once."""
    high = _AMOUNT.match(low.string, high_start)
    if not (low["currency"] and high and high["number"]) or high["currency"] or low["sign"]:
        return None
    if _SCALE.match(low.string, low.end()):
        return None
    price = _money(high, low["currency"])
    return f"{_number(low['number'])} to {price.said}", price.end


def _is_phone(match: Match, low: _Quantity, high: _Quantity) -> bool:
    """Whether it has the shape of 555-1234, and not the round numbers of 500-1000."""
    written = match.string[match.start() : high.end]
    shaped = re.fullmatch(r"\d{3,5}\D\d{4,}", written)
    years = re.fullmatch(r"(?:1[89]|20)\d\d.(?:19|20)\d\d", written)
    return bool(shaped and not years and (high.value % 50 or low.value % 50))


def _dimensions(text: str, first: _Quantity) -> tuple[str, int] | None:
    """Lengths are joined with "by", and a count of something, as in 2 x 500 mg, with "times"."""
    parts = [first]
    while len(parts) < _MAX_DIMENSIONS and (by := _BY.match(text, parts[-1].end)):
        if not (following := _quantity(text, by.end())):
            break
        parts.append(following)
    if len(parts) == 1 or first.value == 0:
        return None
    last = parts[-1]
    multiplied = text[last.end : last.end + 2].strip().startswith("=") or "." in last.said
    is_size = last.unit in _LENGTHS or not (last.unit or multiplied or text[first.end] == "*")
    return (" by " if is_size else " times ").join(part.said for part in parts), last.end


def _counts_something(text: str, end: int) -> bool:
    word = _NEXT_WORD.match(text, end)
    return bool(word and word[1].lower() not in words.FUNCTION_WORDS)


def _quantity(text: str, start: int) -> _Quantity | None:
    if not (amount := _AMOUNT.match(text, start)):
        return None
    if amount["bar"]:
        found = _fraction(amount)
    elif amount["currency"] or _CURRENCY_AFTER.match(text, amount.end()):
        found = _money(amount, amount["currency"])
    else:
        found = _measure(amount)
    if found is None:
        return None
    said, end = _divisors(text, found) if found.unit else (found.said, found.end)
    if amount["sign"] or amount["inner_sign"]:
        return _Quantity(f"minus {said}", -found.value, found.unit, end, plain=False)
    return _Quantity(said, found.value, found.unit, end, found.plain)


def _measure(amount: Match) -> _Quantity:
    written = amount["number"]
    said, value = _number(written), _value(written)
    unit = None if _LOOKS_LIKE_A_CODE.match(written) else _unit_after(amount)
    if not unit:
        return _Quantity(said, value, "", amount.end(), plain=True)
    one, many = _unit_names(unit["unit"])
    is_adjective = unit["gap"] == "-"
    name = one if written == "1" or is_adjective else many
    gap = "-" if is_adjective and name == unit["unit"] else " "
    return _Quantity(f"{said}{gap}{name}", value, one, unit.end(), plain=False)


def _fraction(amount: Match) -> _Quantity | None:
    top, bottom, whole = int(amount["top"]), int(amount["bottom"]), amount["whole"]
    # 5/10 mg is two strengths, and 4/5 a score.
    usual = bottom in _COMMON_DENOMINATORS or _PART_OF.match(amount.string, amount.end())
    proper = top < bottom and math.gcd(top, bottom) == 1 and amount["top"][0] != "0"
    if amount["currency"] or bottom == 1 or (amount["bar"] == "/" and not (usual and proper)):
        return None
    part, parts = _SMALL_DENOMINATORS.get(bottom, (ordinal(bottom), f"{ordinal(bottom)}s"))
    said = _with_article(part) if top == 1 else f"{cardinal(top)} {parts}"
    unit = _unit_after(amount)
    one, many = _unit_names(unit["unit"]) if unit else ("", "")
    one = one.removesuffix("s") if one == many and one != "inches" else one
    if whole:
        said = f"{whole} and {said} {many}".rstrip()
    elif said == "a half":  # "one half tablet" is too like "one and a half"
        said = f"half {_with_article(one)}" if unit else "half"
    elif unit:
        said = f"{said} of {_with_article(one)}"
    value = int(whole or 0) + top / bottom
    return _Quantity(said, value, one, (unit or amount).end(), plain=False)


def _money(amount: Match, symbol: str) -> _Quantity:
    text, written, end = amount.string, amount["number"], amount.end()
    if not symbol and (after := _CURRENCY_AFTER.match(text, end)):
        symbol, end = after[1], after.end()
    one, many, *hundredths = words.CURRENCIES[symbol]
    if scale := _SCALE.match(text, end):
        said, end = f"{_number(written)} {words.SCALES[scale[1]]} {many}", scale.end()
    elif hundredths and (price := re.fullmatch(r"(.*)[.,](\d\d)", written)):
        whole, cents = price[1].lstrip("0"), int(price[2])
        parts = [f"{whole or 0} {one if whole == '1' else many}"] if whole or not cents else []
        if cents:
            parts.append(f"{cents} {hundredths[0] if cents == 1 else hundredths[1]}")
        said = " and ".join(parts)
    else:
        said = f"{_number(written)} {one if written == '1' else many}"
    return _Quantity(said, _value(written), one, end, plain=False)


def _divisors(text: str, quantity: _Quantity) -> tuple[str, int]:
    """A quantity with its "per day" or "per 5 ml". In 250 g/9 oz the slash is no "per"."""
    said, end = quantity.said, quantity.end
    for _ in range(_MAX_DIVISORS):
        if not (per := _PER.match(text, end)) or per["unit"] == "in":
            break
        one, many = _unit_names(per["unit"])
        if number := per["number"]:
            is_portion = one == "milliliter" or (number, one) == ("100", "gram")
            is_period = one.removesuffix("s") in ("hour", "day") and "hour" not in quantity.unit
            if not (is_period or (is_portion and quantity.unit in _CONTENTS)):
                break
            said += f" per {_number(number)} {one if number == '1' else many}"
        elif one.startswith("degree"):
            break
        else:
            said += f" per {one}"
        end = per.end()
    return said, end


def _unit_after(amount: Match) -> Match | None:
    """The unit after an amount.

    "In" is mostly a word, 5m may be minutes or millions, and 7504-W is a name.
    """
    unit = _UNIT_AFTER.match(amount.string, amount.end())
    if unit and unit["unit"] == "in":
        is_word = unit["gap"] and not _INCHES_GO_ON.match(amount.string, unit.end("unit"))
        return None if is_word or amount.string.startswith("-", unit.end()) else unit
    if unit and (by := _BY.match(amount.string, amount.end())):
        return None if _AMOUNT.match(amount.string, by.end()) or unit["gap"] == "-" else unit
    if unit and unit["unit"] in _QUOTATION_MARKS:
        return None if unit["gap"] or _may_close_a_quotation(unit) else unit
    return None if unit and re.fullmatch("m|-[A-Z]", unit[0]) else unit


def _may_close_a_quotation(mark: Match) -> bool:
    """Whether one is open, or may have been opened in an earlier sentence."""
    text, place = mark.string, mark.start()
    is_open = _OPEN_QUOTATION.search(text, max(0, place - _QUOTATION_CHARS), place)
    return bool(is_open) or mark.end() >= len(text) - 1


def _unit_names(written: str) -> tuple[str, str]:
    one, many = words.EXACT_UNITS.get(written) or words.UNITS.get(written.lower(), (written,) * 2)
    return one, many


def _with_article(word: str) -> str:
    return f"an {word}" if re.match("[aeio]|hour", word, re.IGNORECASE) else f"a {word}"


def _number(written: str) -> str:
    """A number as the voices can read it: they skip a decimal comma, and call a first point dot."""
    if written.startswith("."):
        return f"0{written}"
    return written if _has_thousands(written) else written.replace(",", " comma ")


def _value(written: str) -> float:
    return float(written.replace(",", "" if _has_thousands(written) else "."))


def _has_thousands(written: str) -> bool:
    return bool(re.fullmatch(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?", written))
