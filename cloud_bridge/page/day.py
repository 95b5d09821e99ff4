"""The pages of the day's keyframes: the timeline, an hour, an episode, one keyframe, and search."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from aiohttp import web

from cloud_bridge.core.query import MAX_QUESTION_CHARS
from cloud_bridge.core.times import TimeRange
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.intents.search import SearchQuery, parse_keywords
from cloud_bridge.page.actions import PageRoutes
from cloud_bridge.page.context import PageContext, found, picture
from cloud_bridge.storage.timeline import KeyframeRef

_HOUR_S = 3600
_SHOWN_OF_AN_HOUR = 12
_ASKED_OF_AN_HOUR = 30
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
    questions: int
    asked: list[TurnRecord]


def thumbnails(context: PageContext, keyframes: Sequence[KeyframeRef]) -> list[Thumbnail]:
    words = context.wearer.index.words([each.id for each in keyframes])
    return [Thumbnail(s.id, s.at.utc, s.at.certain, words.get(s.id, "")) for s in keyframes]


def day_asked_for(context: PageContext) -> tuple[date, TimeRange]:
    """With no date, the last day that has a picture."""
    latest, zone = context.wearer.timeline.neighbours(time.time() + _HOUR_S)[0], context.zone
    chosen = datetime.fromtimestamp(latest.at.utc if latest else time.time(), zone).date()
    try:
        chosen = date.fromisoformat(context["day"]) if context["day"] else chosen
        start, end = (
            datetime(each.year, each.month, each.day, tzinfo=zone).timestamp()
            for each in (chosen, chosen + timedelta(days=1))
        )
    except (ValueError, OverflowError) as error:
        raise web.HTTPNotFound(text="a day is written as 2026-12-31") from error
    return chosen, TimeRange(start, end - _JUST_BEFORE)


def keyframe_asked_for(context: PageContext) -> KeyframeRef:
    return found(next(iter(context.wearer.timeline.refs([context["keyframe"]])), None), "keyframe")


@routes.page("/")
def day(context: PageContext) -> web.Response:
    timeline, turns = context.wearer.timeline, context.wearer.turns
    chosen, whole = day_asked_for(context)
    hours = []
    for hour in reversed(range(int(whole.start), int(whole.end), _HOUR_S)):
        then = hour, min(hour + _HOUR_S - _JUST_BEFORE, whole.end)
        shown = thumbnails(context, timeline.spread(*then, _SHOWN_OF_AN_HOUR)[::-1])
        asked = turns.between(*then, _ASKED_OF_AN_HOUR)[::-1]
        if shown or asked:
            hours.append(_Hour(hour, timeline.count(*then), shown, turns.count(*then), asked))
    return context.show(
        "day",
        day=chosen,
        is_over=whole.end < time.time(),
        hours=hours,
        episodes=context.services.episodes.episodes(context.wearer, whole),
        earlier=timeline.neighbours(whole.start)[0],
        later=timeline.neighbours(whole.end)[1],
        longest=MAX_QUESTION_CHARS,
    )


@routes.page("/hours/{start}")
def _hour(context: PageContext) -> web.Response:
    start, skipped = context.number("start"), context.number("page") * _ON_A_PAGE
    timeline, turns = context.wearer.timeline, context.wearer.turns
    then = start, start + _HOUR_S - _JUST_BEFORE
    shown = thumbnails(context, timeline.between(*then, _ON_A_PAGE, skipped))
    asked = turns.between(*then, _ON_A_PAGE, skipped)
    hour = _Hour(start, timeline.count(*then), shown, turns.count(*then), asked)
    more = max(hour.count, hour.questions) > skipped + _ON_A_PAGE
    return context.show("hour", hour=hour, more=more)


@routes.page("/episodes/{start}/{end}")
def _episode(context: PageContext) -> web.Response:
    start, end, timeline = context.number("start"), context.number("end"), context.wearer.timeline
    skipped, count = context.number("page") * _ON_A_PAGE, timeline.count(start, end)
    shown = thumbnails(context, timeline.between(start, end, _ON_A_PAGE, skipped))
    more = count > skipped + _ON_A_PAGE
    return context.show("episode", start=start, end=end, count=count, thumbnails=shown, more=more)


@routes.page("/search")
def _search(context: PageContext) -> web.Response:
    wearer, services, now = context.wearer, context.services, time.time()
    search = parse_keywords(context["q"][:200], now, context.zone) or SearchQuery([], None)
    loading = services.search.is_loading(wearer, search)  # first, or it may load in between
    matches = services.search.browse(wearer, search, now, _MATCHES)
    return context.show(
        "search",
        thumbnails=thumbnails(context, matches),
        time_range=search.time_range,
        words=search.words,
        on=bool(services.models.describer),
        loading=loading,
    )


@routes.page("/keyframes/{keyframe}")
def keyframe(context: PageContext) -> web.Response:
    [thumbnail] = thumbnails(context, [keyframe_asked_for(context)])
    earlier, later = context.wearer.timeline.neighbours(thumbnail.utc)
    return context.show(
        "keyframe", thumbnail=thumbnail, earlier=earlier, later=later, longest=MAX_QUESTION_CHARS
    )


@routes.page("/keyframes/{keyframe}/picture")
def _picture(context: PageContext) -> web.Response:
    return picture(context.wearer.timeline.picture(context["keyframe"]))
