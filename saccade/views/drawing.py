"""Helpers that resize, crop and annotate a picture, checking each size before allocating it."""

from typing import Any, NamedTuple

import cv2
import numpy as np

from saccade.pictures import Pixels
from saccade.views.limits import MAX_EDGE, ViewError, hold, reserve
from saccade.views.values import items, number, within

Colour = tuple[int, int, int]
"""Blue, green, red, as OpenCV has them. A skill writes [red, green, blue]."""

COLOURS: dict[str, Colour] = {
    "black": (0, 0, 0),
    "white": (255, 255, 255),
    "grey": (128, 128, 128),
    "gray": (128, 128, 128),
    "red": (0, 0, 255),
    "green": (0, 200, 0),
    "blue": (255, 80, 0),
    "yellow": (0, 210, 255),
    "orange": (0, 140, 255),
    "cyan": (220, 220, 0),
    "magenta": (255, 0, 255),
}
_FONT = cv2.FONT_HERSHEY_SIMPLEX


class Box(NamedTuple):
    """A rectangle whose corners are fractions of a picture's width and height."""

    x0: float = 0
    y0: float = 0
    x1: float = 1
    y1: float = 1

    @property
    def area(self) -> float:
        return (self.x1 - self.x0) * (self.y1 - self.y0)

    def outward(self, x: float, y: float) -> tuple[float, float]:
        """Convert a point from fractions of the box to fractions of the picture."""
        return self.x0 + x * (self.x1 - self.x0), self.y0 + y * (self.y1 - self.y0)

    def inward(self, x: float, y: float) -> tuple[float, float]:
        """Convert a point from fractions of the picture to fractions of the box."""
        return (x - self.x0) / (self.x1 - self.x0), (y - self.y0) / (self.y1 - self.y0)

    def union(self, other: "Box") -> "Box":
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))


WHOLE = Box()


def box_of(corners: Any) -> Box:
    if len(items(corners)) != 4:
        raise ViewError("a box is x0, y0, x1, y1")
    x0, y0, x1, y1 = (min(max(number(each), 0), 1) for each in corners)
    return Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))


def colour_of(value: Any) -> Colour:
    if isinstance(value, list) and len(value) in (3, 4):
        red, green, blue = (round(within(each, 0, 255, "a colour")) for each in value[:3])
        return blue, green, red
    if not isinstance(value, str) or value.lower() not in COLOURS:
        raise ViewError(f"a colour is [red, green, blue], or one of {', '.join(COLOURS)}")
    return COLOURS[value.lower()]


def _reserve_picture(width: int, height: int) -> None:
    if max(width, height) > MAX_EDGE:
        raise ViewError(f"a picture is larger than the limit of {MAX_EDGE:,} px")
    reserve(3 * width * height)


def blank(width: int, height: int, colour: Colour) -> Pixels:
    _reserve_picture(width, height)
    return hold(np.full((height, width, 3), colour, np.uint8))


def copy(picture: Pixels) -> Pixels:
    reserve(picture.nbytes)
    return hold(picture.copy())


def scaled(picture: Pixels, scale: float) -> Pixels:
    height, width = (max(round(side * scale), 1) for side in picture.shape[:2])
    if (height, width) == picture.shape[:2]:
        return picture
    _reserve_picture(width, height)
    interpolation = cv2.INTER_AREA if scale < 1 else cv2.INTER_LANCZOS4
    return hold(cv2.resize(picture, (width, height), interpolation=interpolation))


def resized(picture: Pixels, long_edge: Any) -> Pixels:
    edge = min(within(long_edge, 1, 1e6, "long_edge"), MAX_EDGE)
    return scaled(picture, edge / max(picture.shape[:2]))


def cut(picture: Pixels, box: Box) -> Pixels:
    """Return the part inside the box, at least one pixel in size, without copying it."""
    height, width = picture.shape[:2]
    left, top = min(int(box.x0 * width), width - 1), min(int(box.y0 * height), height - 1)
    right, bottom = max(round(box.x1 * width), left + 1), max(round(box.y1 * height), top + 1)
    return picture[top:bottom, left:right]


def padded(
    picture: Pixels, top: Any, bottom: Any, left: Any, right: Any, colour: Any = "white"
) -> Pixels:
    up, down, before, after = (
        round(within(side, 0, MAX_EDGE, "a margin")) for side in (top, bottom, left, right)
    )
    height, width = picture.shape[:2]
    result = blank(before + width + after, up + height + down, colour_of(colour))
    result[up : up + height, before : before + width] = picture
    return result


def at(picture: Pixels, x: float, y: float) -> tuple[int, int]:
    """Convert a point from fractions of the picture to pixels."""
    height, width = picture.shape[:2]
    return round(min(max(x, -1), 2) * (width - 1)), round(min(max(y, -1), 2) * (height - 1))


def outlined(picture: Pixels, boxes: list[Box], colour: Any = "red", width: Any = 3) -> Pixels:
    result, thickness = copy(picture), round(within(width, 1, 100, "width"))
    for box in boxes:
        reserve(0)
        corners = at(result, box.x0, box.y0), at(result, box.x1, box.y1)
        cv2.rectangle(result, *corners, colour_of(colour), thickness)
    return result


def write(
    picture: Pixels,
    text: str,
    corner: tuple[int, int],
    height: int,
    colour: Colour = COLOURS["black"],
    background: Colour = COLOURS["white"],
) -> None:
    """Draw text in place on a filled rectangle, kept inside the picture.

    OpenCV 4 draws only ASCII.
    """
    text = text[:120].encode("ascii", "replace").decode().replace("\0", " ")
    weight = max(height // 16, 1)
    scale = cv2.getFontScaleFromHeight(_FONT, round(0.65 * height), weight)
    width = cv2.getTextSize(text, _FONT, scale, weight)[0][0] + 4
    left = max(min(corner[0], picture.shape[1] - width), 0)
    top = max(min(corner[1], picture.shape[0] - height), 0)
    picture[top : top + height, left : left + width] = background
    origin = (left + 2, top + round(0.8 * height))
    cv2.putText(picture, text, origin, _FONT, scale, colour, weight, cv2.LINE_AA)
