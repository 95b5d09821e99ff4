"""The restoring of a blurred or bent EAN-13, by matching each digit's shape in shades of grey.

A decoder that first sorts pixels into black and white loses the thin bars of a blurred code. No use
is made here of the check digit or the digits' parities, so a decoder can test the result by them.
"""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from saccade.pictures import Pixels

# A module is the width of the thinnest bar. A code has 95, and is best sampled 4 times to each.
SAMPLES = 95 * 4

_SCALES = 4 * 1.12 ** np.arange(-7, 4)  # samples to a module, which narrows around a bottle
_BLUR = 0.4  # in modules
# Correlations with the templates. Another kind of code, or half of one, seldom reaches both.
_LEAST_MEAN_FIT = 0.82
_LEAST_DIGIT_FIT = 0.72
_CLEAR_LEAD = 1.2  # how many times further from a perfect fit a digit's second choice should be
_FINE = 16  # samples to a module while a template is drawn
_IMPOSSIBLE = -100


class _Part(NamedTuple):
    """A guard or a digit: the modules that it may have (1 is dark), and those on either side."""

    before: str
    choices: tuple[str, ...]
    after: str


def _invert(modules: str) -> str:
    return modules.translate(str.maketrans("01", "10"))


# Both halves may have both parities, so that a code that is upside down matches as well.
_ODD = [f"{bits:07b}" for bits in (13, 25, 19, 61, 35, 49, 47, 59, 55, 11)]
_LEFT = _Part("1", (*_ODD, *(_invert(each)[::-1] for each in _ODD)), "0")
_RIGHT = _Part("0", tuple(map(_invert, _LEFT.choices)), "1")
_CODE = (
    _Part("000", ("101",), "0"),
    *[_LEFT] * 6,
    _Part("1", ("01010",), "1"),
    *[_RIGHT] * 6,
    _Part("0", ("101",), "000"),
)


def restore(line: Pixels) -> Pixels | None:
    """A clean drawing, one pixel high, of the code that a line of grey levels shows, if any.

    The code should be about `SAMPLES` long. The best chain of parts is found by Viterbi's
    algorithm: each starts within a sample of where the last ended, and within a step of its scale.
    """
    fits = {part: _correlate(line, part) for part in set(_CODE)}
    best = {part: fit.max(axis=1) for part, fit in fits.items()}
    reached = np.zeros((len(_SCALES), len(line)), np.float32)
    ends = []  # for each part, the best total of a chain that ends with it, by scale and place
    for part in _CODE:
        totals, end = reached + best[part], np.full_like(reached, _IMPOSSIBLE)
        for scale, length in enumerate(_lengths(part)):
            end[scale, length:] = totals[scale, :-length]
        ends.append(end)
        reached = np.asarray(cv2.dilate(end, np.ones((3, 3), np.uint8)))
    if ends[-1].max() < _LEAST_MEAN_FIT * len(_CODE):
        return None

    modules, digits, (scale, place) = "", [], _peak(ends[-1])
    for part, end in zip(_CODE[::-1], ends[::-1], strict=True):
        top, left = max(scale - 1, 0), max(place - 1, 0)
        down, across = _peak(end[top : scale + 2, left : place + 2])
        scale = top + down
        place = left + across - _lengths(part)[scale]
        fit = fits[part][scale, :, place]
        modules = part.choices[fit.argmax()] + modules
        if part in (_LEFT, _RIGHT):
            digits.append(fit)
    if not _are_clear(np.array(digits)):
        return None
    shades = np.array([[255 * (each == "0") for each in modules.center(120, "0")]], np.uint8)
    return shades.repeat(2, axis=1)


def _are_clear(digits: Pixels) -> bool:
    """Whether all digits fit and at most one is in doubt, for a check digit can miss two errors."""
    second, first = np.sort(digits, axis=1)[:, -2:].T
    in_doubt = 1 - second < _CLEAR_LEAD * (1 - first)
    return bool(first.min() >= _LEAST_DIGIT_FIT and in_doubt.sum() <= 1)


def _peak(values: Pixels) -> tuple[int, int]:
    return divmod(int(values.argmax()), int(values.shape[1]))


@cache
def _lengths(part: _Part) -> list[int]:
    return [round(len(part.choices[0]) * scale) for scale in _SCALES]


def _correlate(line: Pixels, part: _Part) -> Pixels:
    """The line's correlation with the part, by scale, choice and the place where it starts."""
    fits = np.full((len(_SCALES), len(part.choices), len(line)), _IMPOSSIBLE, np.float32)
    for fit, scale in zip(fits, _SCALES, strict=True):
        templates, lead = _templates(part, scale), round(len(part.before) * scale)
        count = len(line) - templates.shape[1] + 1
        fit[:, lead : lead + count] = templates @ _normalise(sliding_window_view(line, count))
    return fits


@cache
def _templates(part: _Part, scale: float) -> Pixels:
    """The grey levels of each choice and its neighbours, as a camera sees them."""
    shades = [[m == "0" for m in part.before + each + part.after] for each in part.choices]
    padded = np.pad(np.array(shades, np.float32), ((0, 0), (1, 1)), constant_values=0.5)
    blurred = cv2.GaussianBlur(padded.repeat(_FINE, axis=1), (0, 1), _BLUR * _FINE)
    lead, length = len(part.before), len(part.choices[0] + part.after)
    places = (np.arange(-round(lead * scale), round(length * scale)) + 0.5) / scale
    return _normalise(blurred[:, ((1 + lead + places) * _FINE).astype(int)].T).T


def _normalise(columns: Pixels) -> Pixels:
    centred = columns - columns.mean(axis=0)
    return np.asarray(centred / (np.sqrt((centred**2).sum(axis=0)) + 1e-3))
