"""The one exception that reaches a person as a line of text instead of a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError


class SaccadeError(Exception):
    """An expected error, whose message names its cause. `spoken` is what the wearer hears."""

    def __init__(self, message: str, spoken: str = "Something went wrong.") -> None:
        super().__init__(one_line(message))
        self.spoken = spoken


def one_line(text: str) -> str:
    """Make text from anywhere safe for a terminal, a log or a voice."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def describe(error: ValidationError) -> str:
    """Name the first few invalid fields. Their values are left out, since one may be a token."""
    faults = []
    for fault in error.errors()[:3]:
        cause = {"extra_forbidden": "unknown key", "missing": "missing"}.get(
            fault["type"], fault["msg"].removeprefix("Value error, ")
        )
        if fault["type"] == "too_short" and not fault["ctx"]["actual_length"]:
            cause = "empty"
        field = ".".join(map(str, fault["loc"]))
        faults.append(f"{field}: {cause}" if field else cause)
    return "; ".join(faults)


@contextmanager
def validating(place: object = None) -> Iterator[None]:
    """Raise a SaccadeError for invalid fields, after the `place` that they came from if given."""
    try:
        yield
    except ValidationError as error:
        raise SaccadeError(f"{place}: {describe(error)}" if place else describe(error)) from error
