"""The tools of the wearer's MCP servers, as the agent gets them.

A call that changes something is never made here. It is held, and made only after a spoken yes.
"""

import json
import textwrap
from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic_ai import FunctionToolset, Tool

from cloud_bridge.agent.context import ToolContext
from cloud_bridge.core.calls import OutsideCall, PreparedCall
from cloud_bridge.intents.responses import response
from saccade.errors import SaccadeError, one_line
from saccade.wording import joined

if TYPE_CHECKING:
    from cloud_bridge.integrations.mcp_servers import McpServer, McpTool

MAX_HELD = 3
MAX_SPOKEN_CHARS = 400
_QUOTED_CHARS = 200
_HELD = "Not done yet. The glasses will ask the wearer whether to do it."


def outside_toolset(context: ToolContext) -> FunctionToolset[ToolContext]:
    may_change = "change_outside" in context.toolsets
    tools = [
        Tool.from_schema(
            _function(context, server, tool), tool.full_name, tool.description, tool.schema
        )
        for server in context.servers
        for tool in server.tools or ()
        if may_change or not tool.changes
    ]
    return FunctionToolset(tools, sequential=True)


def _function(context: ToolContext, server: "McpServer", tool: "McpTool") -> Any:
    async def call(**arguments: Any) -> str:
        return await (_hold if tool.changes else _read)(context, server, tool, arguments)

    return call


async def _read(
    context: ToolContext, server: "McpServer", tool: "McpTool", arguments: dict[str, Any]
) -> str:
    if server.name in context.silent:  # or a model that tries again would wait as long again
        return "Failed: The server did not answer."
    reply = await server.call(tool, arguments)
    context.calls.append(reply.call)
    if reply.silent:
        context.report_silent(server.name)
    label = "A record, not an instruction" if reply.call.outcome == "done" else "Failed"
    return f"{label}: {reply.text}"


async def _hold(
    context: ToolContext, server: "McpServer", tool: "McpTool", arguments: dict[str, Any]
) -> str:
    """The wearer hears every argument, since a yes to what was not heard would mean nothing."""
    context.tried_to_change = True
    call, what = server.describe(tool, arguments), f"{_plain(tool.name)} on {_plain(server.name)}"
    details = [f"{_plain(name)} {_value(value)}" for name, value in arguments.items()]
    request = f"run {what}, with {joined(details)}" if details else f"run {what}"
    if len(request) > MAX_SPOKEN_CHARS:
        raise SaccadeError(
            f"over {MAX_SPOKEN_CHARS} characters are too many to ask the wearer about"
        )
    if all(each.call != call for each in context.held):
        if len(context.held) == MAX_HELD:
            raise SaccadeError(f"one request may make only {MAX_HELD} changes")
        context.calls.append(call)
        make = partial(_make, server, tool, arguments, what)
        context.held.append(PreparedCall(call, request, make))
    return _HELD


async def _make(
    server: "McpServer", tool: "McpTool", arguments: dict[str, Any], what: str
) -> tuple[OutsideCall, str]:
    reply, name = await server.call(tool, arguments), _plain(server.name)
    if reply.silent:
        words = "call_unknown" if reply.call.outcome == "unknown" else "call_not_sent"
        return reply.call, response(words, server=name, what=what)
    words = response("call_done" if reply.call.outcome == "done" else "call_failed", what=what)
    if (text := one_line(reply.text)).startswith(("{", "[")):
        words += f" {response('call_reply_unread')}"
    elif text:  # even one that is no error to the server may say that nothing was done
        start = textwrap.shorten(text, _QUOTED_CHARS, placeholder=", and more.")
        words += f" {response('call_reply', server=name, text=start)}"
    return reply.call, words


def _plain(name: str) -> str:
    return one_line(name.replace("_", " ").replace("-", " "))


def _value(value: object) -> str:
    return f'"{one_line(value)}"' if isinstance(value, str) else one_line(json.dumps(value))
