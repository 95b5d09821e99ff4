"""The functions of `layout_expr`, which arrange several views on one sheet."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase as LETTERS
from typing import Any

from saccade.pictures import Pixels
from saccade.views import drawing
from saccade.views.language import Expression, Vocabulary
from saccade.views.limits import MAX_EDGE, ViewError, limited
from saccade.views.values import Function, flatten, number, within

MAX_TILES = 256
LABELS = ("times", "index", "letter", "none")
_WORDS = {"true": True, "false": False, **dict.fromkeys(("off", "no", "null"))}
_GUTTER = [245, 245, 245]
_CAPTION_PX = 28
_LEAST_TILE_PX = 220
_OVERLAP = 0.04  # of a part, so that a line which the cut meets is whole on one side


@dataclass(frozen=True, eq=False)
class Tile:
    """A picture to be laid out, with the number and time that label it.

    A crop also has its `box`, in the picture that `source` identifies.
    """

    picture: Pixels
    number: int = 1
    time: str = ""
    source: int | None = None
    box: drawing.Box | None = None

    def label(self, style: Any) -> str:
        if style not in (*LABELS, None, "", True, False):
            raise ViewError(f"label must be one of {', '.join(LABELS)}")
        labels = {
            "times": f"{self.number}: {self.time}" if self.time else str(self.number),
            "index": str(self.number),
            "letter": LETTERS[(self.number - 1) % len(LETTERS)],
        }
        return labels.get(style, "")


def _tiles(*given: Any) -> list[Tile]:
    tiles = flatten(given)
    if not all(isinstance(each, Tile) for each in tiles):
        raise ViewError("expected pictures, such as views or crops")
    if len(tiles) > MAX_TILES:
        raise ViewError(f"there are more than the limit of {MAX_TILES} pictures")
    return tiles


def _split(given: Sequence[Any], **defaults: Any) -> tuple[list[Tile], dict[str, Any]]:
    """Split positional arguments into the leading pictures and the settings that follow."""
    is_pictures = [all(isinstance(leaf, Tile) for leaf in flatten([each])) for each in given]
    count = [*is_pictures, False].index(False)
    if len(given) - count > len(defaults) or not count:
        raise ViewError(f"it takes pictures, and then {', '.join(defaults)}")
    return _tiles(*given[:count]), defaults | dict(zip(defaults, given[count:], strict=False))


def sheet(
    tiles: Sequence[Tile],
    cols: Any = None,
    gap: Any = 8,
    label: Any = None,
    long_edge: Any = None,
    bg: Any = None,
    divider: bool = False,
) -> list[Tile]:
    """Arrange tiles in a grid. Each column is as wide as its widest tile, and captions go above."""
    if not tiles:
        return []
    across = min(max(round(number(cols) if cols else math.sqrt(len(tiles))), 1), len(tiles))
    space, down = round(within(gap, 0, 200, "gap")), math.ceil(len(tiles) / across)
    caption = _CAPTION_PX if tiles[0].label(label) else 0
    widths = [max(t.picture.shape[1] for t in tiles[c::across]) for c in range(across)]
    rows = [tiles[r * across : (r + 1) * across] for r in range(down)]
    heights = [max(t.picture.shape[0] for t in row) for row in rows]
    margins = space * (across - 1), space * (down - 1) + caption * down

    def fitting(edge: float) -> float:
        return min((edge - margins[0]) / sum(widths), (edge - margins[1]) / sum(heights))

    wanted = fitting(within(long_edge, 16, 1e6, "long_edge")) if long_edge else 1
    legible = _LEAST_TILE_PX / max(*widths, *heights) if len(tiles) > 1 else 0
    scale = min(max(wanted, legible), 1, fitting(MAX_EDGE - max(across, down)))
    if scale <= 0:
        raise ViewError("the gaps and captions leave no room for the pictures")
    widths, heights = ([math.ceil(side * scale) for side in sides] for sides in (widths, heights))
    gutter = drawing.colour_of(bg or _GUTTER)
    page = drawing.blank(sum(widths) + margins[0], sum(heights) + margins[1], gutter)
    for place, tile in enumerate(tiles):
        row, column = divmod(place, across)
        left = sum(widths[:column]) + space * column
        top = sum(heights[:row]) + (space + caption) * row + caption
        small = drawing.scaled(tile.picture, scale)
        page[top : top + small.shape[0], left : left + small.shape[1]] = small
        if caption:
            drawing.write(page, tile.label(label), (left, top - caption), caption)
        if divider and column and space:
            page[:, left - space // 2 - 1 : left - space // 2 + 1] = 96
    return [replace(tiles[0], picture=page)]


def _grid(
    *imgs: Any,
    cols: Any = None,
    gap: Any = 8,
    label: Any = None,
    long_edge: Any = None,
    bg: Any = None,
) -> list[Tile]:
    tiles, settings = _split(imgs, cols=cols, gap=gap, label=label, long_edge=long_edge, bg=bg)
    return sheet(tiles, **settings)


def _stack(*imgs: Any, gap: Any = 8, label: Any = None, long_edge: Any = None) -> list[Tile]:
    tiles, settings = _split(imgs, gap=gap, label=label, long_edge=long_edge)
    return sheet(tiles, 1, **settings)


def _beside(
    *imgs: Any, gap: Any = 10, label: Any = None, long_edge: Any = None, divider: Any = True
) -> list[Tile]:
    tiles, settings = _split(imgs, gap=gap, label=label, long_edge=long_edge, divider=divider)
    return sheet(tiles, len(tiles), **settings)


def _each(imgs: Any, change: Function, *settings: Any) -> list[Tile]:
    return [replace(tile, picture=change(tile.picture, *settings)) for tile in _tiles(imgs)]


def _overlay(imgs: Any, boxes: Any = (), colour: Any = "red", width: Any = 3) -> list[Tile]:
    """Outline boxes on the first picture: by default, those of the crops among the pictures."""
    first, given = _tiles(imgs)[:1], flatten([boxes or imgs])
    corners = [each for each in given if not isinstance(each, Tile)]
    outlines = [drawing.box_of(corners[i : i + 4]) for i in range(0, len(corners), 4)]
    whole = {tile.source for tile in first if not tile.box}
    outlines += [t.box for t in given if isinstance(t, Tile) and t.box and t.source in whole]
    return _each(first, drawing.outlined, outlines, colour, width)


def _pick(imgs: Any, *indices: Any) -> list[Tile]:
    tiles, places = _tiles(imgs), [int(number(each)) for each in flatten(indices)]
    return [tiles[i] for i in places if -len(tiles) <= i < len(tiles)] or tiles[:1]


def _crop(
    imgs: Any, x0: Any = 0, y0: Any = 0, x1: Any = 1, y1: Any = 1, region: Any = None
) -> list[Tile]:
    box = drawing.box_of(region or (x0 if isinstance(x0, list) else [x0, y0, x1, y1]))
    if not box.area:
        raise ViewError("the box is empty; its corners are fractions from 0 to 1")
    return _each(imgs, lambda picture: drawing.copy(drawing.cut(picture, box)))


def _fold(tile: Tile) -> Tile:
    """Cut a long picture into overlapping parts side by side, since models shrink to a square."""
    height, width = tile.picture.shape[:2]
    parts = min(round(math.sqrt(max(height / width, width / height)) + 0.2), 6)
    spans = [
        (max(i - _OVERLAP, 0) / parts, min(i + 1 + _OVERLAP, parts) / parts) for i in range(parts)
    ]
    boxes = [
        drawing.Box(0, a, 1, b) if height > width else drawing.Box(a, 0, b, 1) for a, b in spans
    ]
    pieces = [replace(tile, picture=drawing.cut(tile.picture, box)) for box in boxes]
    return sheet(pieces, parts if height > width else 1, bg="white", divider=True)[0]


VOCABULARY = Vocabulary(
    "layout_expr",
    1200,
    ("views", "crops", *LABELS, *_WORDS),
    {
        "grid": _grid,
        "stack_v": _stack,
        "beside": _beside,
        "overlay": _overlay,
        "pick": _pick,
        "pad": lambda imgs, top=0, bottom=0, left=0, right=0, colour="white": _each(
            imgs, drawing.padded, top, bottom, left, right, colour
        ),
        "resize": lambda imgs, long_edge=1024: _each(imgs, drawing.resized, long_edge),
        "crop": _crop,
        "fold": lambda imgs: [*map(_fold, _tiles(imgs))],
    },
    aliases={"box": "region", "color": "colour", "columns": "cols", "background": "bg"},
)


def lay_out(
    text: str, views: list[Tile], crops: list[Tile], facts: Mapping[str, float]
) -> list[Pixels]:
    """Run `layout_expr`, and return the new sheets. A view that it leaves as it is makes none.

    `views` has every picture that is shown, including the `crops`.
    """
    expression = Expression(text, VOCABULARY)
    with limited(VOCABULARY.key):
        variables = {**facts, "views": views, "crops": crops, **{name: name for name in LABELS}}
        return [
            tile.picture for tile in _tiles(expression.run(variables | _WORDS)) if tile not in views
        ]
