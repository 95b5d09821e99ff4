"""A bounded parser for YAML that a person or a language model wrote."""

from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from saccade.errors import SaccadeError, describe

MAX_DEPTH = 20

M = TypeVar("M", bound=BaseModel)


class _Loader(yaml.SafeLoader):
    """A YAML loader that refuses deep nesting, repeated keys and aliases, which can explode."""

    _depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise SaccadeError("aliases (*name) are not allowed: write the value out")
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise SaccadeError(f"it is nested deeper than the limit of {MAX_DEPTH}")
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen = set()
        for key in (str(key.value) for key, _ in node.value):
            if key in seen:
                raise SaccadeError(f"{key} is set twice")
            seen.add(key)
        return super().construct_mapping(node, deep)


def parse_yaml(kind: type[M], text: str, name: str, context: Any = None) -> M:
    """Parse and validate `text`, calling it `name` in errors.

    A key with no value has its default.
    """
    try:
        fields = yaml.load(text, _Loader)
        if not isinstance(fields, dict | None):
            raise SaccadeError("it must be lines of the form `key: value`")
        given = {key: value for key, value in (fields or {}).items() if value is not None}
        return kind.model_validate(given, context=context)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise SaccadeError(f"{name}, line {line}: {error.problem}") from error
    except ValidationError as error:
        raise SaccadeError(f"{name}: {describe(error)}") from error
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, TypeError) as error:
        raise SaccadeError(f"{name} is not valid YAML: {error}") from error
    except SaccadeError as error:
        raise SaccadeError(f"{name}: {error}") from error
