"""The owner's MCP servers and Home Assistant, and which wearers may use each."""

import asyncio
import logging
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from cloud_bridge.integrations.home_assistant import NAME, HomeFault, home_session
from cloud_bridge.settings import BridgeSettings, HomeAssistantSettings
from cloud_bridge.storage.devices import DeviceRegistry, plain_name

if TYPE_CHECKING:
    from cloud_bridge.integrations.mcp_servers import McpServer

log = logging.getLogger(__name__)


class Integrations:
    """The systems that the settings name. One that names no wearers is for a bridge's only one."""

    def __init__(self, settings: BridgeSettings, devices: DeviceRegistry) -> None:
        self._settings, self._devices = settings, devices
        self._servers: list[McpServer] = []

    async def start(self) -> None:
        """Check the settings, and say in the log what is wrong. The bridge runs regardless."""
        home, servers = self._settings.home_assistant, self._settings.mcp
        if servers:
            module = await asyncio.to_thread(import_module, f"{__package__}.mcp_servers")
            self._servers = [module.McpServer(each) for each in servers]
        named = {f"the MCP server {each.name}": each.wearers for each in servers}
        named |= {NAME: home.wearers} if home.url else {}
        known = await asyncio.to_thread(self._devices.wearers) if named else []
        for name, wearers in named.items():
            if not wearers and len(known) > 1:
                log.warning("Nobody can use %s: name its wearers, of %s", name, ", ".join(known))
            if strangers := {*map(plain_name, wearers)} - {*known}:
                log.warning("No wearer is paired as %s, for %s", ", ".join(strangers), name)
        if home.url:
            await _check(home)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            for server in self._servers:
                group.create_task(server.run())

    async def servers_of(self, wearer: str) -> "list[McpServer]":
        return [s for s in self._servers if await self._admits(s.settings.wearers, wearer)]

    async def home_of(self, wearer: str) -> HomeAssistantSettings | None:
        home = self._settings.home_assistant
        return home if home.url and await self._admits(home.wearers, wearer) else None

    async def _admits(self, named: Sequence[str], wearer: str) -> bool:
        if named:
            return wearer in map(plain_name, named)
        return await asyncio.to_thread(self._devices.wearers) == [wearer]


async def _check(settings: HomeAssistantSettings) -> None:
    try:
        async with home_session(settings) as session:
            await session.dry_run(["turn on the lights"])
        log.info("%s %s is at %s", NAME, session.version, settings.url)
    except HomeFault as fault:
        log.error("The home cannot be controlled until this is mended: %s", fault)
