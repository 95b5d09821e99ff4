"""The sentences that a wearer hears of text that has been read."""

import re
from collections.abc import Iterable, Iterator

from saccade.ocr.text import UNCLEAR, Side, TextLine, TextRegion
from saccade.wording import joined

NO_TEXT = "I can't find any text that I can read."
UNREADABLE = "Here is a part that I can't read."
MAX_SENTENCE = 240

_CUT = "(cut off)"
_SIDES: dict[Side, str] = {
    "left": "on the left",
    "right": "on the right",
    "top": "at the top",
    "bottom": "at the bottom",
}
_STOP = re.compile(r"[.!?][\"'\u201d\u2019)]? (?=[\"'\u201c\u2018(]?(\w))")
_ABBREVIATION = re.compile(r"\W*(?:\w|\d\d|(?:\w\.)+\w|mrs?|ms|dr|prof|st|no|vs|fig|tel)", re.I)
_LIST_ITEM = re.compile(r"[-*\u2022\u00b7\u2013\u25cf\u25aa]|\(?(?:\d\d?|[a-z])[.)] ")
_LABELLED = re.compile(r"[A-Z][\w .]{0,20}:")
_BROKEN_WORD = re.compile(r"[^\W\d]-")


def reading(region: TextRegion | None, lines: Iterable[TextLine]) -> Iterator[str]:
    """All that there is to say of a photo: where its text is cut off, and then the text."""
    spoken = sentences(lines)
    if region is None or (first := next(spoken, None)) is None:
        yield NO_TEXT
        return
    yield from filter(None, [cut_off(region), first])
    yield from spoken


def cut_off(region: TextRegion) -> str | None:
    """Say which sides the text runs off, if any."""
    if not (sides := [words for side, words in _SIDES.items() if side in region.cut]):
        return None
    return f"The text is cut off {joined(sides)}."


def sentences(lines: Iterable[TextLine]) -> Iterator[str]:
    """Yield each sentence, row or heading as soon as the lines so far show that it has ended."""
    unfinished, previous = "", None
    for line in lines:
        if unfinished and previous and not _runs_on(previous, line):
            yield unfinished
            unfinished = ""
        text = line.text.strip()
        if not text:
            if previous is None or previous.text.strip():
                yield UNREADABLE
        elif "\t" in text and not _LIST_ITEM.fullmatch(text.split("\t")[0]):
            yield _spoken(line)
        else:
            *finished, unfinished = _split(_joined(unfinished, _spoken(line)))
            yield from finished
            if not line.wrapped:
                yield unfinished
                unfinished = ""
        previous = line
    if unfinished:
        yield unfinished


def _spoken(line: TextLine) -> str:
    """The line with a pause after each cell. A cut is marked, as half a word can be another."""
    text = line.text.strip()
    if "start" in line.cut:
        text = f"{_CUT} {text.removeprefix(UNCLEAR)}"
    if "end" in line.cut:
        text = f"{text.removesuffix(UNCLEAR)} {_CUT}"
    cells = [" ".join(cell.split()) for cell in text.split("\t") if cell.strip()]
    paused = [cell + "," * cell[-1].isalnum() for cell in cells[:-1]]
    return " ".join([*paused, cells[-1]]).replace(UNCLEAR, "(unclear)")


def _runs_on(previous: TextLine, line: TextLine) -> bool:
    """Whether a line goes on with the sentence of the full line before it."""
    text = line.text.strip()
    if not text or "\t" in text or _LIST_ITEM.match(text) or _LABELLED.match(text):
        return False
    if "end" in previous.cut or "start" in line.cut:
        return False  # joining them would hide that words are missing
    if text[0].islower():
        return True
    return not line.starts_paragraph and _is_prose(previous.text)


def _is_prose(text: str) -> bool:
    words = text.split()
    return 2 * sum(word[0].islower() for word in words) >= len(words)


def _joined(start: str, rest: str) -> str:
    if _BROKEN_WORD.fullmatch(start[-2:]) and rest[0].islower():
        return start[:-1] + rest
    if start[-1:] == "-" and start[-2:-1].isalnum():
        return start + rest
    return f"{start} {rest}".lstrip()


def _split(text: str) -> list[str]:
    """Split after each sentence. The last part, which may be unfinished, is never empty."""
    parts, start = [], 0
    for stop in _STOP.finditer(text):
        word = text[max(stop.start() - 12, start) : stop.start()].rpartition(" ")[2]
        if not stop[1].islower() and not _ABBREVIATION.fullmatch(word):
            parts.append(text[start : stop.end() - 1])
            start = stop.end()
    while len(text) - start > MAX_SENTENCE:
        limit = start + MAX_SENTENCE
        space = text.rfind(", ", start, limit) + 1 or text.find(" ", limit)
        if space < 0:
            break
        parts.append(text[start:space])
        start = space + 1
    return [*parts, text[start:]]
