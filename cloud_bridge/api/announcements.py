"""The routes of announcements: the socket on which glasses listen, and the one for programs."""

import asyncio
import sqlite3
from contextlib import ExitStack, suppress

from aiohttp import WSMsgType, web
from pydantic import BaseModel, Field, ValidationError

from cloud_bridge.announcing.announcer import (
    EXPIRY_S,
    MAX_EXPIRY_S,
    Listener,
    TooManyWaiting,
    mark_spoken,
)
from cloud_bridge.limits import read_body
from cloud_bridge.services import CALLER, SERVICES, WEARER
from saccade import wire
from saccade.errors import SaccadeError, describe

ROUTE = "/v1/announce"
MAY_NOT_ANNOUNCE = "this token may not announce: pair a program with --announce"
_MAX_BODY_BYTES = 16_000

routes = web.RouteTableDef()


class _Message(BaseModel):
    """A program's request. Other keys, such as the `title` of a notification, are ignored."""

    message: str
    expires_s: float = Field(default=EXPIRY_S, ge=1, le=MAX_EXPIRY_S)


@routes.post(ROUTE)
async def _announce(request: web.Request) -> web.Response:
    services, caller, wearer = request.app[SERVICES], request[CALLER], request[WEARER]
    if not caller.may_announce:
        raise web.HTTPForbidden(text=f"{MAY_NOT_ANNOUNCE}\n")
    body = await read_body(request, _MAX_BODY_BYTES)
    await services.access.check(caller)
    try:
        asked = _Message.model_validate_json(body)
        new = await services.announcer.announce(wearer, caller.name, asked.message, asked.expires_s)
    except ValidationError as fault:
        raise web.HTTPBadRequest(text=f"{describe(fault)}\n") from fault
    except TooManyWaiting as fault:
        raise web.HTTPTooManyRequests(text=f"{fault}\n", headers={"Retry-After": "60"}) from fault
    except SaccadeError as fault:
        raise web.HTTPBadRequest(text=f"{fault}\n") from fault
    listening = services.announcer.is_listening(wearer)
    return web.json_response({"id": new.id, "expires": new.expires, "listening": listening})


@routes.get(wire.ANNOUNCEMENTS_ROUTE)
async def _listen(request: web.Request) -> web.WebSocketResponse:
    socket = web.WebSocketResponse(
        max_msg_size=_MAX_BODY_BYTES, compress=False, receive_timeout=3 * wire.PING_S, timeout=1
    )
    await socket.prepare(request)
    announcer = request.app[SERVICES].announcer
    with announcer.listening(request[WEARER], request[CALLER].name) as listener:
        serving = asyncio.create_task(_serve(request, socket, listener))
        replaced = asyncio.create_task(listener.replaced.wait())
        try:
            await asyncio.wait([serving, replaced], return_when=asyncio.FIRST_COMPLETED)
        finally:
            serving.cancel()
            replaced.cancel()
    await socket.close()
    return socket


async def _serve(request: web.Request, socket: web.WebSocketResponse, listener: Listener) -> None:
    """Answer each Ready with the next announcement. After a fault, the glasses connect again."""
    services, caller = request.app[SERVICES], request[CALLER]
    faults = (TimeoutError, ConnectionError, SaccadeError, sqlite3.DatabaseError, web.HTTPError)

    async def offer() -> None:
        try:
            announcement = await services.announcer.next_for(listener)
            await services.access.check(caller)
            await socket.send_bytes(wire.pack(announcement))
        except faults:
            listener.replaced.set()

    with suppress(*faults), ExitStack() as offering:
        async for frame in socket:
            services.limits.requests.count(caller)
            if frame.type is not WSMsgType.BINARY:
                continue
            if isinstance(ready := wire.unpack(wire.FromListener, frame.data).root, wire.Ready):
                offering.close()
                if ready.spoken:
                    await asyncio.to_thread(mark_spoken, listener.wearer, ready.spoken)
                offering.callback(asyncio.create_task(offer()).cancel)
