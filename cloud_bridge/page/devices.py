"""Pairing and revoking, how each device is doing, and what is spent against the owner's caps."""

import math
import time
from typing import get_args

from aiohttp import web

from cloud_bridge import spending
from cloud_bridge.card import NAME as CARD_NAME
from cloud_bridge.card import card_text
from cloud_bridge.learning.audit import Audit
from cloud_bridge.page.visits import Routes, Visit, found, go_to
from cloud_bridge.storage.devices import Device, plain_name
from cloud_bridge.storage.ledger import Job, Ledger
from saccade.errors import SaccadeError

MAX_DEVICES = 50

routes = Routes()


def _own(visit: Visit) -> dict[str, Device]:
    return {d.name: d for d in visit.bridge.devices.all() if d.wearer == visit.owner.wearer}


@routes.page("/devices")
def _list(visit: Visit) -> web.Response:
    wearer, devices = visit.wearer, _own(visit)
    return visit.show(
        "devices",
        devices=sorted(devices.values(), key=lambda each: each.revoked),
        contacts=wearer.contacts.all(),
        due={name: len(wearer.erasures.due_on(name)) for name in devices},
        bank=wearer.bank().version,
        now=time.time(),
    )


@routes.action("/devices", on_error=_list)
def _pair(visit: Visit) -> web.Response:
    name, own, devices = plain_name(visit["name"]), _own(visit), visit.bridge.devices
    if name not in own and len(own) >= MAX_DEVICES:
        raise SaccadeError(f"a wearer has up to {MAX_DEVICES} names: use a revoked one again")
    if name not in own and any(each.name == name for each in devices.all()):
        raise SaccadeError(f"the name {name} is taken: choose another")
    program = visit["role"] == "program"
    token = devices.pair(name, visit.owner.wearer, "program" if program else "glasses")
    server = visit.bridge.settings.server
    url = server.public_url or visit.origin or server.address(server.port)
    return visit.show(
        "paired",
        name=name,
        token=token,
        url=url,
        guessed=not server.public_url,
        card=None if program else card_text(url, token, None).replace("\n", "\r\n"),
        card_name=CARD_NAME,
    )


@routes.action("/devices/{device}/revoke", on_error=_list)
def _revoke(visit: Visit) -> web.Response:
    device = found(_own(visit).get(visit["device"]), "device")
    if not visit["sure"]:
        raise SaccadeError(f"tick the box to revoke {device.name}")
    visit.bridge.devices.revoke(device.name)
    return go_to("/devices", done="revoked")


@routes.page("/spending")
def _spending(visit: Visit) -> web.Response:
    wearer, settings, model = visit.wearer, visit.bridge.settings, visit.bridge.turns.answerer.model
    devices = _own(visit)
    return visit.show(
        "spending",
        periods=[spending.over(wearer, model, settings.answers, days) for days in (1, 30)],
        jobs=[spending.of_job(wearer, settings, job) for job in get_args(Job)],
        daily_mb=wearer.bank().gate.get("daily_mb"),
        statuses={
            name: contact.status
            for name, contact in wearer.contacts.all().items()
            if contact.status and name in devices and not devices[name].revoked
        },
    )


@routes.action("/spending", on_error=_spending)
def _set_caps(visit: Visit) -> web.Response:
    wearer = visit.wearer
    with wearer.database.write():
        for job in get_args(Job):
            dollars = _amount(visit[job].replace("$", ""), f"the cap on the {job}")
            most = spending.ceiling(visit.bridge.settings, job)
            if dollars is not None and most is not None and dollars > most:
                raise SaccadeError(f"for over ${most:g}, raise {job}.daily_dollars in bridge.toml")
            Ledger(wearer.database, job).set_own_cap(dollars)
        daily_mb = _amount(visit["daily_mb"].lower().replace("mb", ""), "the data allowance")
        Audit(wearer).set_allowance(daily_mb)
    return go_to("/spending", done="saved")


def _amount(typed: str, name: str) -> float | None:
    """Nothing means no cap of the owner's. A comma could be either of two things."""
    try:
        amount = float(typed) if typed.strip() else None
    except ValueError:
        amount = math.nan
    if amount is not None and not 0 <= amount <= 1e6:
        raise SaccadeError(f"{name} must be empty, or a number such as 0.5 with no comma")
    return amount
