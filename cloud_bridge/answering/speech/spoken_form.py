"""The rewriting of a sentence for a voice, in one pass from left to right."""

import re
import unicodedata

from cloud_bridge.answering.speech import codes, dates, words
from cloud_bridge.answering.speech.markup import plain_text
from cloud_bridge.answering.speech.quantities import say_quantity
from cloud_bridge.answering.speech.words import DASH, Match, Rule, any_of, before

_AMOUNT_FOLLOWS = r"(?= ?[-+\u2212$\u00a3\u20ac]?\.?\d)"
_MONTH_FOLLOWS = rf"(?= (?i:{any_of(month[:3] for month in words.MONTHS)}))"
_PRICE = rf"{any_of(words.CURRENCIES)} ?\.?\d|\d\d?\u00a2"
_INNER_STOP = r"(?:\.(?!$))?"
_WORD = re.compile(r"[^\W\d_]+(?:'[a-z]+)?|.", re.DOTALL)


def spoken_form(text: str) -> str:
    """Text as a voice should be given it, so that signs, units and symbols keep their meaning.

    What can be read in two ways is said as it is written, with its marks named.
    """
    text, said, start = plain_text(text), list[str](), 0
    while start < len(text):
        part, end = _next_part(text, start)
        if said and said[-1][-1:].isalnum() and part[:1].isalnum() and part != text[start:end]:
            said.append(" ")
        said.append(part)
        if part != text[start:end] and text[end : end + 1].isalnum():
            said.append(" ")
        start = end
    return re.sub(r" (?=[,;!?]|\.(?!\w))", "", " ".join("".join(said).split()))


def _next_part(text: str, start: int) -> tuple[str, int]:
    """What to say for the text at `start`, and where that part ends."""
    if text[start] == " ":
        return " ", start + 1
    # The 12 of A-12 or of B12 is part of a name.
    in_a_name = _NAME_BEFORE.search(text, max(0, start - 2), start) and text[start].isdigit()
    if in_a_name and not _SURE_UNIT.match(text, start):
        found = _first(codes.NUMBER_RULES, text, start)
    else:
        found = (
            _first(codes.ADDRESS_RULES, text, start)
            or _first(dates.RULES, text, start)
            or say_quantity(text, start)
            or _first(_RULES, text, start)
        )
    if found:
        return found
    word = _WORD.match(text, start)
    assert word is not None
    return word[0], word.end()


def _first(rules: list[Rule], text: str, start: int) -> tuple[str, int] | None:
    for pattern, say in rules:
        if (match := pattern.match(text, start)) and (said := say(match)) is not None:
            return said, match.end()
    return None


def _number_sign(match: Match) -> str | None:
    """The word "number", but not in "No. 2 tablets is the most", where it is the answer no."""
    starts_sentence = re.search(r"(?:^|[.!?] )\Z", before(match))
    counts = re.match(r" ?\d+\S* \w", match.string[match.end() : match.end() + 20])
    return None if starts_sentence and counts else "number"


def _offer(match: Match) -> str | None:
    """The count in 2/$5, which is two for five dollars."""
    return None if words.cued(match, "name", "code") else f"{match[1]} for"


def _power(match: Match) -> str:
    power = unicodedata.normalize("NFKC", match[0]).lstrip("^")
    return " to the power of " + re.sub(r"[-\u2212]", "minus ", power)


_NAME_BEFORE = re.compile(rf"[A-Za-z]{DASH}?\Z")
_SURE_UNIT = re.compile(r"[\d.]{1,9} ?(?:[%\u00b0]|(?i:mg|mcg|ml|kg)\b)|\d\d?:\d\d")
_RULES: list[Rule] = [
    (
        re.compile(rf"(?i)({any_of(words.ABBREVIATIONS)})(?:(?<=/)(?![a-z]\b)|\b{_INNER_STOP})"),
        lambda match: words.ABBREVIATIONS.get(match[1].lower()),
    ),
    (
        re.compile(
            rf"(?i)({any_of(words.BEFORE_A_NUMBER)})"
            rf"(?:\.?(?:(?=:? ?[-\u2013$\u00a3\u20ac]?\d)|{_MONTH_FOLLOWS})|\.(?= (?-i:[a-z])))"
        ),
        lambda match: words.BEFORE_A_NUMBER.get(match[1].lower()),
    ),
    (re.compile(r"(\d)['\u2032\u2019] ?(\d\d?)[\"\u2033\u201d]"), lambda m: f"{m[1]} foot {m[2]}"),
    (re.compile(r"(?:No|NO)\.(?=:? ?\d)"), _number_sign),
    (re.compile(r"#(?= ?\d)"), lambda _: "number"),
    (re.compile(rf"(?<!\w)~{_AMOUNT_FOLLOWS}"), lambda _: "about"),
    (re.compile(r"(?<![\w-])x(?=\d{1,3}\b)"), lambda _: "times"),
    (re.compile(r"(?<=\d)(?:\^-?\d{1,3}|\u207b?[\u2070\u00b9\u00b2\u00b3\u2074-\u2079]+)"), _power),
    (re.compile(rf"(?<=\d ){DASH}(?= \d)"), lambda _: "dash"),
    # Before a temperature, a dash that stands apart may be a minus sign or only a dash.
    (re.compile(rf"(?:{DASH}|\u2014)(?= ?{words.TEMPERATURE})"), lambda _: " dash "),
    (re.compile(rf"(\d{{1,2}}) ?/ ?(?={_PRICE})"), _offer),
    (re.compile(r"(?<=\w )>(?= [A-Z][A-Za-z])"), lambda _: ","),  # a path through menus
    (re.compile(any_of(words.SYMBOLS)), lambda match: f" {words.SYMBOLS[match[0]]} "),
    (re.compile(r"(?<![\w.])\.(?=\d)"), lambda _: "point"),
    *codes.NUMBER_RULES,
    # Inside a word, as in a password, these are not markup.
    (re.compile(r"(?<=\w)\*(?=\w)|\*(?= ?\d)"), lambda _: "star"),
    (re.compile(r"(?<=[^\W_])_(?=[^\W_])"), lambda _: "underscore"),
    (re.compile(r"[*_]+"), lambda _: " "),
]
