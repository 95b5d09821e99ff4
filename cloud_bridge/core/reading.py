"""The record of a text that is being read aloud."""

from pydantic import BaseModel

from saccade.ocr.text import TextLine


class Reading(BaseModel):
    """A text as its `lines` and as the `sentences` that are spoken, and how far it has got.

    The sentences from `start` up to `end` were sent last. It is `incomplete` if it runs off the
    photo, whose id is `picture` and which was taken at the time `seen_at`.
    """

    lines: list[TextLine]
    sentences: list[str]
    start: int = 0
    end: int = 0
    incomplete: bool = False
    picture: str
    seen_at: float
