"""All of the routes, behind one guard. A new route is the owner's unless it is under /v1/."""

import asyncio
import logging
import sqlite3
from collections import defaultdict
from contextlib import nullcontext

from aiohttp import web
from aiohttp.typedefs import Handler

from cloud_bridge.access import Revoked
from cloud_bridge.api import announcements, chat, glasses, mcp
from cloud_bridge.page import (
    answers,
    caps,
    data,
    day,
    devices,
    files,
    memories,
    reminders,
    sessions,
    skills,
)
from cloud_bridge.page.forms import SENT_FORMS, SentForms
from cloud_bridge.page.rendering import HEADERS, error_page
from cloud_bridge.services import CALLER, SERVICES, WEARER, Services
from cloud_bridge.storage.devices import Caller
from saccade.errors import SaccadeError

HEALTH_ROUTE = "/healthz"
OPEN_ROUTES = (HEALTH_ROUTE, sessions.SIGN_IN_ROUTE)
PROGRAM_ROUTES = (announcements.ROUTE, mcp.ROUTE)

log = logging.getLogger(__name__)


def make_app(services: Services) -> web.Application:
    app = web.Application(middlewares=[_explain, _guard, _until_revoked])
    app[SERVICES], app[SENT_FORMS] = services, defaultdict(SentForms)
    app.router.add_get(HEALTH_ROUTE, _health)
    page = (sessions, day, answers, reminders, skills, memories, files, data, devices, caps)
    for part in (glasses, announcements, chat, mcp, *page):
        app.add_routes(part.routes)
    app.on_response_prepare.append(_add_headers)
    return app


def _is_page(request: web.Request) -> bool:
    return not (request.path.startswith("/v1/") or request.path == HEALTH_ROUTE)


async def _health(request: web.Request) -> web.Response:
    return web.json_response({"status": "ok"})


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    if request.path in OPEN_ROUTES:
        return await handler(request)
    services, is_page = request.app[SERVICES], _is_page(request)
    caller = request[CALLER] = await (sessions.owner_of if is_page else _bearer_of)(request)
    services.limits.requests.count(caller)
    posts = request.method not in ("GET", "HEAD")
    with services.limits.posts.hold(caller) if posts else nullcontext():
        if posts and is_page:
            await sessions.accept_form(request)
        request[WEARER] = await asyncio.to_thread(services.wearers.get, caller.wearer)
        return await handler(request)


@web.middleware
async def _until_revoked(request: web.Request, handler: Handler) -> web.StreamResponse:
    """End a request whose token or session is revoked while it is open."""
    if (caller := request.get(CALLER)) is None:
        return await handler(request)
    access = request.app[SERVICES].access
    try:
        if sessions.FORM in request:  # it may have been long in coming
            await access.check(caller)
        async with access.watching(caller):
            return await handler(request)
    except Revoked as error:
        if request.writer.output_size and request.transport:  # it is too late for a status
            request.transport.abort()
        challenge = {"WWW-Authenticate": "Form" if _is_page(request) else "Bearer"}
        raise web.HTTPUnauthorized(text=f"{error}\n", headers=challenge) from error


async def _bearer_of(request: web.Request) -> Caller:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    device = await asyncio.to_thread(request.app[SERVICES].devices.find, token.strip())
    if scheme.lower() != "bearer" or device is None or device.role == "owner":
        raise web.HTTPUnauthorized(
            text="the token is missing, wrong or revoked\n", headers={"WWW-Authenticate": "Bearer"}
        )
    if device.role == "program" and not (chat.serves(request) or request.path in PROGRAM_ROUTES):
        raise web.HTTPForbidden(text="a program's token is not for the routes of glasses\n")
    return device


@web.middleware
async def _explain(request: web.Request, handler: Handler) -> web.StreamResponse:
    """A refusal is one line: bare for glasses, in OpenAI's form for programs, or on a page."""
    try:
        try:
            return await handler(request)
        except (SaccadeError, sqlite3.DatabaseError, OSError) as error:
            log.error("Cannot serve %r: %s", request.path, error)
            raise web.HTTPServiceUnavailable(text="the bridge's storage has a fault\n") from error
    except web.HTTPError as refusal:
        if _is_page(request):
            reply = error_page(request, refusal)
        elif chat.serves(request):
            reply = web.json_response(chat.error(refusal), status=refusal.status)
        else:
            raise
        for name in ("Retry-After", "WWW-Authenticate", "Allow", "x-should-retry"):
            if name in refusal.headers:
                reply.headers[name] = refusal.headers[name]
        return reply


async def _add_headers(request: web.Request, reply: web.StreamResponse) -> None:
    reply.headers["Server"] = "saccade"
    for name, value in HEADERS.items() if _is_page(request) else ():  # glasses pay for each byte
        reply.headers.setdefault(name, value)
