"""The pages that export everything, and delete a time range or everything."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from aiohttp import web

from cloud_bridge.page.context import PageContext, PageRoutes, attachment, go_to
from cloud_bridge.page.day import thumbnails
from cloud_bridge.privacy import erasure
from cloud_bridge.privacy.export import dated_export, export
from saccade.errors import SaccadeError

_STALLED_S = 120
_SAMPLE = 12

routes = PageRoutes()


def _time_range(context: PageContext) -> tuple[float, float]:
    """The last minute counts whole, and so does an hour that a change of the clocks repeats."""
    try:
        first, last = (datetime.fromisoformat(context[name].strip()) for name in ("from", "to"))
        start = first.replace(tzinfo=first.tzinfo or context.zone).timestamp()
        last = last.replace(tzinfo=last.tzinfo or context.zone, fold=1, second=59)
        end = last.timestamp() + 0.999
    except (ValueError, OverflowError) as error:
        raise SaccadeError("give both times, each such as 2026-12-31 14:30") from error
    if not all(":" in context[name] for name in ("from", "to")):
        raise SaccadeError("give the time of day as well as the date")
    if end < start:
        raise SaccadeError("the time range ends before it begins")
    if not 0 <= start <= time.time():
        raise SaccadeError("the time range must begin in the past, and after 1970")
    return start, min(end, time.time())


@routes.page("/data")
def _choices(context: PageContext) -> web.Response:
    return context.show("data", days=context.services.settings.storage.days)


@routes.page("/delete")
def _confirm(context: PageContext) -> web.Response:
    try:
        then = _time_range(context)
    except SaccadeError as error:
        context.error = str(error)
        return _choices(context)
    wearer = context.wearer
    return context.show(
        "delete",
        then=then,
        keyframes=wearer.timeline.count(*then),
        turns=wearer.turns.count(*then),
        thumbnails=thumbnails(context, wearer.timeline.spread(*then, _SAMPLE)[::-1]),
    )


@routes.action("/delete", on_error=_choices)
def _delete(context: PageContext) -> web.Response:
    erasure.delete(context.wearer, *_time_range(context))
    return go_to("/data", done="deleted")


@routes.action("/delete-everything", on_error=_choices)
def _delete_everything(context: PageContext) -> web.Response:
    if context["wearer"].strip().casefold() != context.owner.wearer.casefold():
        raise SaccadeError(f"nothing was deleted: type {context.owner.wearer} to confirm")
    erasure.delete_everything(context.wearer)
    return go_to("/data", done="deleted")


def _chosen_export(context: PageContext) -> Iterator[bytes]:
    """A program that names no format gets the first."""
    if context["format"] not in ("", "1", "2"):
        raise web.HTTPBadRequest(text="an export's format is 1 or 2")
    wearer = context.wearer
    return dated_export(wearer, context.zone) if context["format"] == "2" else export(wearer)


@routes.post("/export")
async def _export(request: web.Request) -> web.StreamResponse:
    context = PageContext.of(request)
    reply = web.StreamResponse(headers=attachment(f"saccade-{context.owner.wearer}.zip"))
    reply.content_type = "application/zip"
    with context.services.limits.exports.hold(context.owner):
        pieces, whole = await asyncio.to_thread(_chosen_export, context), False
        piece = await asyncio.to_thread(next, pieces, b"")
        try:
            with suppress(ConnectionError, TimeoutError):
                await reply.prepare(request)
                while piece:
                    await context.services.access.check(context.owner)
                    async with asyncio.timeout(_STALLED_S):
                        await reply.write(piece)
                    piece = await asyncio.to_thread(next, pieces, b"")
                whole = True
        finally:
            if not whole and request.transport:  # so that the browser reports a failed download
                request.transport.abort()
    return reply
