"""The pages of what the glasses will say unasked, and of the calls to the owner's other systems."""

import time

from aiohttp import web

from cloud_bridge.announcing.announcer import words_of
from cloud_bridge.page.actions import PageRoutes
from cloud_bridge.page.context import PageContext
from saccade.reminders import Now, due, name_of, when_in_words

_ANNOUNCEMENTS = 50
_TURNS_ON_A_PAGE = 50

routes = PageRoutes()


@routes.page("/reminders")
def _list(context: PageContext) -> web.Response:
    wearer, now, contacts = context.wearer, time.time(), context.contacts()
    paired = {name for name, device in context.devices().items() if not device.revoked}
    reminders = []
    for device, each in wearer.reminders.all():
        if device in paired and (contact := contacts.get(device)):
            there = Now(now, zone=contact.status.time_zone if contact.status else None)
            when = "" if each.over else when_in_words(each, there)
            reminders.append((due(each, there), name_of(each), when, each, device, contact.seen))
    latest = wearer.announcements.latest(_ANNOUNCEMENTS)
    return context.show(
        "reminders",
        reminders=sorted(reminders, key=lambda row: row[0]),
        watches=wearer.watches.all(),
        announcements=[
            (e, words_of(wearer, e, e.spoken_at or e.made, context.zone)) for e in latest
        ],
        now=now,
    )


@routes.action("/watches/{id}/cancel", on_error=_list)
def _cancel(context: PageContext) -> web.Response:
    context.wearer.watches.remove([context["id"]])
    return context.url.redirect("/reminders", done="cancelled")


@routes.page("/calls")
def _calls(context: PageContext) -> web.Response:
    skipped = context.number("page") * _TURNS_ON_A_PAGE
    turns = context.wearer.turns.with_calls(_TURNS_ON_A_PAGE + 1, skipped)
    return context.show("calls", turns=turns[:_TURNS_ON_A_PAGE], more=len(turns) > _TURNS_ON_A_PAGE)
