"""The day as a timeline of keyframes, and searching it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from aiohttp import web

from cloud_bridge.core.query import MAX_QUESTION_CHARS
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.intents.search import SearchQuery, topic_of
from cloud_bridge.intents.times import parse_time_range
from cloud_bridge.page.context import PageContext, PageRoutes, found, picture
from cloud_bridge.pipeline.handlers.question import typed_id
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
    """`words` are its caption in the index, or the text that was read in it."""

    id: str
    utc: float
    certain: bool
    words: str


@dataclass(frozen=True)
class _Hour:
    start: int
    count: int
    thumbnails: list[Thumbnail]
    asked: list[TurnRecord]


def thumbnails(visit: PageContext, sightings: Sequence[KeyframeRef]) -> list[Thumbnail]:
    words = visit.wearer.index.words([each.id for each in sightings])
    return [Thumbnail(s.id, s.at.utc, s.at.certain, words.get(s.id, "")) for s in sightings]


@routes.page("/")
def day(visit: PageContext) -> web.Response:
    """With no date, the last day that has a picture."""
    timeline, zone = visit.wearer.timeline, visit.zone
    latest = timeline.neighbours(time.time() + _HOUR_S)[0]
    chosen = datetime.fromtimestamp(latest.at.utc if latest else time.time(), zone).date()
    try:
        chosen = date.fromisoformat(visit["day"]) if visit["day"] else chosen
        start, end = (
            int(datetime(each.year, each.month, each.day, tzinfo=zone).timestamp())
            for each in (chosen, chosen + timedelta(days=1))
        )
    except (ValueError, OverflowError) as error:
        raise web.HTTPNotFound(text="a day is written as 2026-12-31") from error
    hours = []
    for hour in reversed(range(start, end, _HOUR_S)):
        then = hour, min(hour + _HOUR_S, end) - _JUST_BEFORE
        shown = thumbnails(visit, timeline.spread(*then, _SHOWN_OF_AN_HOUR)[::-1])
        asked = visit.wearer.turns.between(*then, _ASKED_OF_AN_HOUR)[::-1]
        if shown or asked:
            hours.append(_Hour(hour, timeline.count(*then), shown, asked))
    return visit.show(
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
def _hour(visit: PageContext) -> web.Response:
    start, skipped = visit.number("start"), visit.number("page") * _ON_A_PAGE
    then, timeline = (start, start + _HOUR_S - _JUST_BEFORE), visit.wearer.timeline
    shown, count = timeline.between(*then, _ON_A_PAGE, skipped), timeline.count(*then)
    more = count > skipped + _ON_A_PAGE
    return visit.show(
        "hour", start=start, count=count, thumbnails=thumbnails(visit, shown), more=more
    )


@routes.page("/search")
def _search(visit: PageContext) -> web.Response:
    wearer, turns, now = visit.wearer, visit.bridge.turns, time.time()
    stretch, rest = parse_time_range(visit["q"][:200], now, visit.zone)
    words = topic_of(rest)
    matches = turns.search.find(wearer, SearchQuery(words, stretch), now, _MATCHES)
    if stretch and not words:
        matches = wearer.timeline.spread(stretch.start, stretch.end, _MATCHES)[::-1]
    shown = thumbnails(visit, matches)
    return visit.show(
        "search", thumbnails=shown, stretch=stretch, words=words, on=bool(turns.describer)
    )


@routes.page("/keyframes/{id}")
def _keyframe(visit: PageContext) -> web.Response:
    timeline = visit.wearer.timeline
    thumbnail = found(
        next(iter(thumbnails(visit, timeline.sightings([visit["id"]]))), None), "keyframe"
    )
    earlier, later = timeline.neighbours(thumbnail.utc)
    return visit.show("keyframe", thumbnail=thumbnail, earlier=earlier, later=later)


@routes.page("/keyframes/{id}/picture")
def _picture(visit: PageContext) -> web.Response:
    return picture(visit.wearer.timeline.picture(visit["id"]))
