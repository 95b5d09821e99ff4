"""The connection to one of the owner's MCP servers, through pydantic-ai's client.

Import it only if there is a server, since the client is slow to load.
"""

import asyncio
import json
import logging
import math
import os
import re
import time
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, replace
from typing import Any

from fastmcp.client.transports import StdioTransport
from fastmcp.exceptions import ToolError
from mcp import MCPError, types
from pydantic_ai import BinaryContent, ToolReturn
from pydantic_ai.mcp import MCPToolset

from cloud_bridge.core.calls import MAX_KEPT_CHARS, CallOutcome, OutsideCall
from cloud_bridge.jobs.waiting import wait_for
from cloud_bridge.settings import McpServerSettings
from saccade.errors import one_line

MAX_TOOLS = 64
MAX_DESCRIPTION_CHARS, MAX_SCHEMA_CHARS = 1000, 8000
MAX_RESULT_CHARS = 20_000
START_S = 60  # the likes of npx first download the server
RETRY_S, LONGEST_RETRY_S = 2.0, 300.0
CONNECTING_S = 3  # of the bridge's start, in which a question waits for its servers
LISTING_S = 60
NAMED_EVERY_S = 600
_CLOSING_S = 10
# Any other error may come from a proxy or the client, after the tool has done its work.
_REFUSALS = (types.INVALID_PARAMS, types.METHOD_NOT_FOUND)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class McpTool:
    """A server's tool. The model knows it by its `full_name`, which begins with the server's."""

    name: str
    full_name: str
    description: str
    schema: dict[str, Any]
    changes: bool


@dataclass(frozen=True)
class McpReply:
    """A call with its outcome, and all of the result that a model may read.

    If the server was `silent`, the call did not reach it or was not answered.
    """

    call: OutsideCall
    text: str
    silent: bool = False


class McpServer:
    """A server that `run` keeps connected, so that no turn waits for it unless it calls a tool.

    `tools` are those that it last listed, and None until it first has.
    """

    def __init__(self, settings: McpServerSettings) -> None:
        self.name, self.settings = settings.name, settings
        self.tools: list[McpTool] | None = None
        self._listed: list[types.Tool] | None = None
        self._tried, self._made_at = asyncio.Event(), time.monotonic()
        self._named_at: dict[str, float] = {}
        self._toolset: MCPToolset[None] | None = None
        self._up, self._broken, self._wanted = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self._last_fault, self._calls = "", 0

    async def run(self) -> None:
        wait_s = RETRY_S
        while True:
            try:
                await self._stay_connected()
                wait_s = RETRY_S
            except Exception as error:  # whatever a stranger's program does must stop nothing else
                if (fault := _cause(error)) != self._last_fault:
                    keys = "url and token" if self.settings.url else "command and env"
                    log.warning(
                        "The MCP server %s is down: %s. Check its %s", self.name, fault, keys
                    )
                self._last_fault, wait_s = fault, min(2 * wait_s, LONGEST_RETRY_S)
                self._wanted.clear()
            self._tried.set()
            await wait_for(self._wanted, wait_s)

    async def is_newly_missed(self, wearer: str) -> bool:
        """Whether its tools are not known, and this wearer has not lately been told so."""
        await wait_for(self._tried, self._made_at + CONNECTING_S - time.monotonic())
        if self.tools is not None:
            return False
        self._wanted.set()
        if time.monotonic() < self._named_at.get(wearer, -math.inf) + NAMED_EVERY_S:
            return False
        self._named_at[wearer] = time.monotonic()
        return True

    def describe(self, tool: McpTool, arguments: dict[str, Any]) -> OutsideCall:
        text = json.dumps(arguments, ensure_ascii=False)
        return OutsideCall(self.name, tool.name, one_line(text[:MAX_KEPT_CHARS]), tool.changes)

    async def call(self, tool: McpTool, arguments: dict[str, Any]) -> McpReply:
        """Call a tool within the server's deadline. It raises nothing."""
        call, sent = self.describe(tool, arguments), False

        def reply(outcome: CallOutcome, text: str, silent: bool = False) -> McpReply:
            text = text.encode(errors="replace").decode()
            cut = (
                f"{text[:MAX_RESULT_CHARS]}\n[The rest is cut.]"
                if text[MAX_RESULT_CHARS:]
                else text
            )
            return McpReply(
                replace(call, outcome=outcome, result=text[:MAX_KEPT_CHARS]), cut, silent
            )

        self._calls += 1
        try:
            async with asyncio.timeout(self.settings.timeout_s):
                toolset, sent = await self._answering(), True
                result = await toolset.direct_call_tool(tool.name, arguments)
                text = await asyncio.to_thread(_as_text, result)
                return reply("failed" if _reports_failure(result) else "done", text)
        except Exception as error:
            if sent and _is_refusal(error):
                return reply("failed", str(error))
            log.warning("The MCP server %s did not answer: %s", self.name, _cause(error))
            if self._calls == 1:  # or another's call would be cut off
                self._disconnect(self._toolset)
        finally:
            self._calls -= 1
        return reply("unknown" if sent else "failed", "The server did not answer.", silent=True)

    async def _answering(self) -> MCPToolset[None]:
        """A connection that has just worked, since the server may have died or been restarted.

        To list the tools is harmless, so that can be tried again where a call cannot.
        """
        try:
            await self._list_tools(toolset := await self._connected())
        except Exception:
            self._disconnect(toolset)
            return await self._connected()
        return toolset

    async def _list_tools(self, toolset: MCPToolset[None]) -> None:
        if (listed := await toolset.list_tools()) != self._listed:
            self._listed, self.tools = listed, self._usable(listed)
            log.info("The MCP server %s has %d tools", self.name, len(self.tools))

    async def _connected(self) -> MCPToolset[None]:
        while self._toolset is None:
            self._wanted.set()
            await self._up.wait()
        return self._toolset

    def _disconnect(self, toolset: MCPToolset[None] | None) -> None:
        if toolset is not None and toolset is self._toolset:
            self._toolset = None
            self._up.clear()
            self._broken.set()

    async def _stay_connected(self) -> None:
        toolset, stack = await asyncio.to_thread(self._make_toolset), AsyncExitStack()
        try:
            async with asyncio.timeout(START_S):
                await stack.enter_async_context(toolset)
                await self._list_tools(toolset)
            self._toolset, self._last_fault = toolset, ""
            self._broken.clear()
            self._wanted.clear()
            self._up.set()
            self._tried.set()
            while not await wait_for(self._broken, LISTING_S):
                if not self._calls:  # a server may do only one thing at a time
                    async with asyncio.timeout(START_S):
                        await self._list_tools(toolset)
        finally:
            self._disconnect(toolset)
            # A close that is cancelled would leave the server's program running.
            closing = asyncio.create_task(_close(stack, toolset))
            try:
                await asyncio.wait([closing], timeout=_CLOSING_S)
            except asyncio.CancelledError:
                await asyncio.wait([closing], timeout=_CLOSING_S)
                raise

    def _make_toolset(self) -> MCPToolset[None]:
        settings = self.settings
        options: dict[str, Any] = {"tool_error_behavior": "error", "cache_tools": False}
        if settings.url:
            headers = {"Authorization": f"Bearer {settings.token}"} if settings.token else None
            return MCPToolset(settings.url, headers=headers, init_timeout=START_S, **options)
        program, *arguments = map(os.path.expanduser, settings.command)
        transport = StdioTransport(program, arguments, env=settings.env, keep_alive=False)
        return MCPToolset(transport, init_timeout=START_S, **options)

    def _usable(self, listed: list[types.Tool]) -> list[McpTool]:
        """The tools within the limits. A server's own word that one is harmless is ignored."""
        marked, tools = self.settings.read_only, dict[str, McpTool]()
        for each in listed:
            full_name = re.sub(r"[^A-Za-z0-9_]", "_", f"{self.name}__{each.name}")[:64]
            schema = {key: value for key, value in each.input_schema.items() if value is not None}
            if full_name in tools:
                log.warning("The tool %r of %s is left out, for its name", full_name, self.name)
            elif len(tools) == MAX_TOOLS or len(json.dumps(schema)) > MAX_SCHEMA_CHARS:
                log.warning("The tool %r of %s is left out, for a limit", full_name, self.name)
            else:
                reads = marked if isinstance(marked, bool) else each.name in marked
                description = (each.description or "")[:MAX_DESCRIPTION_CHARS]
                tools[full_name] = McpTool(each.name, full_name, description, schema, not reads)
        for name in set() if isinstance(marked, bool) else {*marked} - {e.name for e in listed}:
            log.warning("The MCP server %s has no tool %r, which read_only names", self.name, name)
        return [*tools.values()]


async def _close(entered: AsyncExitStack, toolset: MCPToolset[None]) -> None:
    with suppress(Exception):
        await entered.aclose()
    with suppress(Exception):
        await toolset.client.close()  # type: ignore[no-untyped-call]


def _is_refusal(error: Exception) -> bool:
    return isinstance(error, ToolError) or (isinstance(error, MCPError) and error.code in _REFUSALS)


def _reports_failure(result: object) -> bool:
    """Whether it is like {"ok": false}, which many servers give in place of an error."""
    result = result.return_value if isinstance(result, ToolReturn) else result
    return isinstance(result, dict) and (
        bool(result.get("error")) or any(result.get(key) is False for key in ("ok", "success"))
    )


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return "it took too long" if isinstance(error, TimeoutError) else one_line(str(error))[:300]


def _as_text(result: object) -> str:
    if isinstance(result, ToolReturn):
        return _as_text(result.return_value)
    if isinstance(result, BinaryContent):
        return "[A file is left out.]"
    if isinstance(result, str) or result is None:
        return result or ""
    if isinstance(result, list) and all(isinstance(e, str | BinaryContent) for e in result):
        return "\n".join(map(_as_text, result))

    def written(part: object) -> str:
        return _as_text(part) if isinstance(part, BinaryContent) else str(part)

    return json.dumps(result, ensure_ascii=False, default=written)
