"""The interpreter of a skill's expressions.

It walks Python's syntax tree, and allows no attributes, imports or eval.
"""

import ast
import inspect
from collections import ChainMap
from collections.abc import Iterator, Mapping, MutableMapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from saccade.views.limits import ViewError, limited, spend
from saccade.views.values import (
    HELPERS,
    OPERATORS,
    Function,
    bounded,
    is_plane,
    items,
    number,
    numeric,
    reserve_for,
)

MAX_DEPTH = 100
FACTS = ("n", "budget", "n_frames", "n_pages", "duration_s", "fps", "width", "height")
"""The variables that every expression may use."""

_SYNTAX = (
    *(ast.Constant, ast.Name, ast.Load, ast.Store, ast.List, ast.Tuple, ast.Subscript, ast.Slice),
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.In, ast.NotIn, ast.IfExp),
    *(ast.Call, ast.Starred, ast.keyword, ast.ListComp, ast.GeneratorExp, ast.comprehension),
    *OPERATORS,
)

Scope = MutableMapping[str, Any]


@dataclass(frozen=True)
class Vocabulary:
    """The variables, functions and operators that one kind of expression may use.

    `key` is its key in the YAML file. `aliases` are other names for keyword arguments. No line may
    assign to a `fixed` variable.
    """

    key: str
    max_chars: int
    variables: tuple[str, ...]
    functions: Mapping[str, Function] = field(default_factory=dict)
    operators: Mapping[type[ast.AST], Function] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)
    fixed: tuple[str, ...] = ()

    def describe(self) -> str:
        """List the variables and functions, for the prompt of a model that writes expressions."""
        calls = (
            f"{name}({', '.join(_parameters(function))})"
            for name, function in self.functions.items()
        )
        return f"Variables: {' '.join(self.variables)}. Functions: {' '.join(calls) or 'none'}."


def _parameters(function: Function) -> Iterator[str]:
    for each in inspect.signature(function).parameters.values():
        yield str(each.replace(annotation=each.empty))


class Expression:
    """A parsed and checked program: any `name = value` lines, and then its result."""

    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._functions = {**HELPERS, **vocabulary.functions}
        self._operators = {**OPERATORS, **vocabulary.operators}
        self._lines: list[tuple[str, ast.expr]] = []
        self.names: set[str] = set()
        with limited(vocabulary.key):
            known = {*FACTS, *vocabulary.variables}
            *assignments, last = self._parse(text)
            for line in assignments:
                match line:
                    case ast.Assign(targets=[ast.Name(id=name)], value=value):
                        if name in vocabulary.fixed:
                            raise ViewError(f"{name} cannot be given another value")
                        self._check(value, known, 0)
                        self._lines.append((name, value))
                        known.add(name)
                    case _:
                        raise ViewError(f"line {line.lineno} must have the form name = value")
            if not isinstance(last, ast.Expr):
                raise ViewError("the last line must be the result")
            self._check(last.value, known, 0)
            self._result = last.value

    def _parse(self, text: str) -> list[ast.stmt]:
        if len(text) > self._vocabulary.max_chars:
            raise ViewError(f"longer than the limit of {self._vocabulary.max_chars:,} characters")
        try:
            return ast.parse("\n".join(map(str.strip, text.split("\n")))).body or [ast.Pass()]
        except SyntaxError as error:
            raise ViewError(f"line {error.lineno or 1}: {error.msg}") from error
        except (RecursionError, MemoryError) as error:
            raise ViewError("it is nested too deeply") from error

    def _check(self, node: ast.AST, known: set[str], depth: int) -> None:
        if depth > MAX_DEPTH:
            raise ViewError(f"it is nested deeper than the limit of {MAX_DEPTH}")
        if not isinstance(node, _SYNTAX):
            raise ViewError(f"{type(node).__name__} syntax is not allowed")
        children = [*ast.iter_child_nodes(node)]
        match node:
            case ast.Constant(value=value):
                if not isinstance(bounded(value), int | float | str | None):
                    raise ViewError(f"{value!r} is neither a real number nor a word")
            case ast.Name(id=name):
                if name not in known:
                    raise ViewError(f"there is no variable named {name}")
                self.names.add(name)
            case ast.Call(func=ast.Name(id=name), keywords=keywords):
                if name not in self._functions:
                    raise ViewError(f"there is no function named {name}")
                if not all(keyword.arg for keyword in keywords):
                    raise ViewError("** is not allowed in a call")
                children = children[1:]
            case ast.Call(func=callee):
                raise ViewError(f"{type(callee).__name__} syntax cannot be called")
            case ast.ListComp(generators=loops) | ast.GeneratorExp(generators=loops):
                for loop in loops:
                    if not isinstance(loop.target, ast.Name) or loop.is_async:
                        raise ViewError("a comprehension takes one name after each `for`")
                    self._check(loop.iter, known, depth + 1)
                    known = known | {loop.target.id}
                    for condition in loop.ifs:
                        self._check(condition, known, depth + 1)
                children = [node.elt]
        for child in children:
            self._check(child, known, depth + 1)

    def run(self, variables: Mapping[str, Any]) -> Any:
        """Return the result.

        Call it inside `limited`. A callable variable is computed when read.
        """
        scope: Scope = {**dict.fromkeys(FACTS, 0.0), **variables}
        for name, value in self._lines:
            scope[name] = self._value(value, scope)
        return self._value(self._result, scope)

    def _value(self, node: ast.expr, scope: Scope) -> Any:
        spend()
        match node:
            case ast.Constant(value=value):
                return value
            case ast.Name(id=name):
                return bounded(scope[name]()) if callable(scope[name]) else scope[name]
            case ast.List(elts=elements) | ast.Tuple(elts=elements):
                return bounded([self._value(each, scope) for each in elements])
            case ast.ListComp() | ast.GeneratorExp():
                scopes = self._iterations(node.generators, scope)
                return bounded([self._value(node.elt, inner) for inner in scopes])
            case ast.Subscript():
                return self._subscript(items(self._value(node.value, scope)), node.slice, scope)
            case ast.UnaryOp():
                return self._apply(node.op, self._value(node.operand, scope))
            case ast.BinOp():
                left = self._value(node.left, scope)
                return self._apply(node.op, left, self._value(node.right, scope))
            case ast.BoolOp():
                return self._logic(node, scope)
            case ast.Compare():
                return self._compare(node, scope)
            case ast.IfExp():
                return self._choose(node, scope)
            case ast.Call(func=ast.Name(id=name)):
                return self._call(name, node, scope)
        raise ViewError(f"{type(node).__name__} syntax is not allowed here")

    def _iterations(self, loops: list[ast.comprehension], scope: Scope) -> Iterator[Scope]:
        """Yield the scope of each iteration of a comprehension."""
        if not loops:
            yield scope
            return
        loop = loops[0]
        assert isinstance(loop.target, ast.Name)
        for item in items(self._value(loop.iter, scope)):
            spend()
            inner = ChainMap({loop.target.id: item}, scope)
            if all(is_true(self._value(condition, inner)) for condition in loop.ifs):
                yield from self._iterations(loops[1:], inner)

    def _subscript(self, values: list[Any], place: ast.expr, scope: Scope) -> Any:
        def index(node: ast.expr | None) -> int | None:
            return None if node is None else int(number(self._value(node, scope)))

        if isinstance(place, ast.Slice):
            return bounded(values[index(place.lower) : index(place.upper) : index(place.step)])
        return values[index(place) or 0]

    def _apply(self, op: ast.AST, *operands: Any) -> Any:
        match op, operands:
            case ast.Add(), [a, b] if isinstance(a, list) or isinstance(b, list):
                return bounded(
                    [x for each in (a, b) for x in (each if type(each) is list else [each])]
                )
            case ast.Not(), [list(a)]:
                return not a
            case ast.In() | ast.NotIn(), [a, b]:
                spend(len(items(b)) // 32)
                return (number(a) in map(number, b)) == isinstance(op, ast.In)
        reserve_for(operands)
        return bounded(self._operators[type(op)](*map(numeric, operands)))

    def _logic(self, node: ast.BoolOp, scope: Scope) -> Any:
        result = self._value(node.values[0], scope)
        for each in node.values[1:]:
            if is_plane(result):
                result = self._apply(node.op, result, self._value(each, scope))
            elif is_true(result) == isinstance(node.op, ast.And):
                result = self._value(each, scope)
        return result

    def _compare(self, node: ast.Compare, scope: Scope) -> Any:
        result, left = None, self._value(node.left, scope)
        for op, each in zip(node.ops, node.comparators, strict=True):
            right = self._value(each, scope)
            holds, left = self._apply(op, left, right), right
            result = holds if result is None else self._apply(ast.And(), result, holds)
        return result

    def _choose(self, node: ast.IfExp, scope: Scope) -> Any:
        if not is_plane(condition := self._value(node.test, scope)):
            return self._value(node.body if is_true(condition) else node.orelse, scope)
        return bounded(where(condition, *(self._value(n, scope) for n in (node.body, node.orelse))))

    def _call(self, name: str, node: ast.Call, scope: Scope) -> Any:
        function, aliases = self._functions[name], self._vocabulary.aliases
        arguments = []
        for each in node.args:
            if isinstance(each, ast.Starred):
                arguments += items(self._value(each.value, scope))
            else:
                arguments.append(self._value(each, scope))
        keywords = {
            aliases.get(str(each.arg), str(each.arg)): self._value(each.value, scope)
            for each in node.keywords
        }
        reserve_for([*arguments, *keywords.values()])
        return bounded(call(name, function, arguments, keywords))


def call(name: str, function: Function, arguments: list[Any], keywords: Mapping[str, Any]) -> Any:
    try:
        return function(*arguments, **keywords)
    except (TypeError, ViewError) as error:
        raise ViewError(f"{name}: {str(error).split('() ')[-1]}") from error


def is_true(value: Any) -> bool:
    if is_plane(value):
        raise ViewError("a plane is neither true nor false: use where()")
    return bool(value)


def where(c: Any, a: Any, b: Any) -> Any:
    reserve_for([c, a, b])
    if not any(map(is_plane, (c, a, b))):
        return a if number(c) > 0 else b
    return np.where(numeric(c) > 0, *(np.asarray(numeric(v), np.float32) for v in (a, b)))
