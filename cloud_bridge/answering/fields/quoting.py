"""The quoting of read lines, with a mark and a warning wherever a part is missing."""

import re
from collections.abc import Sequence

from saccade.ocr.text import UNCLEAR, TextLine

PART_MISSING = "Part of that is cut off or unclear, so it is incomplete."
MORE_OUT_OF_VIEW = "Some of the text is out of view, so there may be more."
GAP = "\u2026"


def sure_text(line: TextLine) -> str:
    """A line without the word at a cut end, since "every 2" may be the start of "every 24"."""
    if "all" in line.cut or not line.text.strip():
        return GAP
    text = line.text.strip()
    if "start" in line.cut:
        text = GAP + re.sub(r"^\S+", "", text)
    if "end" in line.cut:
        text = text.removesuffix(text.split()[-1]) + GAP
    return text


def is_whole(line: TextLine) -> bool:
    return bool(line.text.strip()) and not line.cut and UNCLEAR not in line.text


def in_quotes(text: str) -> str:
    """Text as the end of a sentence. Its own quotation marks could end the quotation early."""
    words = " ".join(re.sub('["\u201c\u201d]', "'", text).split())
    return f'"{words}"' if words.endswith((".", "!", "?", GAP)) else f'"{words}".'


def quote(lines: Sequence[TextLine]) -> list[str]:
    """The sentences that quote some lines, or none if there are no lines."""
    if not lines:
        return []
    said = f"It says {in_quotes(' '.join(map(sure_text, lines)))}"
    return [said] if all(map(is_whole, lines)) else [said, PART_MISSING]
