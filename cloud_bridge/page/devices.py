"""The page that pairs and revokes devices, and shows how each is doing."""

import time

from aiohttp import web

from cloud_bridge.page.context import PageContext, PageRoutes, found, go_to
from cloud_bridge.setup_file import FILE_NAME as SETUP_NAME
from cloud_bridge.setup_file import setup_text
from cloud_bridge.storage.devices import Role, plain_name
from saccade.errors import SaccadeError

MAX_DEVICES = 50

routes = PageRoutes()


@routes.page("/devices")
def _list(context: PageContext) -> web.Response:
    wearer, devices = context.wearer, context.devices()
    return context.show(
        "devices",
        devices=sorted(devices.values(), key=lambda each: each.revoked),
        contacts=wearer.device_status.all(),
        due={name: len(wearer.erasures.due_on(name)) for name in devices},
        bank=wearer.bank().version,
        now=time.time(),
    )


@routes.action("/devices", on_error=_list)
def _pair(context: PageContext) -> web.Response:
    name, own, devices = plain_name(context["name"]), context.devices(), context.services.devices
    if name not in own and len(own) >= MAX_DEVICES:
        raise SaccadeError(f"a wearer has up to {MAX_DEVICES} names: use a revoked one again")
    if name not in own and any(each.name == name for each in devices.all()):
        raise SaccadeError(f"the name {name} is taken: choose another")
    role: Role = "program" if context["role"] == "program" else "glasses"
    token = devices.pair(name, context.owner.wearer, role, by_owner=True)
    server = context.services.settings.server
    url = server.public_url or context.origin or server.address(server.port)
    return context.show(
        "paired",
        name=name,
        token=token,
        url=url,
        guessed=not server.public_url,
        setup=None if role == "program" else setup_text(url, token, None).replace("\n", "\r\n"),
        setup_name=SETUP_NAME,
    )


@routes.action("/devices/{device}/revoke", on_error=_list)
def _revoke(context: PageContext) -> web.Response:
    device = found(context.devices().get(context["device"]), "device")
    if not context["sure"]:
        raise SaccadeError(f"tick the box to revoke {device.name}")
    context.services.devices.revoke(device.name)
    return go_to("/devices", done="revoked")
