"""The check that what a model states as if it had read it is in the evidence.

Counts, clock directions and rough distances are seen and not read, so they need none.
"""

import itertools
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from rapidfuzz import fuzz

from cloud_bridge.answering.arithmetic import worked_out
from cloud_bridge.answering.fields.dates import Day, PrintedDate, dates_in
from cloud_bridge.answering.fields.figures import Figure, figures_in, in_digits
from cloud_bridge.answering.fields.vocabulary import folded
from cloud_bridge.core.words import key_words, polarity

MAX_EVIDENCE_CHARS = 50_000
MOST_COUNTED = 20
_CLOSE_QUOTATION = 85

_QUOTED = re.compile(
    r'["\u201c]([^"\u201c\u201d]{2,400})(?:["\u201d]|$)'
    r"|(?<!\w)['\u2018](\w[^\u2018\n]{0,200}?)['\u2019](?!\w)"
)
_REPORTED = re.compile(
    r"(?<!what it )(?<!what this )(?<!what that )\b(?:says|reads|is (?:labell?ed|titled|marked))\b"
    r"(?! (?:nothing|something|on|in|is|but|because|from)\b)(.+)",
    re.IGNORECASE,
)
_COMMAND = re.compile(r'\b(?:say|ask me|saying)[,:]? ["\u201c][^"\u201d]{1,40}["\u201d]', re.I)
_LEADING = re.compile(r"(?:is|was|does) (?:it|the|this|that)\b", re.IGNORECASE)
_DOUBTS = re.compile(r"(?:n['\u2019]t|cannot|unable to|not) (?:\w+ ){1,3}(?:what|whether|if)\b")
_ASKS_FOR_OTHER_WORDS = re.compile(r"translat|in english|\bmeans?\b|summar|explain", re.IGNORECASE)
_TIME = re.compile(
    r"(?<![\d.:])(\d\d?)(?:(?::|\.(?=\d\d ?[ap]\.?m))([0-5]\d)(?::\d\d)?|(?= ?[ap]\.?m\b))"
    r"(?!\d)(?: ?([ap])\.?m\b)?",
    re.IGNORECASE,
)
_CODE = re.compile(
    r"(?<![\w.,])(?:(?=[A-Z-]{0,20}\d)(?=[\d-]{0,20}[A-Z])[A-Z\d][A-Z\d-]{3,40}"
    r"|\(?\d(?:[ ()-]{0,2}\d){5,30})(?!\w|[.,]\d)"
)
_LOOKALIKES = str.maketrans("oil", "011")
_TELLS_OF_PRINT = re.compile(
    r"\b(?:says?|reads?|printed|written|labell?ed|marked)\b", re.IGNORECASE
)
_AS_READ = re.compile(
    rf"{_TELLS_OF_PRINT.pattern}|\b(?:take|dose|dosage|every|set to|costs?|price|balance|serves"
    r"|servings|expire\w*|(?<!in )total(?! of))\b",
    re.IGNORECASE,
)
_NAMES_A_NUMBER = re.compile(
    r"\b(?:number|no\.|code|pin|platform|gate|room|route|bus|page|size|channel|seat|aisle|exit)"
    r"(?: is|:)? #?$|#$",
    re.IGNORECASE,
)
_ROUGHLY = re.compile(
    r"\b(?:about|around|roughly|approximately|maybe|perhaps|over|least) (?:\d+ \w+ )?$"
)
_ASKS_FOR_A_COUNT = re.compile(r"\bhow many\b|\bcount\b|\bnumber of\b", re.IGNORECASE)
_ASKS_FOR_A_READING = re.compile(
    r"\b(?:number|code|time|price|cost|total|much|temperature|set|says?|read|year|size)\b", re.I
)
# A display or a till leaves these out. A dose or an interval means nothing without its unit.
_UNITS_LEFT_OUT = (None, "money", "degree", "percent", "oclock")


def needs_evidence(sentence: str, question: str) -> bool:
    """Whether a sentence states a number, code, date, price or quotation as if it were read."""
    return unsupported(sentence, question, ())


def unsupported(sentence: str, question: str, evidence: Sequence[str]) -> bool:
    """Whether a sentence states such a thing that is in neither the evidence nor the question."""
    # "Is it $45?" is no evidence for "Yes, it is $45".
    agrees = _LEADING.match(question) and polarity(sentence)
    known = _Known(["" if agrees else " ".join(question.split()), *evidence])
    if not all(_quotations_hold(sentence, question, known)):
        return True
    rest = in_digits(re.sub(r"^\d{1,2}[.)] ", "", _without_pronouns(sentence)))
    for printed in dates_in(rest):
        if not known.has_date(printed):
            return True
        rest = _blanked(rest, printed.start, printed.end)
    for time in _TIME.finditer(rest):
        if not _minutes(time) & known.times:
            return True
        rest = _blanked(rest, *time.span())
    for code in _CODE.finditer(rest):
        if known.has_code(code[0]):
            rest = _blanked(rest, *code.span())
        elif not _is_a_quantity(code[0]):
            return True
    return not _figures_hold(rest, question, known)


class _Known:
    """The evidence, in each form in which a claim is looked up. Each is made on first use."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.text = "\n".join(texts)[:MAX_EVIDENCE_CHARS]

    @cached_property
    def lines(self) -> list[str]:
        """In digits, and with the slips that a reader makes inside a number put right."""
        text = re.sub(r"(?<=[\d.])[Oo](?![a-z]{2}|z)|(?<![A-Za-z])O(?=\.?\d)", "0", self.text)
        return in_digits(re.sub(r"(?<=\d) ?\. ?(?=\d\d\b)", ".", text)).splitlines()

    @cached_property
    def days(self) -> set[Day]:
        return {day for line in self.lines for each in dates_in(line) for day in each.readings}

    @cached_property
    def times(self) -> set[int]:
        return {each for line in self.lines for t in _TIME.finditer(line) for each in _minutes(t)}

    @cached_property
    def figures(self) -> list[Figure]:
        """Without the parts of dates and times, which would bear out most small numbers."""
        lines = []
        for line in self.lines:
            for each in dates_in(line):
                line = _blanked(line, each.start, each.end) if each.is_full else line
            lines.append(_TIME.sub(" ", line))
        return figures_in("\n".join(lines).replace("\n", " \n"))

    @cached_property
    def units(self) -> set[str | None]:
        """The units that are named anywhere, as in the heading of a table."""
        words = set(re.findall(r"[^\W\d]{2,}", self.text))
        return {each.unit for word in words for each in figures_in(f"1 {word}")}

    def has_date(self, printed: PrintedDate) -> bool:
        return any(
            all(part in (None, other) for part, other in zip(reading, day, strict=True))
            for reading in printed.readings
            for day in self.days
        )

    def has_code(self, code: str) -> bool:
        """Whether it is there from end to end, however it is spaced."""
        spaced = r"[\W_]{0,3}".join(map(re.escape, _squashed(code).translate(_LOOKALIKES)))
        text = folded("\n".join([self.text, *self.lines]))
        for match in re.finditer(spaced, text.translate(_LOOKALIKES)):
            around = text[max(0, match.start() - 1) : match.start()] + text[match.end() :][:1]
            if not any(map(str.isdigit, around)):
                return True
        return False

    def has_figure(self, figure: Figure) -> bool:
        same = [each for each in self.figures if each.value == figure.value]
        if figure.is_price and any(each.is_price for each in self.figures):
            # Among prices, a whole number is a quantity or part of an address.
            same = [each for each in same if each.is_price or each.start < len(self.lines[0])]
        units = {each.unit for each in same}
        if figure.unit is None:
            is_a_year = any(day.year == figure.value for day in self.days)
            return bool(units) or is_a_year
        may_be_bare = figure.unit in _UNITS_LEFT_OUT or figure.unit in self.units
        if figure.unit == "oclock" and figure.value * 60 % 720 in {t % 720 for t in self.times}:
            return True
        if figure.unit == "day" and figure.value in self._days_apart():
            return True
        return figure.unit in units or (None in units and may_be_bare)

    def _days_apart(self) -> set[int]:
        """The days between two dates, such as today's and an expiry date, if there are few."""
        ends = [end for day in self.days if day.day and (end := day.last())]
        pairs = itertools.combinations(ends if len(ends) <= 4 else [], 2)
        return {abs((first - second).days) for first, second in pairs}


def _quotations_hold(sentence: str, question: str, known: _Known) -> Iterator[bool]:
    """A quotation has to be there nearly letter for letter, and a report in most of its words."""
    if _ASKS_FOR_OTHER_WORDS.search(question) and known.text.strip() != question.strip():
        return
    if not re.search(r"\b(?:they|labels|signs|words|to) say", sentence, re.IGNORECASE):
        sentence = _COMMAND.sub("", sentence)  # advice on what the wearer can say
    quoted = [_squashed(match[1] or match[2]) for match in _QUOTED.finditer(sentence)]
    for each in filter(None, quoted):
        text = _squashed(known.text)
        yield len(text) >= 0.8 * len(each) and fuzz.partial_ratio(each, text) >= _CLOSE_QUOTATION
    reported = None if quoted else _REPORTED.search(sentence)
    if reported and not _DOUBTS.search(sentence[: reported.start()]):
        words = [word for word in key_words(folded(reported[1])) if word.isalpha()]
        text = _squashed(known.text)
        yield 2 * sum(word[:5] in text for word in words) >= len(words)


def _figures_hold(sentence: str, question: str, known: _Known) -> bool:
    """Whether each figure is seen, is in the evidence, or is worked out from those that are."""
    question = in_digits(_without_pronouns(question))
    stated, doubtful = figures_in(question), []
    for figure in figures_in(sentence):
        if _is_seen(figure, sentence, question) or known.has_figure(figure):
            stated.append(figure)
        else:
            doubtful.append(figure)
    # A rate is the model's own choice, as in "a 15% tip is 3.00", if what follows from it holds.
    rates = [each for each in doubtful if each.unit == "percent"]
    if "tip" in key_words(question) and len(rates) < len(doubtful):
        stated, doubtful = stated + rates, [each for each in doubtful if each not in rates]
    for figure in doubtful:
        if not worked_out(figure, stated, f"{question} {sentence}", known.lines[1:]):
            return False
        stated.append(figure)
    return True


def _is_seen(figure: Figure, sentence: str, question: str) -> bool:
    """Whether a figure is a count, a direction or an estimate, which takes no reading."""
    before, after = sentence[: figure.start], sentence[figure.end :]
    clause = re.split(r"[,;] ", before)[-1]
    if figure.unit == "oclock":
        return not re.search(r"\b(?:time|when)\b", question, re.IGNORECASE)
    if figure.unit == "distance" and not _TELLS_OF_PRINT.search(before):
        return True
    if _NAMES_A_NUMBER.search(before) or _AS_READ.search(clause):
        return figure.unit is None and _counts_part_of_a_text(figure, after)
    is_rough = bool(_ROUGHLY.search(before.lower()))
    if figure.unit == "year" and is_rough:
        return True
    if figure.unit not in (None, "tablet") or "." in str(figure.value):
        return False
    if re.match(r"(?:st|nd|rd|th|D)\b", after):
        return figure.value <= MOST_COUNTED
    if _ASKS_FOR_A_COUNT.search(question):
        return not _AS_READ.search(question) and (figure.value <= MOST_COUNTED or is_rough)
    if re.match(r"[ -][^\W\d]", after):
        return figure.value <= MOST_COUNTED or is_rough
    return figure.value <= MOST_COUNTED and not _ASKS_FOR_A_READING.search(question)


def _counts_part_of_a_text(figure: Figure, after: str) -> bool:
    counted = re.match(r" (?:lines?|words?|items?|columns?|colou?rs?|people|ways?)\b", after)
    return bool(counted) and figure.value <= MOST_COUNTED


def _is_a_quantity(code: str) -> bool:
    """Such as 500MG, RM20 or 250000, which are checked by their value."""
    figures = figures_in(code)
    is_range = (
        len(figures) == 2 and all(each.value < 1000 for each in figures) and code[0].isdigit()
    )
    return is_range or (len(figures) == 1 and (figures[0].unit is not None or code.isdigit()))


def _without_pronouns(text: str) -> str:
    """Without the "one" of "the red one" and "one of them"."""
    return re.sub(
        r"(?i)\b(?:(the|this|that|which|no|each|every|another|any) (\w+ )?one\b|one (?=of|on|is|that))",
        r"\1 \2",
        text,
    )


def _minutes(time: re.Match[str]) -> set[int]:
    """The minutes since midnight that a time may mean."""
    hour, minute, half = int(time[1]), int(time[2] or 0), (time[3] or "").lower()
    hours = [hour % 12 + 12 * (half == "p")] if half else [hour, hour + 12 * (hour < 12)]
    return {each * 60 + minute for each in hours}


def _squashed(text: str) -> str:
    return re.sub(r"[\W_]", "", folded(text))


def _blanked(text: str, start: int, end: int) -> str:
    return text[:start] + "~" * (end - start) + text[end:]
