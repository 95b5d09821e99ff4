"""The answer to a question about text that has been read."""

from collections.abc import Sequence
from datetime import date

from cloud_bridge.core.words import key_words
from saccade.ocr.text import TextLine


def answer_from_text(
    question: str, lines: Sequence[TextLine], today: date, incomplete: bool
) -> list[str]:
    """Sentences that answer a question from `lines`, or none if they do not show the answer."""
    asked = set(key_words(question))
    found = [line for line in lines if not line.cut and asked & set(key_words(line.text))]
    return [f'It says "{line.text}".' for line in found[:1]]
