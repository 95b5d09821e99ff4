"""The total of a receipt or bill, checked against its own arithmetic, and its tax and change."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from cloud_bridge.answering.fields.amounts import Amount
from cloud_bridge.answering.fields.entries import Entry, entries_in
from cloud_bridge.answering.fields.quoting import quote
from saccade.ocr.text import TextLine

DOES_NOT_ADD_UP = "The other figures don't add up to that, so I may have misread it."
_MOST_ROUNDING = Decimal("0.05")
_MOST_QUOTED = 3
_TOTALS = ("total", "due")
_ADJUSTMENTS = ("rounding", "discount", "charge", "tax")
# Fewer lines than this below a total leave room for an adjustment and a second total.
_LINES_THAT_END_THE_SUMS = 3


@dataclass(frozen=True)
class _Figure:
    """An entry whose amount was read."""

    row: int
    kind: str
    label: str
    amount: Amount

    @property
    def value(self) -> Decimal:
        return self.amount.value


def total(lines: Sequence[TextLine], incomplete: bool) -> list[str]:
    """The total as it is printed, or nothing if the final one may not be among the lines."""
    entries = entries_in(lines)
    figures = _figures(entries)
    if paid := _total_that_was_paid(figures):
        return [f"The total is {paid.amount.printed}."]
    last = _last_total(figures)
    if last is None:
        # A card slip or a till may say only "Amount" or "Balance", so the label is said too.
        ends_so = figures and figures[-1].kind == "balance" and not incomplete
        return quote([lines[figures[-1].row]]) if ends_so and entries[-1].amount else []
    if not _is_final(last, entries, len(lines), incomplete):
        return []
    said = f"The {'amount due' if 'due' in last.label else 'total'} is {last.amount.printed}."
    return [said, DOES_NOT_ADD_UP] if _is_contradicted(last, figures) else [said]


def figures_of(kind: str, lines: Sequence[TextLine]) -> list[str]:
    """The lines that give the tax, the change or another kind of entry, with their own labels."""
    first: dict[Decimal, _Figure] = {}
    for each in _figures(entries_in(lines)):
        if each.kind == kind:
            first.setdefault(each.value, each)
    said = []
    for row in [*dict.fromkeys(each.row for each in first.values())][:_MOST_QUOTED]:
        is_beneath = not any(map(str.isdigit, lines[row].text)) or lines[row].text.endswith("%")
        said += quote(lines[row : row + (2 if is_beneath else 1)])
    return said


def _figures(entries: Sequence[Entry]) -> list[_Figure]:
    return [
        _Figure(each.row, each.kind, each.label, each.amount) for each in entries if each.amount
    ]


def _payments(figures: Sequence[_Figure]) -> list[_Figure]:
    """Payments follow a sum. Before one, "gift card" and "chocolate bar" are items."""
    sums = [each.row for each in figures if each.kind in (*_TOTALS, "subtotal", "balance", "part")]
    change = [each.row - 2 for each in figures if each.kind == "change"]
    first = min([*sums, *change], default=None)
    return [e for e in figures if e.kind == "paid" and first is not None and e.row >= first]


def _spent(figures: Sequence[_Figure]) -> Decimal | None:
    """What was handed over less the change, if the receipt shows both."""
    change = next((each for each in figures if each.kind == "change"), None)
    before = [each for each in _payments(figures) if change and each.row <= change.row]
    return abs(before[-1].value) - abs(change.value) if change and before else None


def _total_that_was_paid(figures: Sequence[_Figure]) -> _Figure | None:
    """The printed sum that the payment bears out, however badly its label was read."""
    payments, spent = _payments(figures), _spent(figures)
    if not payments:
        return None
    last = _last_total(figures)
    if spent is None and last and last.row > payments[0].row:
        return None  # a bill, on which the last payment comes before what is owed now
    if spent is None and len(payments) > 1 and payments[0].value != payments[1].value:
        return None
    paid = abs(payments[0].value) if spent is None else spent
    above = [each for each in figures if each.row < payments[-1].row and each.kind != "paid"]
    matching = [each for each in above if each.value == paid and paid > 0]
    for each in reversed(matching):
        if each.kind in (*_TOTALS, "balance") and not (last and _outranks(last, each)):
            return each
    # Otherwise it has to be the last figure before the payment.
    if matching and matching[-1] is above[-1] and matching[-1].kind != "change":
        is_near = last is None or abs(last.value - paid) <= _MOST_ROUNDING
        is_a_sum = matching[-1].kind in ("part", "rounding")
        if (is_near and (spent is not None or is_a_sum)) or matching[-1].kind == "part":
            return matching[-1]
    return None


def _outranks(last: _Figure, other: _Figure) -> bool:
    """Whether a later total adds something, such as a tip, to one that matches the payment."""
    return last.row > other.row and last.kind == "due" and last.value > other.value + _MOST_ROUNDING


def _last_total(figures: Sequence[_Figure]) -> _Figure | None:
    """The last amount due, or else the last total before the payment."""
    totals = [each for each in figures if each.kind in _TOTALS]
    if any(each.value for each in totals):  # "Balance due 0.00" only says that it has been paid
        totals = [each for each in totals if each.value]
    payments = [each for each in _payments(figures) if totals and each.row > totals[0].row]
    unpaid = [each for each in totals if not payments or each.row < payments[0].row]
    due = [each for each in totals if each.kind == "due"]
    last = (due or unpaid or [None])[-1]
    for each in figures if last else ():
        is_rounded = last and each.row > last.row and abs(each.value - last.value) <= _MOST_ROUNDING
        if is_rounded and each.kind in ("rounding", "total"):
            last = each
    return last


def _is_final(last: _Figure, entries: Sequence[Entry], rows: int, incomplete: bool) -> bool:
    """Whether the sums end with this total, so that no other can be unread or out of view."""
    below = [each for each in entries if each.row > last.row]
    paid = next((each.row for each in below if each.kind in ("paid", "change")), None)
    sums = [each for each in below if paid is None or each.row < paid]
    if any(each.kind == "rounding" and each.value for each in _figures(sums)):
        return False
    if last.kind == "due":
        return not incomplete or bool(below) or last.row < rows - 1 or "grand" in last.label
    if any(each.kind in _TOTALS and each.amount is None for each in sums):
        return False
    added = [each for each in _figures(sums) if each.kind in _ADJUSTMENTS and each.value]
    if any(each.kind != "tax" for each in added):
        return False
    # A tax below the total is part of it, unless their sum is printed too or may be out of view.
    if added and any(each.value == last.value + added[0].value for each in _figures(below)):
        return False
    if paid is not None:
        return True
    if any(each.kind == "item" and each.value > last.value for each in _figures(sums)):
        return False
    lines_below = rows - 1 - max([last.row, *(each.row for each in _figures(sums))])
    if incomplete:
        return lines_below >= _LINES_THAT_END_THE_SUMS
    return lines_below > 0 or all("inc" in f"{last.label} {each.label}" for each in added)


def _is_contradicted(last: _Figure, figures: Sequence[_Figure]) -> bool:
    """Whether the payment or the subtotal gives another total, and nothing else gives this one."""
    others = [each for each in figures if each is not last]
    if any(each.value == last.value for each in others):
        return False
    expected = [] if (spent := _spent(figures)) is None else [spent]
    if subtotals := [each for each in others if each.kind == "subtotal" and each.row < last.row]:
        steps = [each for each in others if subtotals[-1].row < each.row < last.row]
        signed = [-abs(e.value) if e.kind == "discount" else e.value for e in steps]
        if steps and all(each.kind in _ADJUSTMENTS for each in steps):
            expected.append(subtotals[-1].value + sum(signed))
    return bool(expected) and all(abs(each - last.value) > _MOST_ROUNDING for each in expected)
