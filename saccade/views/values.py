"""What an expression computes with, and its operators.

A value is a number, a word, a list, a picture or a plane. A plane is float32, with the shape
(rows, columns, colours), in which any length may be 1.
"""

import ast
import math
import operator
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

import numpy as np

from saccade.views.limits import MAX_ITEMS, ViewError, hold, reserve, spend

LARGEST = 1e15

Function = Callable[..., Any]


def is_plane(value: Any) -> bool:
    return isinstance(value, np.ndarray)


def number(value: Any) -> float:
    if not isinstance(value, int | float):
        raise ViewError(f"expected a number, and got {type_name(value)}")
    return value


def within(value: Any, low: float, high: float, name: str) -> float:
    if not low <= number(value) <= high:
        raise ViewError(f"{name} must be from {low:g} to {high:g}")
    return float(value)


def items(value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise ViewError(f"expected a list, and got {type_name(value)}")
    return value


def flatten(values: Iterable[Any]) -> list[Any]:
    leaves, waiting = [], [*values][::-1]
    while waiting:
        spend()
        if isinstance(value := waiting.pop(), list):
            waiting += value[::-1]
        else:
            leaves.append(value)
    return leaves


def type_name(value: Any) -> str:
    names = {int: "a number", float: "a number", bool: "a number", str: "a word", list: "a list"}
    return names.get(type(value), "a plane" if is_plane(value) else "no number, word or list")


def bounded(value: Any) -> Any:
    """Return a newly computed value, having checked it against the limits."""
    if isinstance(value, np.generic):
        value = value.item()
    if is_plane(value):
        return hold(value.astype(np.float32, copy=False))
    if isinstance(value, int | float) and not abs(value) <= LARGEST:
        raise ViewError(f"a number is undefined, or larger than the limit of {LARGEST:g}")
    if isinstance(value, list) and len(flatten(value)) > MAX_ITEMS:
        raise ViewError(f"a list is longer than the limit of {MAX_ITEMS:,}")
    return value


def reserve_for(operands: Iterable[Any], copies: int = 2) -> None:
    """Check that there is memory for `copies` planes of the operands' broadcast shape."""
    if shapes := [each.shape for each in operands if is_plane(each)]:
        reserve(4 * copies * math.prod(np.broadcast_shapes(*shapes)))


def numeric(value: Any) -> Any:
    return value if is_plane(value) else number(value)


OPERATORS: dict[type[ast.AST], Function] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    **dict.fromkeys((ast.And, ast.BitAnd), lambda a, b: (a != 0) & (b != 0)),
    **dict.fromkeys((ast.Or, ast.BitOr), lambda a, b: (a != 0) | (b != 0)),
    **dict.fromkeys((ast.Not, ast.Invert), lambda a: a == 0),
}


def _extreme(of_numbers: Function, of_planes: Function) -> Function:
    def extreme(*values: Any) -> Any:
        leaves = [*map(numeric, flatten(values))]
        reserve_for(leaves)
        return reduce(of_planes, leaves) if any(map(is_plane, leaves)) else of_numbers(leaves)

    return extreme


def _round(x: Any, digits: Any = 0) -> Any:
    places = int(within(digits, -15, 15, "digits"))
    return np.round(x, places) if is_plane(x) else round(number(x), places or None)


def _range(*bounds: Any) -> list[int]:
    return [*range(*(int(number(bound)) for bound in bounds))[: MAX_ITEMS + 1]]


HELPERS: dict[str, Function] = {
    "int": lambda x: np.trunc(x) if is_plane(x) else int(number(x)),
    "float": lambda x: x if is_plane(x) else float(number(x)),
    "round": _round,
    "abs": lambda x: abs(numeric(x)),
    "len": lambda x: len(items(x)),
    "range": _range,
    **dict.fromkeys(("min", "minimum"), _extreme(min, np.minimum)),
    **dict.fromkeys(("max", "maximum"), _extreme(max, np.maximum)),
}
