"""The reading order of strips, from their places alone, so that none need be read yet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import numpy as np

from saccade.ocr.strips import Strip, rotation, usual_height

# Distances are in heights of a line.
_SAME_ROW = 0.45
_CELL_GAP = 0.6
_LEVEL = 0.2
_PROSE_WIDTH = 8
_WORDS_WIDTH = 4.5  # wider than a price

_COLUMN_LINES = 3
_MOST = 0.6


@dataclass(frozen=True)
class Row:
    """The strips of one line, from left to right, grouped into the cells of a table."""

    cells: list[list[Strip]]
    size: float
    starts_paragraph: bool
    wrapped: bool


@dataclass(frozen=True)
class _Place:
    """Where a strip would be if the page were flat and faced the camera."""

    strip: Strip
    left: float
    right: float
    y: float

    @property
    def height(self) -> float:
        return self.strip.height

    @property
    def width(self) -> float:
        return self.right - self.left


def rows_in_order(strips: Sequence[Strip], angle: float = 0) -> list[Row]:
    """Order strips that run at about `angle`.

    Columns of prose come one after another. Anything else is read across, as a table is.
    """
    if not strips:
        return []
    usual = usual_height(strips)
    return [row for block in _blocks(_flattened(strips, angle)) for row in _rows(block, usual)]


def _flattened(strips: Sequence[Strip], angle: float) -> list[_Place]:
    """Undo the slope of the lines, which in perspective changes down the page."""
    centres = np.array([strip.centre for strip in strips]) @ rotation(angle)[:, :2].T
    xs, ys = (centres - centres.mean(axis=0)).T
    # The slope of a long strip is far more exact than that of a short one.
    weights = np.array([min(s.length / s.height, 20) ** 1.5 * s.is_long for s in strips])
    terms = np.column_stack([np.ones(len(ys)), ys / (np.ptp(ys) + usual_height(strips))])
    slopes = np.tan([strip.angle - angle for strip in strips])
    weighted = terms.T * weights**2
    fit = np.linalg.solve(weighted @ terms + 30 * np.eye(2), weighted @ slopes)
    levelled = ys - terms @ fit * xs
    return [
        _Place(strip, x - strip.length / 2, x + strip.length / 2, y)
        for strip, x, y in zip(strips, xs, levelled, strict=True)
    ]


def _blocks(places: list[_Place]) -> Iterator[list[_Place]]:
    """Split at the tallest gutter: what is above it, to its left, to its right, and below."""
    columns = max(_columns(places), key=lambda pair: len(pair[0]) + len(pair[1]), default=None)
    if columns is None:
        yield places
        return
    left, right = columns
    inside = {*left, *right}
    top = min(place.y for place in inside)
    above = [place for place in places if place not in inside and place.y <= top]
    below = [place for place in places if place not in inside and place.y > top]
    for part in filter(None, (above, left, right, below)):
        yield from _blocks(part)


def _columns(places: list[_Place]) -> Iterator[tuple[list[_Place], list[_Place]]]:
    """Each pair of groups that have a gutter between them, and are not the two sides of a table."""
    ordered = sorted(places, key=lambda place: place.y)
    step = median(place.height for place in places) / 2
    starts = {p.left // step: p.left for p in places if p.width >= _WORDS_WIDTH * p.height}
    for gutter in starts.values():
        runs: list[list[_Place]] = [[]]
        for place in ordered:
            if place.left + place.height < gutter < place.right - place.height / 2:
                runs.append([])
            else:
                runs[-1].append(place)
        for run in runs:
            left = [place for place in run if place.left + place.height < gutter]
            right = [place for place in run if place.left + place.height >= gutter]
            if min(len(left), len(right)) >= _COLUMN_LINES and _are_columns(left, right):
                yield left, right


def _are_columns(left: list[_Place], right: list[_Place]) -> bool:
    """Whether both sides are prose, or are words whose lines do not pair up as a table's do."""
    before, after = [line[-1] for line in _lines(left)], [line[0] for line in _lines(right)]
    top, bottom = max(before[0].y, after[0].y), min(before[-1].y, after[-1].y)
    sides = [[p for p in s if top - p.height <= p.y <= bottom + p.height] for s in (before, after)]
    fewer, more = sorted(sides, key=len)
    if len(fewer) < _COLUMN_LINES:
        return False
    if _mostly_wide(before, _PROSE_WIDTH) and _mostly_wide(after, _PROSE_WIDTH):
        return True
    ys = np.array([place.y for place in more])
    paired = sum(np.abs(ys - place.y).min() < _LEVEL * place.height for place in fewer)
    return paired < _MOST * len(fewer) and _mostly_wide(after, _WORDS_WIDTH)


def _mostly_wide(places: list[_Place], width: float) -> bool:
    return sum(place.width >= width * place.height for place in places) >= _MOST * len(places)


def _lines(places: list[_Place]) -> list[list[_Place]]:
    lines: list[list[_Place]] = []
    for place in sorted(places, key=lambda place: place.y):
        if lines and _continues(lines[-1], place):
            lines[-1].append(place)
        else:
            lines.append([place])
    return [sorted(line, key=lambda place: place.left) for line in lines]


def _continues(line: list[_Place], place: _Place) -> bool:
    if any(min(p.right, place.right) - max(p.left, place.left) > 1.2 * p.height for p in line):
        return False
    y = sum(each.y for each in line) / len(line)
    return place.y - y < _SAME_ROW * max(place.height, *(each.height for each in line))


def _rows(block: list[_Place], usual: float) -> Iterator[Row]:
    lines = _lines(block)
    heights = [usual_height([place.strip for place in line]) for line in lines]
    ys = [median(place.y for place in line) for line in lines]
    steps = [below - above for above, below in pairwise(ys)]
    usual_step = min(float(np.quantile(steps or [0], 0.35)), 2 * usual)
    for number, (line, height) in enumerate(zip(lines, heights, strict=True)):
        spaced = number == 0 or steps[number - 1] > 1.35 * max(usual_step, 0.8 * height)
        resized = not 0.7 < height / heights[number - 1] < 1 / 0.7
        cells = [[line[0].strip]]
        for before, place in pairwise(line):
            if place.left - before.right > _CELL_GAP * height:
                cells.append([])
            cells[-1].append(place.strip)
        nearby = lines[max(number - 3, 0) : number + 4]
        widest = max(each[-1].right for each in nearby) - line[0].left
        width = line[-1].right - line[0].left
        wrapped = width >= max(0.7 * widest, widest - 6 * height, 5 * height)
        yield Row(cells, float(height / usual), bool(spaced or resized), bool(wrapped))
