"""ViewCraft's lists of steps (`view_ops` and `context_ops`), such as `{op: blur, radius: 2}`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import cv2
import numpy as np

from saccade.pictures import Pixels
from saccade.views import drawing
from saccade.views.language import Expression, Vocabulary, call
from saccade.views.layout import Tile, sheet
from saccade.views.limits import ViewError, hold, limited, reserve
from saccade.views.values import Function, flatten, items, number, within

MAX_OPS = 12
_WORDS = ("which", "mode", "axis", "colour", "plate", "background")
_SETTING = Vocabulary("a setting", 200, ("long_edge", "media_index", "n_media", "n_options"))
_LEVELS = np.arange(256, dtype=np.float32)

Step = Mapping[str, Any]


def _remap(picture: Pixels, levels: Pixels) -> Pixels:
    return cv2.LUT(picture, np.clip(levels, 0, 255).astype(np.uint8))


def _grey(picture: Pixels) -> Pixels:
    return cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)


def _autocontrast(picture: Pixels, cutoff: Any = 1) -> Pixels:
    tail, planes = within(cutoff, 0, 40, "cutoff"), []
    for plane in cv2.split(picture):
        low, high = np.percentile(plane, [tail, 100 - tail])
        planes.append(_remap(plane, (_LEVELS - low) * 255 / (high - low)) if high > low else plane)
    return cv2.merge(planes)


def _curve(picture: Pixels, gamma: Any = 1, gain: Any = 1, bias: Any = 0) -> Pixels:
    bent = (_LEVELS / 255) ** within(gamma, 0.05, 20, "gamma")
    return _remap(picture, 255 * number(gain) * bent + number(bias))


def _mix(a: Pixels, b: Pixels, share_of_b: float) -> Pixels:
    return cv2.addWeighted(a, 1 - share_of_b, b, share_of_b, 0)


def _channel(picture: Pixels, which: Any = "r", mode: Any = "keep") -> Pixels:
    chosen = np.array([str(which).lower().startswith(letter) for letter in "bgr"])
    if not chosen.any():
        raise ViewError("which must be R, G or B")
    return picture[..., chosen].repeat(3, axis=2) if mode == "keep" else picture * ~chosen


def _blur(picture: Pixels, radius: Any = 2) -> Pixels:
    return cv2.GaussianBlur(picture, (0, 0), within(radius, 0.01, 64, "radius"))


def _sharpen(picture: Pixels, radius: Any = 2, percent: Any = 150, threshold: Any = 3) -> Pixels:
    soft = _blur(picture, radius)
    sharp = _mix(picture, soft, -within(percent, 0, 500, "percent") / 100)
    return np.where(cv2.absdiff(picture, soft) >= number(threshold), sharp, picture)


def _edges(picture: Pixels, blend: Any = 0) -> Pixels:
    kernel = np.array([[-1, -1, -1], [-1, 8, -1], [-1, -1, -1]], np.float32)
    return _mix(cv2.filter2D(picture, -1, kernel), picture, within(blend, 0, 1, "blend"))


def _threshold(picture: Pixels, block: Any = 31, offset: Any = 8) -> Pixels:
    side = max(round(within(block, 0, 1023, "block")) | 1, 3)
    grey, method = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.ADAPTIVE_THRESH_MEAN_C
    plain = cv2.adaptiveThreshold(grey, 255, method, cv2.THRESH_BINARY, side, number(offset))
    return cv2.cvtColor(plain, cv2.COLOR_GRAY2BGR)


def _rotate(picture: Pixels, degrees: Any = 0) -> Pixels:
    size = np.array(picture.shape[1::-1])
    matrix = cv2.getRotationMatrix2D(((size - 1) / 2).tolist(), number(degrees), 1)
    width, height = np.rint(np.abs(matrix[:, :2]) @ size).astype(int).tolist()
    matrix[:, 2] += ([width, height] - size) / 2
    page = drawing.blank(width, height, drawing.COLOURS["white"])
    return cv2.warpAffine(picture, matrix, (width, height), page, borderMode=cv2.BORDER_TRANSPARENT)


def _lines(
    picture: Pixels,
    lines: Any = (),
    axis: Any = "",
    spacing: Any = 0.1,
    colour: Any = "red",
    width: Any = 2,
) -> Pixels:
    step = within(spacing, 0.001, 1, "spacing")
    rules = [step * i for i in range(1, int(1 / step))]
    ends = [[*map(number, items(line))] for line in lines]
    ends += [[x, 0, x, 1] for x in rules if axis in ("x", "both")]
    ends += [[0, y, 1, y] for y in rules if axis in ("y", "both")]
    result, thickness = picture.copy(), round(within(width, 1, 100, "width"))
    for x0, y0, x1, y1 in ends:
        start, end = drawing.at(result, x0, y0), drawing.at(result, x1, y1)
        cv2.line(result, start, end, drawing.colour_of(colour), thickness)
    return result


def _text(
    picture: Pixels, items: Any, colour: Any = "black", plate: Any = "white", scale: Any = 1
) -> Pixels:
    result = picture.copy()
    height = max(round(0.05 * min(result.shape[:2]) * within(scale, 0.2, 4, "scale")), 14)
    for item in map(dict, items):
        corner = drawing.at(result, number(item.get("x", 0.02)), number(item.get("y", 0.02)))
        ink, background = drawing.colour_of(colour), drawing.colour_of(plate)
        drawing.write(result, str(item.get("text", "")), corner, height, ink, background)
    return result


_ON_EACH: dict[str, Function] = {
    "autocontrast": _autocontrast,
    "curve": _curve,
    "saturate": lambda picture, factor=1.5: _mix(_grey(picture), picture, number(factor)),
    "channel": _channel,
    "blur": _blur,
    "sharpen": _sharpen,
    "edges": _edges,
    "local_threshold": _threshold,
    "resize": lambda picture, long_edge=1024: drawing.resized(picture, long_edge),
    "pad": lambda picture, top=0, bottom=0, left=0, right=0, colour="white": drawing.padded(
        picture, top, bottom, left, right, colour
    ),
    "rotate": _rotate,
    "draw_lines": _lines,
    "draw_box": lambda picture, boxes, colour="red", width=3: drawing.outlined(
        picture, [*map(drawing.box_of, items(boxes))], colour, width
    ),
    "draw_text": _text,
}


def _label_tiles(
    tiles: list[Tile],
    inputs: Sequence[Tile],
    cols: Any = 1,
    n: Any = None,
    times: Any = False,
    colour: Any = "black",
    plate: Any = "yellow",
) -> list[Tile]:
    page, across = drawing.copy(tiles[0].picture), max(int(number(cols)), 1)
    count = int(within(n or across, 1, 256, "n"))
    for place, tile in enumerate(inputs[:count]):
        row, column = divmod(place, across)
        corner = drawing.at(page, column / across, row / math.ceil(count / across))
        ink, background = drawing.colour_of(colour), drawing.colour_of(plate)
        drawing.write(page, tile.label("times" if times else "index"), corner, 24, ink, background)
    return [replace(tiles[0], picture=page)]


def _blend(tiles: list[Tile], mode: Any = "difference", alpha: Any = 0.5) -> list[Tile]:
    modes: dict[str, Function] = {
        "difference": cv2.absdiff,
        "add": cv2.add,
        "subtract": cv2.subtract,
        "multiply": lambda a, b: cv2.multiply(a, b, scale=1 / 255),
        "screen": lambda a, b: ~cv2.multiply(~a, ~b, scale=1 / 255),
        "alpha": lambda a, b: _mix(a, b, within(alpha, 0, 1, "alpha")),
    }
    if mode not in modes:
        raise ViewError(f"mode must be one of {', '.join(modes)}")
    reserve(5 * tiles[0].picture.nbytes)
    alike = (cv2.resize(tile.picture, tiles[0].picture.shape[1::-1]) for tile in tiles)
    return [replace(tiles[0], picture=hold(reduce(modes[mode], alike)))]


def _on_all(inputs: Sequence[Tile]) -> dict[str, Function]:
    return {
        "tile": lambda tiles, cols=0, gap=6, background="white", long_edge=1024: sheet(
            tiles, cols, gap, None, long_edge, background
        ),
        "label_tiles": lambda tiles, **settings: _label_tiles(tiles, inputs, **settings),
        "blend": _blend,
        "pick": lambda tiles, index: [tiles[i] for i in flatten([index]) if 0 <= i < len(tiles)],
    }


def run_steps(
    field: str, steps: Sequence[Step], tiles: list[Tile], facts: Mapping[str, float]
) -> list[Pixels]:
    on_all = _on_all(tiles)
    with limited(field):
        for step in steps:
            name, (height, width) = str(step.get("op")), tiles[0].picture.shape[:2]
            known = {**facts, "width": width, "height": height, "long_edge": max(width, height)}
            settings = {key: _setting(key, step[key], known) for key in step if key != "op"}
            if name in on_all:
                tiles = call(name, on_all[name], [tiles], settings)
            elif name in _ON_EACH:
                tiles = [_change(name, tile, settings) for tile in tiles]
            else:
                raise ViewError(f"op must be one of {', '.join([*_ON_EACH, *on_all])}")
            if not tiles:
                raise ViewError(f"{name} leaves no picture")
    return [tile.picture for tile in tiles]


def _change(name: str, tile: Tile, settings: Mapping[str, Any]) -> Tile:
    reserve(4 * tile.picture.nbytes)
    return replace(tile, picture=hold(call(name, _ON_EACH[name], [tile.picture], settings)))


def _setting(key: str, value: Any, facts: Mapping[str, float]) -> Any:
    if not isinstance(value, str):
        return value
    if key in _WORDS:
        return value.lower()
    variables = {**dict.fromkeys(_SETTING.variables, 0), **facts}
    return Expression(value, replace(_SETTING, key=key)).run(variables)
