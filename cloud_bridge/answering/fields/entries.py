"""The entries of a receipt or bill: each amount, with the kind of thing that its label says it is."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from cloud_bridge.answering.fields.amounts import CURRENCY, Amount, amounts_in
from cloud_bridge.answering.fields.vocabulary import KINDS, WITH_TOTAL, folded
from saccade.ocr.text import UNCLEAR, TextLine

_KNOWN = {word for phrases in KINDS.values() for each in phrases for word in each.split()}
_KNOWN |= set(WITH_TOTAL)
_OFTEN_MISREAD = ("total", "subtotal", "amount", "rounding", "rounded", "excluding", "inclusive")
_RUN_TOGETHER = re.compile(r"(?<!sub)(?=total)|(?<=total)(?=[a-z]{3})")
_INCLUDING = {"incl", "inc", "including", "inclusive", "with", "after"}
_PART_OF_TOTAL = re.compile(r"\b(?:includes|included|in total|of which|davon|dont)\b")
_BESIDE_TOTAL = {*WITH_TOTAL, *KINDS["total"], *KINDS["tax"]}
# Tables of taxes and of suggested tips have totals of their own.
_TABLE = re.compile(
    r"\b(?:(?:gst|tax|vat)\s?(?:summary|analysis|breakdown)|tax code|suggested)", re.I
)
_SPACED_OUT = re.compile(r"(?<=\b[a-z]) (?=[a-z]\b)")


@dataclass(frozen=True)
class Entry:
    """A label on the line numbered `row`, and its amount if that could be read.

    Its `kind` is one of en.yaml's, or "part" for the total of only a part, or "item".
    """

    row: int
    kind: str
    label: str
    amount: Amount | None


def entries_in(lines: Sequence[TextLine]) -> list[Entry]:
    """The entries in order. A line that is cut has no amount, and a blank to fill in is none."""
    found = [amounts_in(line.text) for line in lines]
    has_cents = any("." in f"{each.value}" for amounts in found for each in amounts)
    found = [
        [each for each in amounts if not each.bare or (not has_cents and _ends(line, each))]
        for line, amounts in zip(lines, found, strict=True)
    ]
    entries: list[Entry] = []
    in_table = False
    for row, line in enumerate(lines):
        in_table = in_table or bool(_TABLE.search(line.text))
        pairs = [*_labelled(line.text, found[row])]
        if not pairs and "__" not in line.text:
            pairs = _from_next_line(line, lines[row + 1 : row + 2], found[row + 1 : row + 2])
        for label, amounts in pairs:
            words = _words(label)
            kind = _kind(words)
            is_table_row = len({each.value for each in amounts}) > 1
            if (in_table and kind in ("total", "charge", "item")) or (
                is_table_row and kind in ("total", "due")
            ):
                kind = "aside"
            elif "gross" in words and entries and entries[-1].kind == "tax" and not in_table:
                kind = "total"  # gross of tax. Above a discount, it is gross of that.
            amount = amounts[-1] if amounts and not line.cut else None
            if amount or kind != "item":
                entries.append(Entry(row, kind, " ".join(words), amount))
    return entries


def _ends(line: TextLine, amount: Amount) -> bool:
    return not any(map(str.isalnum, line.text[amount.end :]))


def _labelled(text: str, amounts: Sequence[Amount]) -> Iterator[tuple[str, list[Amount]]]:
    """Each label in a line, with the amounts that follow it."""
    label, start, group = "", 0, list[Amount]()
    for amount in amounts:
        between, start = text[start : amount.start], amount.end
        if _words(between):
            if group:
                yield label, group
            label, group = between, []
        group.append(amount)
    if group:
        yield label, group


def _from_next_line(
    line: TextLine, below: Sequence[TextLine], amounts: Sequence[list[Amount]]
) -> list[tuple[str, list[Amount]]]:
    """The labels of a line with no amount, each with any that stands alone beneath it."""
    if below and not below[0].cut and amounts[0]:
        labels, cells = line.text.split("\t"), below[0].text.split("\t")
        if len(labels) == 1 and not _words(below[0].text):
            return [(line.text, amounts[0])]
        # Bills set out "Amount due" as a column's heading. Over items, "Total" is only a column.
        if len(labels) == len(cells):
            due = [
                (label, [each for each in amounts_in(cell) if not each.bare])
                for label, cell in zip(labels, cells, strict=True)
                if _kind(_words(label)) == "due" and not _words(cell)
            ]
            if due := [(label, found) for label, found in due if found]:
                return due
    return [(line.text, [])]


def _words(label: str) -> list[str]:
    label = folded(re.sub(CURRENCY, " ", label.replace(UNCLEAR, " ")))
    label = _SPACED_OUT.sub("", re.sub(r"\(\d+ items?\)", " ", label))
    label = re.sub(r"(?<=[a-z])0(?=[a-z])", "o", _RUN_TOGETHER.sub(" ", label))
    words = re.findall(r"[^\W\d_]+", label)
    return [_mended(word) for word in words if len(word) > 1 or word in _KNOWN]


def _mended(word: str) -> str:
    """A label that is one letter out, such as "totai", as it was printed."""
    if word in _KNOWN or len(word) < 4:
        return word
    near = process.extractOne(word, _OFTEN_MISREAD, scorer=Levenshtein.distance, score_cutoff=1)
    return near[0] if near else word


def _kind(words: Sequence[str]) -> str:
    label = f" {' '.join(words)} "
    kinds = [kind for kind, phrases in KINDS.items() if any(f" {p} " in label for p in phrases)]
    if not kinds:
        return "item"
    if kinds[0] in ("due", "total") and "tax" in kinds:
        is_with_tax = _INCLUDING.intersection(words) and not _PART_OF_TOTAL.search(label)
        if not is_with_tax:
            return "tax"
    if kinds[0] == "due" and words[0] in ("cash", "tendered"):
        return "paid"
    if kinds[0] == "total":
        if "rounding" in kinds:
            return "rounding"
        if not _BESIDE_TOTAL.issuperset(word for word in words if len(word) > 1):
            return next((kind for kind in kinds if kind in ("paid", "discount", "charge")), "part")
    return kinds[0]
