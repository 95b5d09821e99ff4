"""The page of spending in data and money, and of the owner's caps."""

import math
from typing import get_args

from aiohttp import web

from cloud_bridge.jobs import spending
from cloud_bridge.learning.skills.audit import SkillAudit
from cloud_bridge.models.metering import price_note
from cloud_bridge.page.actions import PageRoutes
from cloud_bridge.page.context import PageContext, Shown
from cloud_bridge.storage.ledger import JobName
from saccade.errors import SaccadeError

_JOBS = get_args(JobName)
_NAMES = {
    "questions": "Questions",
    "index": "The index",
    "evolver": "The evolver",
    "agent": "The agent",
    "daily_mb": "Mobile data",
}

routes = PageRoutes()


def _caps_now(context: PageContext) -> dict[str, float | None]:
    caps: dict[str, float | None] = {job: context.wearer.ledger(job).own_cap() for job in _JOBS}
    return caps | {"daily_mb": context.wearer.bank().gate.get("daily_mb")}


def _caps_typed(context: PageContext) -> dict[str, float | None]:
    caps = {job: _amount(context[job].replace("$", ""), f"the cap on the {job}") for job in _JOBS}
    daily_mb = _amount(context["daily_mb"].lower().replace("mb", ""), "the data budget")
    return caps | {"daily_mb": daily_mb}


def _as_text(caps: dict[str, float | None]) -> str:
    return "\n".join(
        f"{_NAMES[key]}: {'no cap' if cap is None else format(cap, '.10g')}"
        for key, cap in caps.items()
    )


_CAPS = Shown("a cap", lambda it: _as_text(_caps_now(it)), lambda it: _as_text(_caps_typed(it)))


@routes.page("/spending", edits=_CAPS)
def _spending(context: PageContext) -> web.Response:
    wearer, settings, digest = context.wearer, context.services.settings, context.digest(_CAPS)
    model = context.services.models.answerer.model
    devices = context.devices()
    return context.show(
        "spending",
        digest=digest,
        names=_NAMES,
        periods=[spending.over(wearer, model, settings.answers, days) for days in (1, 30)],
        jobs=[spending.of_job(wearer, settings, job) for job in _JOBS],
        price_note=price_note(model),
        daily_mb=wearer.bank().gate.get("daily_mb"),
        statuses={
            name: contact.status
            for name, contact in context.contacts().items()
            if contact.status and name in devices and not devices[name].revoked
        },
    )


@routes.action("/spending", on_error=_spending, on=_CAPS)
def _set_caps(context: PageContext) -> web.Response:
    caps = _caps_typed(context)
    for job in _JOBS:
        dollars, most = caps[job], spending.ceiling(context.services.settings, job)
        if dollars is not None and most is not None and dollars > most:
            raise SaccadeError(f"for over ${most:g}, raise {job}.daily_dollars in bridge.toml")
        context.wearer.ledger(job).set_own_cap(dollars)
    SkillAudit(context.wearer).set_data_budget(caps["daily_mb"])
    return context.url.redirect("/spending", done="caps")


def _amount(typed: str, name: str) -> float | None:
    """Nothing means no cap of the owner's. A comma could be either of two things."""
    try:
        amount = float(typed) if typed.strip() else None
    except ValueError:
        amount = math.nan
    if amount is not None and not 0 <= amount <= 1e6:
        raise SaccadeError(f"{name} must be empty, or a number such as 0.5 with no comma")
    return amount
