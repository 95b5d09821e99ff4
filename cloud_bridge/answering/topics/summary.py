"""The summary of a day, or of a part of one: its longest episodes, with their times."""

from collections.abc import Sequence
from datetime import datetime, tzinfo

from cloud_bridge.answering.topics import scene
from cloud_bridge.answering.topics.inquiry import Inquiry, Steps
from cloud_bridge.core.times import time_of_day
from cloud_bridge.intents.responses import response
from cloud_bridge.intents.times import parse_time_range
from cloud_bridge.retrieval.episodes import Episode

MOST_SPOKEN = 6


async def summarise(inquiry: Inquiry) -> Steps:
    zone = inquiry.query.now.tzinfo if inquiry.query.now else None
    then = parse_time_range(inquiry.query.question, inquiry.now, zone)[0]
    then = then or parse_time_range("today", inquiry.now, zone)[0]
    if not (inquiry.episodes and then):
        async for step in scene.anything_else(inquiry):
            yield step
        return
    episodes = await inquiry.episodes(then)
    inquiry.summarised = [keyframe.id for each in episodes for keyframe in each.keyframes]
    for sentence in sentences_for(episodes, zone):
        yield sentence


def sentences_for(episodes: Sequence[Episode], zone: tzinfo | None) -> list[str]:
    if not episodes:
        return [response("no_episodes")]
    if not (named := [each for each in episodes if each.description]):
        return [response("unnamed_episodes", span=_span(episodes[0].start, episodes[-1].end, zone))]
    longest = sorted(named, key=lambda each: each.start - each.end)[:MOST_SPOKEN]
    lines = [
        response("episode", span=_span(each.start, each.end, zone), what=each.description)
        for each in named
        if each in longest
    ]
    rest = [response("more_episodes")] if len(longest) < len(episodes) else []
    return [response("summary_opens"), *(line[0].upper() + line[1:] for line in lines), *rest]


def _span(start: float, end: float, zone: tzinfo | None) -> str:
    first, last = (time_of_day(datetime.fromtimestamp(each, zone)) for each in (start, end))
    return (
        response("at_time", time=first)
        if first == last
        else response("from_to", first=first, last=last)
    )
