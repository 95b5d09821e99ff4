"""What the specialists found in a picture, worded as data for a capable model's prompt."""

import json
import re
from contextlib import suppress
from dataclasses import replace

from cloud_bridge.answering.topics.inquiry import Inquiry
from cloud_bridge.core.query import Query
from cloud_bridge.core.reading import Reading
from cloud_bridge.perception.inspection import Inspection
from cloud_bridge.perception.specialists import Unavailable
from saccade.ocr.text import TextLine

MAX_TEXT_CHARS = 6000
_POINTS = re.compile(r"\b(?:this|these|here)\b", re.I)


def as_data(label: str, value: object) -> str:
    """JSON keeps a text on one line and between quotation marks, whatever is in it."""
    return f"{label}: {json.dumps(value, ensure_ascii=False)}"


async def findings_in(inspection: Inspection) -> list[str]:
    found = []
    where = f"the picture from {inspection.photo.evidence.moment}"
    if lines := await inspection.lines():
        found.append(as_data(f"The lines of text in {where}", _texts(lines)))
        found += await inspection.cut_off()
    else:
        found.append(f"No text could be read in {where}.")
    if codes := await inspection.plain_codes():
        found.append(as_data("Its barcodes and QR codes", [code.text for code in codes]))
    return found


def findings_of_reading(inquiry: Inquiry, reading: Reading) -> list[str]:
    when = inquiry.when(inquiry.now - reading.seen_at)
    whole = "incomplete text" if reading.incomplete else "text"
    return [as_data(f"The lines of the {whole} that was seen {when}", _texts(reading.lines))]


def with_findings(inquiry: Inquiry, findings: list[str]) -> Query:
    return replace(inquiry.query, findings=findings)


async def with_findings_if_pointed_at(inquiry: Inquiry) -> Query:
    """The query, with the text of its photo if it has a word such as "this"."""
    photo, enabled = inquiry.photo, inquiry.specialists.settings.enabled
    if photo and enabled and _POINTS.search(inquiry.query.question):
        with suppress(Unavailable):
            return with_findings(inquiry, await findings_in(await inquiry.inspect(photo.evidence)))
    return inquiry.query


def _texts(lines: list[TextLine]) -> list[str]:
    texts, room = list[str](), MAX_TEXT_CHARS
    for line in lines:
        if (room := room - len(line.text)) < 0:
            return [*texts, "[the rest is left out]"]
        texts.append(f"{line.text} [cut off]" if line.cut else line.text or "[unreadable]")
    return texts
