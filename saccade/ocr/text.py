"""The records of text that has been found in a picture, and read."""

from dataclasses import dataclass, field
from typing import Literal

from saccade.ocr.strips import Strip
from saccade.views.drawing import Box

Side = Literal["left", "right", "top", "bottom"]
"""A side of the photo, as the wearer faces it, whichever way up the text is."""

Cut = Literal["start", "end", "all"]
"""The part of a line that the picture's edge takes off: `all` if it runs along the line."""

UNCLEAR = "[unclear]"
"""What stands in a line for the words that could not be read."""


@dataclass(frozen=True)
class TextRegion:
    """The part of a photo that holds its main text, before any of it is read.

    `line_px` is the usual height of a line in that photo, whose long edge is `photo_px`. `cut` has
    the sides that the text runs off, and `cuts_lines` is whether many lines lose their start or end
    there. `angle` is the slope of the lines in radians, clockwise, whichever way is up.
    `strips` are where the lines seemed to be, in pixels of the photo.
    """

    box: Box
    line_px: float
    cut: tuple[Side, ...] = ()
    cuts_lines: bool = False
    angle: float = 0.0
    photo_px: int = 1280
    strips: tuple[Strip, ...] = field(default=(), repr=False, compare=False)


@dataclass(frozen=True)
class TextLine:
    """One line of text in reading order. A table's row is one line, with a tab between its cells.

    `text` is empty if the line could not be read. `size` is its height over that of the usual line.
    It is `wrapped` if it is as long as its column allows, so that its sentence may run on.
    """

    text: str
    confidence: float = 1.0
    size: float = 1.0
    starts_paragraph: bool = False
    cut: tuple[Cut, ...] = ()
    wrapped: bool = False
