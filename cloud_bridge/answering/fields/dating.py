"""The date of a document, the date by which to pay, and whether a product has expired."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from cloud_bridge.answering.fields.dates import PrintedDate, dates_in
from cloud_bridge.answering.fields.quoting import in_quotes, quote, sure_text
from saccade.ocr.text import TextLine

_LABELS = re.compile(
    r"(?<![a-z])(?:(?P<expiry>exp(?:iry|ires?|iration|\.)?(?: date| on)?|bbe?|mhd|dlc"
    r"|best ?(?:before(?: end)?|by|if used by)|(?:use|sell|consume) ?(?:by|before)"
    r"|(?:valid|good) (?:until|thru|through|till|to)|discard after|do not use after"
    r"|haltbar bis|consommer avant(?: le)?|caducidad)"
    r"|(?P<due>due(?: date| by| on)?|pay(?:able|ment)?(?: \S{1,12})? (?:by|before))"
    r"|(?P<other>mf[gd]\.?(?: date)?|(?:manufactur|pack|produc)\w{0,6}(?: date| on)?|lot|batch"
    r"|date of birth|dob|born|period|since)"
    r"|(?P<issued>dated?|issued|datum|fecha|tarikh))(?![a-z])",
    re.IGNORECASE,
)


def document_date(lines: Sequence[TextLine], today: date) -> list[str]:
    """The date that is labelled as such, or else the first with no label, or else any."""
    found = [*_labelled_dates(lines)]
    for wanted in ("issued", ""):
        for kind, _, printed in found:
            if kind == wanted and (kind or printed.is_full):
                return [f"The date on it is {printed.printed}."]
    return expiry(lines, today) or due_date(lines, today)


def expiry(lines: Sequence[TextLine], today: date) -> list[str]:
    found = [*_labelled_dates(lines)]
    if said := _deadline("expiry", found, today):
        return said
    for line in lines:
        for label in _LABELS.finditer(text := sure_text(line)):
            if label["expiry"] and re.match(r"\W{0,3}\d\d", text[label.end() :]):
                return [*quote([line]), "I can't tell if that has passed."]
    # A stamped date often stands far from its label, as in "Best before: see lid".
    if len(found) == 1 and not found[0][0] and any(each.year for each in found[0][2].readings):
        printed = found[0][2].printed
        return [f"The only date I can read is {printed}.", "I can't tell if it is the expiry date."]
    return []


def due_date(lines: Sequence[TextLine], today: date) -> list[str]:
    return _deadline("due", [*_labelled_dates(lines)], today)


def _deadline(wanted: str, found: Sequence[tuple[str, str, PrintedDate]], today: date) -> list[str]:
    for kind, label, printed in found:
        if kind == wanted:
            return [f"It says {in_quotes(f'{label} {printed.printed}')}", _verdict(printed, today)]
    return []


def _verdict(printed: PrintedDate, today: date) -> str:
    """Whether a date has passed, if every way of reading it agrees."""
    ends = [end for each in printed.readings if (end := each.last())]
    if not ends:
        return "It gives no year, so I can't tell if that has passed."
    meanings = " or ".join(each.in_words() for each in printed.readings)
    if len(ends) < len(printed.readings) or min(ends) < today <= max(ends):
        return f"That could be {meanings}, so I can't tell if it has passed."
    state = "has passed" if max(ends) < today else "has not passed"
    if len(ends) > 1:
        return f"That could be {meanings}, and either way it {state}."
    return "That is today." if ends == [today] else f"That is {meanings}, which {state}."


def _labelled_dates(lines: Sequence[TextLine]) -> Iterator[tuple[str, str, PrintedDate]]:
    """Each date, after the kind and words of the nearest label before it or on the line above."""
    above: list[re.Match[str]] = []
    for line in lines:
        text, start = sure_text(line), 0
        dates = dates_in(text)
        # What is left of a date at the edge, such as "12 JAN", would pass for a whole one.
        dates = [each for each in dates if each.is_full or not line.cut]
        for place, printed in enumerate(dates):
            labels = [*_LABELS.finditer(text, start, printed.start)]
            if not labels and len(above) == len(dates):
                labels = [above[place]]
            elif not labels and len(dates) == 1 and "\t" in text:
                labels = [each for each in above if each.lastgroup != "other"][:1]
            label, start = labels[-1] if labels else None, printed.end
            yield (label.lastgroup or "", label[0], printed) if label else ("", "", printed)
        above = [] if dates else [*_LABELS.finditer(text)]
