"""The parser of a model's actions, in any of the shapes in which models write one."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from cloud_bridge.models.replies import json_objects
from saccade.errors import one_line
from saccade.views.drawing import Box, box_of

MAX_NOTES = 32
MAX_LISTED = 256
_LOOKS_LIKE_ONE = re.compile(r"""[{,]\s*["']?(?:action|regions|box_2d|answer)["']?\s*:""", re.I)
_BARE_FRACTION = re.compile(r"""("(?:[^"\\]|\\.)*+")|(\d{1,6}+\s*+/\s*+\d{1,6})""")
_NAMES = {
    **dict.fromkeys(("zoom", "crop"), "zoom"),
    **dict.fromkeys(("note", "mark", "annotate"), "note"),
    **dict.fromkeys(("view", "show"), "view"),
    **dict.fromkeys(("compose", "grid", "sheet"), "compose"),
    **dict.fromkeys(("answer", "point", "click"), "answer"),
}


@dataclass(frozen=True)
class Mark:
    """A point that the model has marked, on the `image` of that number, or None for the newest."""

    image: int | None
    x: float
    y: float
    text: str = ""
    id: str = ""


@dataclass(frozen=True)
class ViewAction:
    """An action that the model asks for: zoom, note, view, compose, answer or malformed.

    `note` is a thought that the model keeps for its next step.
    """

    kind: str
    note: str = ""
    answer: str = ""
    regions: tuple[tuple[int | None, Box], ...] = ()
    marks: tuple[Mark, ...] = ()
    units: tuple[int, ...] = ()
    cols: int | None = None


def read_action(reply: str) -> ViewAction | None:
    """The last usable action in a reply, or None if the reply is itself the answer."""
    found = None
    for fields in json_objects(_BARE_FRACTION.sub(lambda m: m[1] or f'"{m[2]}"', reply)):
        with suppress(ValueError, TypeError, LookupError, ArithmeticError, AttributeError):
            found = _action(fields)
    tried = "{" in reply and _LOOKS_LIKE_ONE.search(reply, reply.index("{"))
    return found or (ViewAction("malformed") if tried else None)


def _action(fields: Mapping[str, Any]) -> ViewAction:
    kind = _NAMES[fields.get("action", "answer").strip().lower()]
    note, image = one_line(str(fields.get("note") or ""))[:1000], _image(fields, None)
    if kind == "zoom":
        boxes = _several(fields.get("regions", fields))
        return ViewAction(kind, note, regions=tuple((_image(b, image), _box(b)) for b in boxes))
    if kind == "note":
        marks = _several(fields.get("notes") or fields["marks"])[:MAX_NOTES]
        return ViewAction(kind, note, marks=tuple(_mark(each, image) for each in marks))
    if kind in ("view", "compose"):
        units = fields["units"] if isinstance(fields["units"], list) else [fields["units"]]
        cols = int(fields["cols"]) if fields.get("cols") else None
        return ViewAction(kind, note, units=tuple(map(int, _some(units))), cols=cols)
    answer = fields["answer"] if "answer" in fields else fields.get("at") or fields["point"]
    if answer is None:
        raise ValueError
    text = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
    return ViewAction(kind, note, text, marks=_point(text, image))


def _some(things: list[Any]) -> list[Any]:
    if not things:
        raise ValueError
    return things[:MAX_LISTED]


def _several(given: Any) -> list[Any]:
    nested = isinstance(given, list) and all(
        isinstance(each, list | dict) or "," in str(each) for each in given
    )
    return _some(given if nested else [given])


def _image(fields: Any, default: int | None) -> int | None:
    named = isinstance(fields, dict) and fields.get("image") is not None
    return int(fields["image"]) if named else default


def _fractions(values: Any, count: int) -> list[float]:
    """Coordinates as fractions of 1. Models also count from 0 to 100, or to 1,000."""
    parts = (str(value).partition("/") for value in values)
    numbers = [float(above) / float(below or 1) for above, _, below in parts]
    if len(numbers) != count or not all(-1 < each <= 1010 for each in numbers):
        raise ValueError
    scale = 1 if max(numbers) <= 1.5 else 100 if max(numbers) <= 100 else 1000
    return [min(max(each / scale, 0), 1) for each in numbers]


def _box(given: Any) -> Box:
    if isinstance(given, dict) and "box_2d" in given:  # Gemini's, which is always to 1,000
        corners = [float(each) for each in given["box_2d"]]
        y0, x0, y1, x1 = _fractions([c / 1000 if max(corners) > 1.5 else c for c in corners], 4)
        given = [x0, y0, x1, y1]
    elif isinstance(given, dict):
        inner = given.get("region") or given.get("box") or given.get("bbox")
        given = inner or given
        given = [given[key] for key in Box._fields] if isinstance(given, dict) else given
    box = box_of(_fractions(given.split(",") if isinstance(given, str) else given, 4))
    if not box.area:
        raise ValueError
    return box


def _mark(fields: Mapping[str, Any], image: int | None) -> Mark:
    x, y = _fractions(fields["at"] if "at" in fields else [fields["x"], fields["y"]], 2)
    text, id = (one_line(str(fields.get(key, "")))[:24] for key in ("text", "id"))
    return Mark(_image(fields, image), x, y, text, id)


def _point(answer: str, image: int | None) -> tuple[Mark, ...]:
    try:
        x, y = _fractions(re.findall(r"\d+\.?\d*|\.\d+", answer[-200:])[-2:], 2)
    except ValueError:
        return ()
    return (Mark(image, x, y),)
