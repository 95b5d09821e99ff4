"""Finding the region of a picture that has fine detail or print, cheaply enough for a Pi Zero."""

from typing import Literal

import cv2
import numpy as np

from saccade.pictures import Pixels, fit
from saccade.views.drawing import Box

Focus = Literal["none", "detail", "text"]

_WORK_PX = 1152
_CELL = 8
_LEAST_CELLS = 4
_WORTH_CUTTING = 0.8  # of the picture's area


def find(picture: Pixels, focus: Focus) -> Box | None:
    """Return the box around the focus, or None if there is none or it fills most of the picture."""
    grey = fit(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), _WORK_PX)
    if focus == "none" or min(grey.shape) < 4 * _CELL:
        return None
    box = _text(grey) if focus == "text" else _detail(grey)
    return box if box and box.area < _WORTH_CUTTING else None


def _cells(plane: Pixels) -> Pixels:
    size = plane.shape[1] // _CELL, plane.shape[0] // _CELL
    return cv2.resize(plane, size, interpolation=cv2.INTER_AREA).astype(np.float32)


def _block(width: int, height: int) -> Pixels:
    return np.ones((height, width), np.uint8)


def _heaviest(weights: Pixels, reach: tuple[int, int]) -> Pixels:
    """The weights of the heaviest group of cells, in which each is within reach of another."""
    _, groups = cv2.connectedComponents(cv2.dilate((weights > 0).view(np.uint8), _block(*reach)))
    best: Pixels = weights * (groups == np.bincount(groups.ravel(), weights.ravel()).argmax())
    return best


def _around(weights: Pixels, tail: float) -> Box | None:
    """The box that leaves out no more than this share of the weight on each side."""
    if not weights.any():
        return None
    ends = []
    for axis in (0, 1):
        running = np.cumsum(weights.sum(axis=axis), dtype=np.float64)
        low, high = np.searchsorted(running / running[-1], [tail, 1 - tail]).tolist()
        ends.append((low / len(running), (high + 1) / len(running)))
    (x0, x1), (y0, y1) = ends
    return Box(x0, y0, x1, y1)


def _detail(grey: Pixels) -> Box | None:
    energy = cv2.blur(_cells(cv2.absdiff(grey, cv2.GaussianBlur(grey, (0, 0), 1.2))), (3, 3))
    usual, peak = np.percentile(energy, [50, 99.9])
    floor = usual + max(0.25 * (peak - usual), 0.5)
    return _around(_heaviest(np.maximum(energy - floor, 0), (19, 19)), 0.002)


def _text(grey: Pixels) -> Box | None:
    """Return the box around the print, whether it is dark on light or light on dark."""
    found = [_print(plane) for plane in (grey, 255 - grey)]
    return _around(max(found, key=lambda each: float(each.sum())), 0.001)


def _print(grey: Pixels) -> Pixels:
    """Weigh each cell by its dark print: thin strokes in rows, on an even background."""
    ground = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, _block(7, 7))
    ink = cv2.subtract(ground, grey)
    strokes = (ink > 24).view(np.uint8)
    uneven = cv2.morphologyEx(ground, cv2.MORPH_GRADIENT, _block(7, 7))
    words = cv2.morphologyEx(strokes, cv2.MORPH_CLOSE, _block(7, 1))
    count, labels, stats, _ = cv2.connectedComponentsWithStats(words)
    _, _, width, height, area = stats.T
    inside = labels > 0
    owners = labels[inside]

    def total(plane: Pixels) -> Pixels:
        return np.bincount(owners, plane[inside], count)

    # Letters have strokes across their row, while the edge of a shelf only runs along it.
    across = total(cv2.absdiff(ink, np.roll(ink, 1, axis=1)))
    along = total(cv2.absdiff(ink, np.roll(ink, 1, axis=0)))
    is_word = (
        (height >= 3)
        & (height <= 48)
        & (width >= 1.5 * height)
        & (area >= 0.35 * width * height)
        & (across > 0.6 * along)
        & (total(ink) > 2.5 * total(uneven))
    )
    marks = (is_word[labels] & inside, (ink > 48) & (uneven < 16))
    in_words, on_paper = (_cells(each.view(np.uint8) * np.uint8(255)) / 255 for each in marks)
    return _on_one_sheet(in_words, on_paper, _cells(ground))


def _on_one_sheet(words: Pixels, marks: Pixels, ground: Pixels) -> Pixels:
    """Keep the heaviest paragraph, and any marks on the same unbroken area of background."""
    core = _heaviest(words, (5, 5))
    if core.sum() < _LEAST_CELLS:
        return np.zeros_like(core)
    shade = np.average(ground, weights=core)
    _, sheets = cv2.connectedComponents((np.abs(ground - shade) < 24).view(np.uint8), None, 4)
    own = np.bincount(sheets.ravel(), (core * (sheets > 0)).ravel()).argmax()
    others = np.maximum(words, marks) * ((sheets == own) & (own > 0))
    return _heaviest(np.maximum(core, others), (21, 25))
