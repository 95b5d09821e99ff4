"""The page that pairs and revokes devices, and shows how each is doing."""

import time

from aiohttp import web

from cloud_bridge.page.actions import PageRoutes
from cloud_bridge.page.context import PageContext, Shown, found
from cloud_bridge.page.forms import digest_of
from cloud_bridge.setup_file import FILE_NAME as SETUP_NAME
from cloud_bridge.setup_file import card_warnings, is_plain, setup_text
from cloud_bridge.storage.devices import Role, plain_name
from cloud_bridge.storage.offers import ReleaseOffers
from cloud_bridge.storage.release_keys import public_key
from saccade.errors import SaccadeError

MAX_DEVICES = 50

routes = PageRoutes()


def _pairing(context: PageContext, name: str) -> str:
    """A text that differs between a device and an earlier one of the same name."""
    return repr(context.services.devices.pairing_times(context.owner.wearer).get(name))


_PAIRING = Shown("that device's pairing", lambda context: _pairing(context, context["device"]))


def _offers(context: PageContext) -> ReleaseOffers:
    return ReleaseOffers(context.wearer.data)


_OFFER = Shown(
    "the offer", lambda context: _offers(context).by_wearer().get(context.wearer.name, "")
)


def _bridge_url(context: PageContext) -> str:
    return context.services.settings.server.public_url or context.origin


@routes.page("/devices")
def _list(context: PageContext) -> web.Response:
    wearer, devices = context.wearer, context.devices()
    return context.show(
        "devices",
        devices=sorted(devices.values(), key=lambda each: each.revoked),
        digests={name: digest_of(_pairing(context, name)) for name in devices},
        contacts=context.contacts(),
        plain=is_plain(_bridge_url(context)),
        due={name: len(wearer.erasures.due_on(name)) for name in devices},
        bank=wearer.bank().version,
        offer=_offers(context).offered_to(wearer.name),
        offer_digest=_OFFER.digest(context),
        now=time.time(),
    )


@routes.action("/devices", on_error=_list)
def _pair(context: PageContext) -> web.Response:
    name, own, devices = plain_name(context["name"]), context.devices(), context.services.devices
    if name not in own and len(own) >= MAX_DEVICES:
        raise SaccadeError(f"a wearer has up to {MAX_DEVICES} names: use a revoked one again")
    if name not in own and any(each.name == name for each in devices.all()):
        raise SaccadeError(f"the name {name} is taken: choose another")
    may_announce = context["role"] == "announcer"
    role: Role = "program" if may_announce or context["role"] == "program" else "glasses"
    key = public_key(context.wearer.data)
    token = devices.pair(name, context.owner.wearer, role, by_owner=True, may_announce=may_announce)
    url, allowed = _bridge_url(context), bool(context["allow_plain_http"])
    setup = setup_text(url, token, None, allowed, key).replace("\n", "\r\n")
    return context.show(
        "paired",
        name=name,
        token=token,
        bridge_url=url,
        guessed=not context.services.settings.server.public_url,
        warnings=[] if role == "program" else card_warnings(url, allowed),
        plain=is_plain(url),
        allowed=allowed,
        setup=None if role == "program" else setup,
        setup_name=SETUP_NAME,
    )


@routes.action("/devices/{device}/revoke", on_error=_list, on=_PAIRING)
def _revoke(context: PageContext) -> web.Response:
    device = found(context.devices().get(context["device"]), "device")
    if not context["sure"]:
        raise SaccadeError(f"tick the box to revoke {device.name}")
    context.services.devices.revoke(device.name)
    return context.url.redirect("/devices", done="revoked")


@routes.action("/offer/withdraw", on_error=_list, on=_OFFER)
def _withdraw(context: PageContext) -> web.Response:
    _offers(context).withdraw([context.wearer.name])
    return context.url.redirect("/devices", done="withdrawn")
