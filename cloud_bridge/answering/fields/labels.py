"""The line that bears the label that a question asks about, such as "serial number" or "sugars"."""

import re
from collections.abc import Sequence

from cloud_bridge.answering.fields.amounts import amounts_in
from cloud_bridge.answering.fields.quoting import quote, sure_text
from cloud_bridge.answering.fields.vocabulary import ALSO_PRINTED, any_word, folded
from cloud_bridge.core.words import key_words
from saccade.ocr.text import TextLine

_SUBJECT = re.compile(
    r"\b(?:how (?:much|many)|(?:what|who|when|which|where)(?:'?s)?|price of|cost of|read|see|tell me|give me)\b(?!.*\b(?:what|how)\b)(.*)",
)
_CARRIER = re.compile(r"\b(?:on|in|of|for|from) (?:this|these|that|the|my|here|it)\b.*")
_ASKING = key_words(
    "please thanks thank tell give read me about written printed listed say number code cost price"
    " pay paid charged much many get got contain per each one there gram milligram now label"
    " receipt letter packet bill page"
)
_PER = re.compile(r"\bper (?:100|serving|portion|pack)|serving size", re.IGNORECASE)
_CODE = re.compile(r"\d[\w/-]{2}|[\w/-]{2}\d|[:#]\s*\w*\d")
_MOST_LINES = 3


def subject_of(question: str) -> list[str]:
    """The words for what is asked about: "serial" in "What's the serial number on this?"."""
    if not (match := _SUBJECT.search(folded(question).replace("\u2019", "'"))):
        return []
    clause = re.split(r"[?!]|\. ", match[1])[0]
    for phrase in (_CARRIER.sub("", clause), clause):
        if words := [word for word in key_words(phrase) if word not in _ASKING]:
            return words
    return []


def labelled(subject: Sequence[str], lines: Sequence[TextLine]) -> list[str]:
    """The lines that have every word of the subject, and a value beside or beneath them."""
    said = []
    for row in _rows_with(subject, lines):
        rest = _without(subject, sure_text(lines[row]))
        if not re.search(r"[^\W_]", rest):
            if lines[row + 1 : row + 2] and not lines[row].cut:
                said.append(quote(lines[row : row + 2]))
        elif re.search(r"[\d:\t]", rest):
            runs_on = re.search(r"(?:\b(?:at|on|by|is|of|to|the|and|for)|,)$", lines[row].text)
            said.append(quote(lines[row : row + (2 if runs_on else 1)]))
    return _joined(said)


def code(name: str, lines: Sequence[TextLine]) -> list[str]:
    """A serial, model, account or other number, from beside its label or beneath it."""
    label = any_word(ALSO_PRINTED.get(name, [name]))
    for row, line in enumerate(lines):
        if not (match := label.search(line.text)):
            continue
        rest = line.text[match.end() :]
        if in_column := _from_column(match, line, lines[row + 1 : row + 2]):
            return in_column
        if re.match(r"\W*date", rest, re.IGNORECASE):
            continue
        if _CODE.search(rest[:30]):
            return quote([line])
        is_only_a_label = re.fullmatch(r"(?i)\W*(?:no|number|id|code)\W*|\s*[:#]\s*", rest)
        if is_only_a_label and any(_CODE.search(each.text) for each in lines[row + 1 : row + 2]):
            return quote(lines[row : row + 2])
    return []


def price(subject: Sequence[str], lines: Sequence[TextLine]) -> list[str]:
    """An item's line. Where its price is on another, the layout has to show which one."""
    priced = [any(not each.bare for each in amounts_in(line.text)) for line in lines]
    if not subject:
        rows = [row for row, has_price in enumerate(priced) if has_price]
        return _joined([quote([lines[row]]) for row in rows]) if len(rows) <= _MOST_LINES else []
    said = []
    for row in _rows_with(subject, lines):
        if priced[row]:
            said.append(quote([lines[row]]))
        elif (other := _row_of_price(row, lines, priced)) is not None:
            said.append(quote([lines[row], lines[other]]))
    return _joined(said)


def nutrient(subject: Sequence[str], lines: Sequence[TextLine]) -> list[str]:
    """A nutrient's lines, after the heading that says what amount of food they are for."""
    rows = [row for row in _rows_with(subject, lines) if re.search(r"\d", sure_text(lines[row]))]
    if not rows:
        return []
    basis = [row for row in range(rows[0]) if _PER.search(lines[row].text)]
    return _joined([quote([lines[row]]) for row in [*basis[:1], *rows]])


def _from_column(label: re.Match[str], line: TextLine, below: Sequence[TextLine]) -> list[str]:
    """A heading and the code beneath it, where a row of headings stands over a row of values."""
    if not below or line.cut or below[0].cut or re.search(r"\d", line.text):
        return []
    headings, values = line.text.split("\t"), below[0].text.split("\t")
    column = line.text.count("\t", 0, label.start())
    is_a_code = re.search(r"(?i)number|\bno\b|#|\bid\b|ref", headings[column])
    if len(headings) != len(values) or not (is_a_code and _CODE.search(values[column])):
        return []
    return quote([TextLine(headings[column]), TextLine(values[column])])


def _row_of_price(row: int, lines: Sequence[TextLine], priced: Sequence[bool]) -> int | None:
    """Tills print figures under each name or over it. The first and last of them show which."""
    figures = {
        place
        for place, line in enumerate(lines)
        if priced[place] and not re.search(r"[^\W\d_]{4}", line.text)
    }
    if row + 1 not in figures and row - 1 not in figures:
        return None
    if row + 1 not in figures or row - 1 not in figures:
        return row + 1 if row + 1 in figures else row - 1
    last = row + 1
    while last + 2 in figures:
        last += 2
    ends_with_a_name = last + 1 < len(lines) and not re.search(r"\d$", lines[last + 1].text)
    return None if ends_with_a_name else row + 1


def _rows_with(subject: Sequence[str], lines: Sequence[TextLine]) -> list[int]:
    words = [any_word(ALSO_PRINTED.get(word, [word])) for word in subject]
    texts = [folded(sure_text(line)) for line in lines]
    return [row for row, text in enumerate(texts) if words and all(w.search(text) for w in words)]


def _without(subject: Sequence[str], text: str) -> str:
    return any_word([*subject, "no", "number"]).sub("", folded(text))


def _joined(quotations: Sequence[list[str]]) -> list[str]:
    said = [sentence for each in quotations[:_MOST_LINES] for sentence in each]
    return [*dict.fromkeys(said)]
