"""The record of what the agent's tools may reach in one turn."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Literal

from cloud_bridge.agent.staging import StagedWorkspace
from cloud_bridge.core.intent import Permission
from cloud_bridge.core.prompt import Picture

ToolsetName = Literal["look", "read_files", "change_files", "camera"]
KeyframeSearch = Callable[[str], Awaitable[Sequence[Picture]]]


class PauseRequested(Exception):
    """The model's call to pause the camera. It ends the turn, so that the pause does not wait."""


@dataclass
class ToolContext:
    """The toolsets that one turn offers, what they work on, and what they have done so far.

    A request about files has a `permission`. `fetched` has the pictures that each call returned.
    """

    toolsets: Collection[ToolsetName]
    files: StagedWorkspace
    search: KeyframeSearch
    permission: Permission | None = None
    zone: tzinfo | None = None
    fetched: list[Sequence[Picture]] = field(default_factory=list)
    tried_to_change: bool = False

    @property
    def change_requested(self) -> bool:
        return self.permission in ("add", "change")
