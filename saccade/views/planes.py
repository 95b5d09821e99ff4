"""The expressions that compute a new picture from colour planes: `pixel_expr` and `canvas_expr`."""

import ast
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import cv2
import numpy as np

from saccade.pictures import Pixels
from saccade.views.language import Expression, Vocabulary, where
from saccade.views.limits import ViewError, hold, limited, reserve, spend
from saccade.views.values import Function, is_plane, number, numeric, reserve_for, within

_BORDER = cv2.BORDER_REPLICATE
_PLANES = ("red", "green", "blue", "lum", "redn", "greenn", "bluen", "lumn")
_ALIASES = {"r": "red", "gc": "green", "b": "blue", "luma": "lum", "g": "lum"}
_COORDINATES = ("x", "y", "cx", "cy", "radius", "pi")
_COUNTS = ("media_index", "n_media", "n_options", "long_edge")
_NOTES = ("dist", "nearest_idx", "note_count")


def _filter(x: Any, change: Callable[[Pixels], Pixels], copies: int = 2) -> Pixels:
    """Filter a plane, and restore the last axis, which OpenCV drops if its length is 1."""
    if not is_plane(x):
        raise ViewError("it needs a plane, such as lum")
    reserve_for([x], copies)
    return change(np.ascontiguousarray(x)).reshape(x.shape)


def _window(k: Any, most: int) -> tuple[int, int]:
    side = 2 * round(min(max(number(k), 0), most)) + 1
    return side, side


def _mean(x: Any, k: Any = 3) -> Pixels:
    return _filter(x, lambda p: cv2.blur(p, _window(k, 255), borderType=_BORDER))


def _deviation(x: Any, k: Any = 3) -> Pixels:
    reserve_for([x], 4)
    deviation: Pixels = np.sqrt(np.maximum(_mean(numeric(x) * x, k) - _mean(x, k) ** 2, 0))
    return deviation


def _gaussian(x: Any, s: Any = 1) -> Pixels:
    radius = max(round(within(s, 0, 255, "s")), 1)
    reserve_for([x], 3)
    return _mean(_mean(_mean(x, radius), radius), radius)


def _morphology(change: Function) -> Function:
    return lambda x, k=1: _filter(x, lambda p: change(p, np.ones(_window(k, 31), np.uint8)))


def _in_levels(x: Any, change: Callable[[Pixels], Pixels]) -> Pixels:
    """Apply a rank filter on 256 levels, by counting. Sorting each window would take gigabytes."""

    def levelled(plane: Pixels) -> Pixels:
        low, high = float(plane.min()), float(plane.max())
        low, step = (0.0, 1.0) if low >= 0 and 32 < high <= 255 else (low, (high - low) / 255 or 1)
        return change(cv2.convertScaleAbs(plane - low, alpha=1 / step)) * np.float32(step) + low

    return _filter(x, levelled, 3)


def _rank(x: Any, k: Any = 1, q: Any = 0.5) -> Pixels:
    window, share = _window(k, 11), within(q, 0, 100, "q")
    place = round((share if share <= 1 else share / 100) * (math.prod(window) - 1))

    def count(levels: Pixels) -> Pixels:
        result = np.zeros_like(levels)
        for level in range(int(levels.max())):
            spend()
            under = (levels <= level).view(np.uint8)
            counts = cv2.boxFilter(under, cv2.CV_16U, window, normalize=False, borderType=_BORDER)
            result += counts.reshape(levels.shape) <= place
        return result

    return _in_levels(x, count)


def _band(x: Any, lo: Any = 0, hi: Any = 1) -> Pixels:
    def keep(plane: Pixels) -> Pixels:
        rows, columns = plane.shape[:2]
        radius = 2 * np.hypot(np.fft.fftfreq(rows)[:, None], np.fft.rfftfreq(columns))
        spectrum = np.fft.rfft2(plane, axes=(0, 1))
        spectrum[(radius < number(lo)) | (radius > number(hi))] = 0
        return np.fft.irfft2(spectrum, (rows, columns), axes=(0, 1))

    return _filter(x, keep, 9)


def _kernel(rows: list[list[int]]) -> Function:
    weights = np.array(rows, np.float32)
    return lambda x: _filter(x, lambda p: cv2.filter2D(p, -1, weights, borderType=_BORDER))


def _rgb(r: Any, g: Any, b: Any) -> Pixels:
    reserve_for([r, g, b], 3)
    planes = [np.atleast_3d(np.asarray(numeric(each), np.float32)) for each in (r, g, b)]
    if any(plane.shape[2] > 1 for plane in planes):
        raise ViewError("it needs single planes")
    return np.concatenate(np.broadcast_arrays(*planes), axis=2)


def _floored(x: Any) -> Any:
    return np.maximum(numeric(x), 0.0)


_FUNCTIONS: dict[str, Function] = {
    "clip": lambda x, lo=0, hi=255: np.clip(numeric(x), numeric(lo), numeric(hi)),
    "where": where,
    "sqrt": lambda x: np.sqrt(_floored(x)),
    "log": lambda x: np.log1p(_floored(x)),
    "exp": lambda x: np.exp(np.clip(numeric(x), -20, 20)),
    "pow": lambda x, p: np.power(_floored(x), numeric(p)),
    "sign": lambda x: np.sign(numeric(x) * 1.0),
    "rgb": _rgb,
    "local_mean": _mean,
    "local_std": _deviation,
    "local_max": _morphology(cv2.dilate),
    "local_min": _morphology(cv2.erode),
    "median": lambda x, k=1: _in_levels(x, lambda p: cv2.medianBlur(p, _window(k, 15)[0])),
    "rank": _rank,
    "gaussian": _gaussian,
    "sobel_x": _kernel([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]]),
    "sobel_y": _kernel([[-1, -2, -1], [0, 0, 0], [1, 2, 1]]),
    "laplacian": _kernel([[0, 1, 0], [1, -4, 1], [0, 1, 0]]),
    "fft_band": _band,
    "mean": lambda x: np.mean(numeric(x)),
    "std": lambda x: np.std(numeric(x)),
    "amin": lambda x: np.min(numeric(x)),
    "amax": lambda x: np.max(numeric(x)),
    "percentile": lambda x, q: np.percentile(numeric(x) * 1.0, within(q, 0, 100, "q")),
}

PIXEL = Vocabulary(
    "pixel_expr",
    2000,
    (*_PLANES, *_ALIASES, *_COORDINATES, *_COUNTS),
    _FUNCTIONS,
    {ast.Div: lambda a, b: a / (b + 1e-9), ast.Pow: lambda a, b: np.power(abs(a) * 1.0, b)},
    {
        **dict.fromkeys(("radius", "size", "window", "ksize", "kernel"), "k"),
        **dict.fromkeys(("sigma", "scale"), "s"),
        **dict.fromkeys(("img", "image", "arr", "array", "plane", "value", "input"), "x"),
        **dict.fromkeys(("quantile", "percent", "pct"), "q"),
        **dict.fromkeys(("low", "lower", "min", "a_min"), "lo"),
        **dict.fromkeys(("high", "upper", "max", "a_max"), "hi"),
    },
    _PLANES,
)
CANVAS = replace(PIXEL, key="canvas_expr", variables=(*PIXEL.variables, *_NOTES))


def _ramp(length: int, axis: int) -> Pixels:
    return np.linspace(0, 1, length, dtype=np.float32).reshape((-1, 1, 1) if axis else (1, -1, 1))


def _plane(picture: Pixels, name: str) -> Pixels:
    colour, scale = (name[:-1], 255) if name in _PLANES[4:] else (name, 1)
    channels = [0, 1, 2] if colour == "lum" else [("blue", "green", "red").index(colour)]
    reserve(8 * math.prod(picture.shape[:2]))
    result = np.zeros((*picture.shape[:2], 1), np.float32)
    for index in channels:
        result += picture[..., index : index + 1]
    result /= len(channels) * scale
    return result


def _variables(picture: Pixels) -> dict[str, Any]:
    """Return the picture's variables.

    Planes are computed when read, so unused ones take no memory.
    """
    height, width = picture.shape[:2]

    def radius() -> Pixels:
        reserve_for([x, y])
        distance: Pixels = np.hypot(2 * x - 1, 2 * y - 1)
        return distance

    x, y = _ramp(width, 0), _ramp(height, 1)
    planes = {n: partial(_plane, picture, _ALIASES.get(n, n)) for n in (*_PLANES, *_ALIASES)}
    position = {"x": x, "y": y, "cx": 2 * x - 1, "cy": 2 * y - 1, "radius": radius, "pi": math.pi}
    return planes | position | {"width": width, "height": height, "long_edge": max(width, height)}


def _paint(expression: Expression, picture: Pixels, variables: Mapping[str, Any]) -> Pixels:
    result = expression.run({**dict.fromkeys(_COUNTS, 0), **variables, **_variables(picture)})
    if not is_plane(result):
        raise ViewError("the result must be a picture, such as lum or rgb(red, green, blue)")
    result = np.nan_to_num(result, copy=False)
    if max(result.max(), -result.min()) <= 1.5:  # the result is on a scale of 0 to 1
        result *= 255
    levels = np.rint(np.clip(result, 0, 255, out=result), out=result).astype(np.uint8)
    return np.ascontiguousarray(np.broadcast_to(levels, picture.shape)[..., ::-1])


def repaint(text: str, picture: Pixels, facts: Mapping[str, float]) -> Pixels:
    """Run `pixel_expr` on a picture."""
    expression = Expression(text, PIXEL)
    with limited(PIXEL.key):
        return _paint(expression, picture, facts)


def paint_notes(
    text: str, picture: Pixels, points: Sequence[tuple[float, float]], facts: Mapping[str, float]
) -> Pixels:
    """Run `canvas_expr` on a picture, with the model's marks at `points`, as fractions of it."""
    expression, (height, width) = Expression(text, CANVAS), picture.shape[:2]
    with limited(CANVAS.key):
        reserve(16 * height * width)
        dist = np.full((height, width, 1), np.inf, np.float32)
        nearest, edge = np.zeros_like(dist), max(height, width)
        for ordinal, (x, y) in enumerate(points, 1):
            spend()
            across, down = (_ramp(width, 0) - x) * width, (_ramp(height, 1) - y) * height
            apart = np.hypot(across / edge, down / edge)
            nearest[apart < dist] = ordinal
            np.minimum(dist, apart, out=dist)
        notes = {"dist": hold(dist), "nearest_idx": hold(nearest), "note_count": len(points)}
        return _paint(expression, picture, {**facts, **notes})
