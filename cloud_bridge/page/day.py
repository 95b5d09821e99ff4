"""The pages of the day's keyframes: the timeline, an hour, one keyframe, and search."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from aiohttp import web

from cloud_bridge.core.query import MAX_QUESTION_CHARS
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.intents.search import SearchQuery, parse_keywords
from cloud_bridge.page.context import PageContext, PageRoutes, found, picture
from cloud_bridge.pipeline.router import typed_id
from cloud_bridge.storage.timeline import KeyframeRef

_HOUR_S = 3600
_SHOWN_OF_AN_HOUR = 12
_ASKED_OF_AN_HOUR = 5
_ON_A_PAGE = 120
_MATCHES = 24
_JUST_BEFORE = 1e-4

routes = PageRoutes()


@dataclass(frozen=True)
class Thumbnail:
    """A keyframe as a page lists it. `words` are its caption, or the text read in it."""

    id: str
    utc: float
    certain: bool
    words: str


@dataclass(frozen=True)
class _Hour:
    """One hour of the timeline, with a sample of its keyframes and turns."""

    start: int
    count: int
    thumbnails: list[Thumbnail]
    asked: list[TurnRecord]


def thumbnails(context: PageContext, keyframes: Sequence[KeyframeRef]) -> list[Thumbnail]:
    words = context.wearer.index.words([each.id for each in keyframes])
    return [Thumbnail(s.id, s.at.utc, s.at.certain, words.get(s.id, "")) for s in keyframes]


@routes.page("/")
def day(context: PageContext) -> web.Response:
    """With no date, the last day that has a picture."""
    timeline, zone = context.wearer.timeline, context.zone
    latest = timeline.neighbours(time.time() + _HOUR_S)[0]
    chosen = datetime.fromtimestamp(latest.at.utc if latest else time.time(), zone).date()
    try:
        chosen = date.fromisoformat(context["day"]) if context["day"] else chosen
        start, end = (
            int(datetime(each.year, each.month, each.day, tzinfo=zone).timestamp())
            for each in (chosen, chosen + timedelta(days=1))
        )
    except (ValueError, OverflowError) as error:
        raise web.HTTPNotFound(text="a day is written as 2026-12-31") from error
    hours = []
    for hour in reversed(range(start, end, _HOUR_S)):
        then = hour, min(hour + _HOUR_S, end) - _JUST_BEFORE
        shown = thumbnails(context, timeline.spread(*then, _SHOWN_OF_AN_HOUR)[::-1])
        asked = context.wearer.turns.between(*then, _ASKED_OF_AN_HOUR)[::-1]
        if shown or asked:
            hours.append(_Hour(hour, timeline.count(*then), shown, asked))
    return context.show(
        "day",
        day=chosen,
        hours=hours,
        earlier=timeline.neighbours(start)[0],
        later=timeline.neighbours(end - _JUST_BEFORE)[1],
        ever=bool(latest),
        id=typed_id(),
        longest=MAX_QUESTION_CHARS,
    )


@routes.page("/hours/{start}")
def _hour(context: PageContext) -> web.Response:
    start, skipped = context.number("start"), context.number("page") * _ON_A_PAGE
    then, timeline = (start, start + _HOUR_S - _JUST_BEFORE), context.wearer.timeline
    shown = thumbnails(context, timeline.between(*then, _ON_A_PAGE, skipped))
    count = timeline.count(*then)
    more = count > skipped + _ON_A_PAGE
    return context.show("hour", start=start, count=count, thumbnails=shown, more=more)


@routes.page("/search")
def _search(context: PageContext) -> web.Response:
    wearer, services, now = context.wearer, context.services, time.time()
    search = parse_keywords(context["q"][:200], now, context.zone) or SearchQuery([], None)
    matches = services.search.find(wearer, search, now, _MATCHES)
    if (then := search.time_range) and not search.words:
        matches = wearer.timeline.spread(then.start, then.end, _MATCHES)[::-1]
    shown, on = thumbnails(context, matches), bool(services.models.describer)
    return context.show("search", thumbnails=shown, time_range=then, words=search.words, on=on)


@routes.page("/keyframes/{id}")
def _keyframe(context: PageContext) -> web.Response:
    timeline = context.wearer.timeline
    [thumbnail] = thumbnails(context, found(timeline.refs([context["id"]]) or None, "keyframe"))
    earlier, later = timeline.neighbours(thumbnail.utc)
    return context.show("keyframe", thumbnail=thumbnail, earlier=earlier, later=later)


@routes.page("/keyframes/{id}/picture")
def _picture(context: PageContext) -> web.Response:
    return picture(context.wearer.timeline.picture(context["id"]))
