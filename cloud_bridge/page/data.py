"""The pages that export everything, and delete a time range or everything."""

import asyncio
import json
import math
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import datetime

from aiohttp import web

from cloud_bridge.page.actions import PageRoutes
from cloud_bridge.page.context import PageContext, Shown, attachment
from cloud_bridge.page.day import thumbnails
from cloud_bridge.privacy import erasure
from cloud_bridge.privacy.export import dated_export, export
from saccade.errors import SaccadeError

_STALLED_S = 120
_SAMPLE, _LISTED = 12, 100
_EXPORT_TRIES, _EXPORT_RETRY_S = 20, 0.1
_CONFIRMING_S = 600  # glasses may go on sending pictures while the owner confirms

routes = PageRoutes()


def _shown_at(context: PageContext) -> float:
    """When the page with this form was first made."""
    try:
        shown_at = float(context["shown_at"])
    except ValueError:
        return time.time()
    return shown_at if 0 < shown_at < time.time() else time.time()


def _time_range(context: PageContext) -> tuple[float, float]:
    """The last minute counts whole, and so does an hour that a change of the clocks repeats.

    It ends by the time of its preview, so that nothing is taken that came after.
    """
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
    if not 0 <= start <= _shown_at(context):
        raise SaccadeError("the time range must begin in the past, and after 1970")
    return start, min(end, _shown_at(context))


def _in_time_range(context: PageContext) -> str:
    """All that the preview of a deletion stands for."""
    scope = erasure.scope_of_deletion(context.wearer, *_time_range(context))
    ids = [turn.id for turn in scope.turns], [change_set.id for change_set in scope.change_sets]
    memories = [memory.id for memory in (*scope.memories, *scope.corrections)]
    redacted = [(each.before.id, each.sentences) for each in scope.redactions]
    return json.dumps([len(scope.keyframes), ids, memories, redacted])


def _everything(context: PageContext) -> str:
    wearer = context.wearer
    return json.dumps(
        [
            wearer.timeline.count(_shown_at(context) + _CONFIRMING_S, math.inf),
            [turn.id for turn in wearer.turns.latest(1)],
            [(memory.id, memory.at) for memory in wearer.memories.all()],
            wearer.workspace.last_written(),
            wearer.bank().version,
        ]
    )


_TIME_RANGE = Shown("what would be deleted", _in_time_range)
_EVERYTHING = Shown("what is stored", _everything)


def _at(context: PageContext, shown_at: float) -> PageContext:
    return replace(context, fields={**context.fields, "shown_at": repr(shown_at)})


@routes.page("/data")
def _choices(context: PageContext) -> web.Response:
    context = _at(context, time.time())
    days, digest = context.services.settings.storage.days, _EVERYTHING.digest(context)
    return context.show("data", days=days, digest=digest, confirming_s=_CONFIRMING_S)


@routes.page("/delete")
def _confirm(context: PageContext) -> web.Response:
    context = _at(context, _shown_at(context))
    try:
        digest, then = context.digest(_TIME_RANGE), _time_range(context)
    except SaccadeError as error:
        return _choices(replace(context, refusal=error))
    wearer = context.wearer
    return context.show(
        "delete",
        digest=digest,
        then=then,
        scope=erasure.scope_of_deletion(wearer, *then),
        most=_LISTED,
        thumbnails=thumbnails(context, wearer.timeline.spread(*then, _SAMPLE)[::-1]),
    )


@routes.action("/delete", on_error=_confirm, on=_TIME_RANGE, erases=True)
def _delete(context: PageContext) -> web.Response:
    erasure.delete(context.wearer, *_time_range(context))
    return context.url.redirect("/data", done="deleted")


@routes.action("/delete-everything", on_error=_choices, on=_EVERYTHING, erases=True)
def _delete_everything(context: PageContext) -> web.Response:
    if context["wearer"].strip().casefold() != context.owner.wearer.casefold():
        raise SaccadeError(f"nothing was deleted: type {context.owner.wearer} to confirm")
    erasure.delete_everything(context.wearer)
    return context.url.redirect("/data", done="deleted")


async def _may_export(context: PageContext, held: ExitStack) -> bool:
    """A second tap makes a browser drop the first one's download, which takes a moment to end."""
    for _ in range(_EXPORT_TRIES):
        with suppress(web.HTTPTooManyRequests):
            held.enter_context(context.services.limits.exports.hold(context.owner))
            return True
        await asyncio.sleep(_EXPORT_RETRY_S)
    return False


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
    with ExitStack() as held:
        if not await _may_export(context, held):
            return context.url.redirect("/data", done="exporting")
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
