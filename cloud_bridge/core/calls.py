"""The records of calls to the owner's other systems: an MCP server, or Home Assistant."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

MAX_KEPT_CHARS = 2000

CallOutcome = Literal["done", "failed", "unknown", "held"]
"""It was carried out; it was refused or never sent; no reply came; it awaited a yes."""


@dataclass(frozen=True)
class OutsideCall:
    """One stored call, with the start of its `result`. It `changes` something, or only reads."""

    server: str
    tool: str
    arguments: str
    changes: bool
    outcome: CallOutcome = "held"
    result: str = ""

    @property
    def may_have_changed(self) -> bool:
        return self.changes and self.outcome in ("done", "unknown")


@dataclass(frozen=True)
class PreparedCall:
    """A call that changes something, and has yet to be made.

    `request` is its wording after "Shall I". `make` makes it, and gives it with its outcome and the
    words that report that.
    """

    call: OutsideCall
    request: str
    make: Callable[[], Awaitable[tuple[OutsideCall, str]]]
