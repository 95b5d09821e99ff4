"""The owner's sessions: signing in and out, and the check against another site's forms."""

import asyncio
import hashlib
import hmac
import ipaddress
import re
from urllib.parse import parse_qsl, urlsplit

from aiohttp import web

from cloud_bridge.limits import read_body
from cloud_bridge.page.addresses import Addresses
from cloud_bridge.page.rendering import CSRF, render
from cloud_bridge.services import SERVICES
from cloud_bridge.storage.devices import SESSION_S, Caller

SIGN_IN_ROUTE = "/sign-in"
_SIGN_OUT_ROUTE = "/sign-out"
COOKIE = "saccade_session"
MAX_FORM_BYTES = 2_000_000
FORM = web.RequestKey("form", dict[str, str])
_SIGN_IN_BYTES = 2000
_MAX_FIELDS = 30

routes = web.RouteTableDef()


async def owner_of(request: web.Request) -> Caller:
    session = request.cookies.get(_cookie(request), "")
    if (owner := await asyncio.to_thread(request.app[SERVICES].devices.signed_in, session)) is None:
        posted = request.method == "POST" and request.path != _SIGN_OUT_ROUTE
        raise _unknown("you are signed out, so nothing was changed" if posted else "")
    request[CSRF] = hmac.new(session.encode(), b"form", hashlib.sha256).hexdigest()
    return owner


async def accept_form(request: web.Request) -> None:
    form = request[FORM] = await _read_form(request, MAX_FORM_BYTES)
    if not hmac.compare_digest(form.get("csrf", "").encode(), request[CSRF].encode()):
        raise web.HTTPForbidden(text="that form is from another session: load its page again")


@routes.get(SIGN_IN_ROUTE)
async def _offer(request: web.Request) -> web.Response:
    """A link may fill in the key, as the demo's does. Only the button signs in."""
    return render("sign-in", url=Addresses.of(request), key=request.query.get("key", "")[:100])


@routes.post(SIGN_IN_ROUTE)
async def _sign_in(request: web.Request) -> web.Response:
    services = request.app[SERVICES]
    services.limits.sign_ins.count(_network_of(request))
    key = (await _read_form(request, _SIGN_IN_BYTES)).get("key", "").strip()
    if (session := await asyncio.to_thread(services.devices.sign_in, key)) is None:
        raise _unknown("that is not an owner's key, or it has been replaced")
    url = Addresses.of(request)
    reply = url.redirect("/")
    # Behind a proxy, only the browser knows that it used TLS.
    secure = request.secure or request.headers.get("Origin", "").startswith("https:")
    reply.set_cookie(
        _cookie(request),
        session,
        max_age=SESSION_S,
        path=url.root or "/",
        httponly=True,
        samesite="Lax",
        secure=secure,
    )
    return reply


@routes.post(_SIGN_OUT_ROUTE)
async def _sign_out(request: web.Request) -> web.Response:
    url, name = Addresses.of(request), _cookie(request)
    await asyncio.to_thread(request.app[SERVICES].devices.sign_out, request.cookies[name])
    reply = url.redirect(SIGN_IN_ROUTE)
    reply.del_cookie(name, path=url.root or "/")
    return reply


def _cookie(request: web.Request) -> str:
    """The cookie's name has the sub-path in it, since that of a bridge above is sent here too."""
    return COOKIE + re.sub(r"\W", "_", Addresses.of(request).root)


def _unknown(cause: str) -> web.HTTPUnauthorized:
    return web.HTTPUnauthorized(text=cause, headers={"WWW-Authenticate": "Form"})


async def _read_form(request: web.Request, most_bytes: int) -> dict[str, str]:
    if not _is_from_here(request):
        raise web.HTTPForbidden(text="that form was sent from another site")
    body = await read_body(request, most_bytes)
    try:
        fields = await asyncio.to_thread(
            parse_qsl, body.decode(), True, errors="strict", max_num_fields=_MAX_FIELDS
        )
    except ValueError as error:
        raise web.HTTPBadRequest(text="that is not one of this page's forms") from error
    return {name: text.removeprefix("\ufeff").replace("\r\n", "\n") for name, text in fields}


def _is_from_here(request: web.Request) -> bool:
    """Browsers send Sec-Fetch-Site only over TLS or to localhost, and otherwise Origin."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site in ("same-origin", "none")
    public = urlsplit(request.app[SERVICES].settings.server.public_url or "").netloc
    origin = request.headers.get("Origin")
    return origin is None or origin.partition("://")[2] in filter(None, (request.host, public))


def _network_of(request: web.Request) -> str:
    """A proxy on this machine names the client last. One IPv6 client has a whole /64."""
    try:
        address = ipaddress.ip_address(request.remote or "")
        if address.is_loopback and (named := request.headers.get("X-Forwarded-For")):
            address = ipaddress.ip_address(named.rpartition(",")[2].strip())
    except ValueError:
        return ""
    address = getattr(address, "ipv4_mapped", None) or address
    return str(address) if address.version == 4 else address.exploded[:19]
