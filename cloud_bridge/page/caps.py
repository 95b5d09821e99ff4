"""The page of spending in data and money, and of the owner's caps."""

import math
from typing import get_args

from aiohttp import web

from cloud_bridge.jobs import spending
from cloud_bridge.learning.skills.audit import SkillAudit
from cloud_bridge.models.metering import price_note
from cloud_bridge.page.context import PageContext, PageRoutes, go_to
from cloud_bridge.storage.ledger import JobName
from saccade.errors import SaccadeError

routes = PageRoutes()


@routes.page("/spending")
def _spending(context: PageContext) -> web.Response:
    wearer, settings = context.wearer, context.services.settings
    model = context.services.models.answerer.model
    devices = context.devices()
    return context.show(
        "spending",
        periods=[spending.over(wearer, model, settings.answers, days) for days in (1, 30)],
        jobs=[spending.of_job(wearer, settings, job) for job in get_args(JobName)],
        price_note=price_note(model),
        daily_mb=wearer.bank().gate.get("daily_mb"),
        statuses={
            name: contact.status
            for name, contact in wearer.device_status.all().items()
            if contact.status and name in devices and not devices[name].revoked
        },
    )


@routes.action("/spending", on_error=_spending)
def _set_caps(context: PageContext) -> web.Response:
    wearer = context.wearer
    with wearer.database.write():
        for job in get_args(JobName):
            dollars = _amount(context[job].replace("$", ""), f"the cap on the {job}")
            most = spending.ceiling(context.services.settings, job)
            if dollars is not None and most is not None and dollars > most:
                raise SaccadeError(f"for over ${most:g}, raise {job}.daily_dollars in bridge.toml")
            wearer.ledger(job).set_own_cap(dollars)
        daily_mb = _amount(context["daily_mb"].lower().replace("mb", ""), "the data budget")
        SkillAudit(wearer).set_data_budget(daily_mb)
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
