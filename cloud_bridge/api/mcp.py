"""The route at which the bridge is an MCP server, for the assistants of a program's token."""

import asyncio
from importlib import import_module
from typing import TYPE_CHECKING

from aiohttp import web

from cloud_bridge.limits import read_body
from cloud_bridge.services import CALLER, SERVICES, WEARER

if TYPE_CHECKING:
    from cloud_bridge.api.mcp_tools import DayTools

ROUTE = "/v1/mcp"
MAX_BODY_BYTES = 100_000
DEADLINE_S = 340  # a question may take as long as any turn

routes = web.RouteTableDef()


@routes.post(ROUTE)
async def _mcp(request: web.Request) -> web.Response:
    services, caller = request.app[SERVICES], request[CALLER]
    if caller.role != "program":
        raise web.HTTPForbidden(text="this needs a program's token\n")
    body = await read_body(request, MAX_BODY_BYTES)
    module = await asyncio.to_thread(import_module, f"{__package__}.mcp_tools")  # the SDK is slow
    tools: DayTools = await asyncio.to_thread(module.DayTools, services, caller, request[WEARER])
    try:
        async with asyncio.timeout(DEADLINE_S):
            reply = await tools.serve(dict(request.headers), body)
    except TimeoutError as error:
        raise web.HTTPServiceUnavailable(text="the request took too long\n") from error
    await services.access.check(caller)
    await asyncio.to_thread(request[WEARER].device_status.note, caller.name, 0)
    kind = {"Content-Type": reply.headers.get("Content-Type", "application/json")}
    return web.Response(status=reply.status_code, body=reply.content, headers=kind)
