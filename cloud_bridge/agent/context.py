"""The record of what the agent's tools may reach in one turn."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import TYPE_CHECKING, Literal

from cloud_bridge.agent.staging import StagedWorkspace
from cloud_bridge.core.calls import OutsideCall, PreparedCall
from cloud_bridge.core.intent import Permission
from cloud_bridge.core.prompt import Picture

if TYPE_CHECKING:
    from cloud_bridge.integrations.mcp_servers import McpServer

ToolsetName = Literal["look", "read_files", "change_files", "change_outside", "camera"]
KeyframeSearch = Callable[[str], Awaitable[Sequence[Picture]]]


class PauseRequested(Exception):
    """The model's call to pause the camera. It ends the turn, so that the pause does not wait."""


@dataclass
class ToolContext:
    """The toolsets that one turn offers, what they work on, and what they have done so far.

    A request about files has a `permission`. `fetched` has the pictures that each call returned.
    `calls` are those to the wearer's MCP `servers`, of which some are `held` for a yes.
    `on_silent` is told, once, of each server that has been `silent`.
    """

    toolsets: Collection[ToolsetName]
    files: StagedWorkspace
    search: KeyframeSearch
    permission: Permission | None = None
    zone: tzinfo | None = None
    fetched: list[Sequence[Picture]] = field(default_factory=list)
    tried_to_change: bool = False
    servers: Sequence["McpServer"] = ()
    calls: list[OutsideCall] = field(default_factory=list)
    held: list[PreparedCall] = field(default_factory=list)
    silent: set[str] = field(default_factory=set)
    on_silent: Callable[[str], None] = lambda _: None

    def report_silent(self, server: str) -> None:
        if server not in self.silent:
            self.silent.add(server)
            self.on_silent(server)

    @property
    def change_requested(self) -> bool:
        return self.permission in ("add", "change")
