"""Sums of one step, such as "15% of 80", which code does for a model that cannot."""

import operator
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal

from cloud_bridge.answering.fields.amounts import CURRENCY
from cloud_bridge.answering.fields.figures import in_digits

_MAX_CHARS = 200
_A, _B = (rf"(?P<{name}>\d{{1,10}}(?:\.\d{{1,4}})?)" for name in "ab")
_MONEY = re.compile(rf"{CURRENCY}|(?<=\d) (?:dollars?|euros?|pounds?)|(?<=\d),(?=\d{{3}}\b)")
_THE_TOTAL = re.compile(r"\b(?:(?:the|this) (?:total|bill|check|receipt)|this|it)\b")
# With any of these left over, the question has more to it than the one step.
_MORE = re.compile(r"\d|\b(?:half|quarters?|thirds?|squared|cubed|root|negative|minus|billion)\b")
_OPERATIONS: list[tuple[re.Pattern[str], str, Callable[[Decimal, Decimal], Decimal]]] = [
    (re.compile(rf"(?<![\w.:/-]){pattern}"), name, operation)
    for pattern, name, operation in (
        (rf"{_A} ?(?:plus|\+) ?{_B}", "plus", operator.add),
        (rf"add (?:up )?{_A} (?:and|to) {_B}", "plus", operator.add),
        (rf"{_A} (?:minus|take away|-) {_B}", "minus", operator.sub),
        (rf"{_A} (?:times|multiplied by|[x*\u00d7]) {_B}", "times", operator.mul),
        (rf"{_A} (?:divided by|split between|[/\u00f7]) {_B}", "divided by", operator.truediv),
        (rf"(?:split|divide) {_A} (?:between|among|by|into) {_B}", "divided by", operator.truediv),
        (rf"split {_A} {_B} ways", "divided by", operator.truediv),
        (rf"{_A} ?(?:%|per ?cent) (?:of|tip on) {_B}", "percent of", lambda a, b: a * b / 100),
    )
]


def work_out(question: str, total: Decimal | None = None) -> list[str]:
    """The sum with its result, so that a misheard number shows. `total` is "this" or "the bill"."""
    if len(question) > _MAX_CHARS:
        return []
    text = _MONEY.sub("", in_digits(question)).lower()
    for pattern, name, operation in _OPERATIONS:
        wordings = [text] if total is None else _with_total(text, total)
        for wording in wordings:
            if (match := pattern.search(wording)) and not _MORE.search(pattern.sub("", wording, 1)):
                a, b = Decimal(match["a"]), Decimal(match["b"])
                if b or name != "divided by":
                    return [f"{a} {name} {b} is {_rounded(operation(a, b))}."]
    return []


def needs_the_total(question: str) -> bool:
    return bool(work_out(question, Decimal(1)))


def _with_total(text: str, total: Decimal) -> list[str]:
    return [f"{text[: it.start()]}{total}{text[it.end() :]}" for it in _THE_TOTAL.finditer(text)]


def _rounded(result: Decimal) -> str:
    near = result.quantize(Decimal("0.01" if abs(result) >= 1 else "0.0001"), ROUND_HALF_UP)
    written = f"{near:.0f}" if near == int(near) else f"{near:f}".removesuffix("00")
    return ("" if near == result else "about ") + written.replace("-", "minus ")
