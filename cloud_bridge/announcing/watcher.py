"""The background job that checks new keyframes for the things that wearers are watching for."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from cloud_bridge.announcing.announcer import WHEN, Announcer, announcement_id
from cloud_bridge.core.watch import StandingWatch, StoredAnnouncement
from cloud_bridge.intents.responses import response
from cloud_bridge.jobs.priority import ForegroundActivity
from cloud_bridge.jobs.scheduler import BackgroundJob
from cloud_bridge.perception.specialists import Specialists, Unavailable
from cloud_bridge.perception.spotting import spot
from cloud_bridge.storage.wearers import Wearer

MAX_WATCHES = 20
WATCH_S = 86_400
NEWS_S = 1800  # after that, a sighting that was not heard is dropped, and the watch goes on
CHECK_S = 30
RETRY_S = 60


@dataclass
class Watcher:
    """The job that announces a sighting, and a watch's end. Setting `woken` starts a round."""

    specialists: Specialists
    announcer: Announcer
    foreground: ForegroundActivity
    woken: asyncio.Event = field(default_factory=asyncio.Event)
    _told_of_fault: set[Wearer] = field(default_factory=set)

    def job(self) -> BackgroundJob:
        return BackgroundJob("watch", self.step, CHECK_S, RETRY_S, wake=self.woken)

    async def step(self, wearer: Wearer) -> bool:
        """Check one keyframe, and return whether there was one."""
        if not (watches := await asyncio.to_thread(_unanswered, wearer)):
            return False
        if any(each.expires <= time.time() for each in watches):
            await asyncio.to_thread(_end_expired, wearer, watches)
            self.announcer.wake(wearer)
            return True
        await self.foreground.idle()
        if not (waiting := await asyncio.to_thread(wearer.watches.next_to_check)):
            return False
        keyframe, taken = waiting
        watches = [
            each for each in await asyncio.to_thread(_unanswered, wearer) if each.utc <= taken
        ]
        picture = await asyncio.to_thread(wearer.timeline.picture, keyframe)
        seen = await self._spot(wearer, picture, watches) if picture else {}
        await asyncio.to_thread(_note_checked, wearer, keyframe, seen)
        self.announcer.wake(wearer)
        return True

    async def _spot(
        self, wearer: Wearer, picture: bytes, watches: Sequence[StandingWatch]
    ) -> dict[str, str]:
        """The words for each sighting, by the id of its watch."""
        try:
            places = await spot(self.specialists, picture, [each.target for each in watches])
        except Unavailable as error:
            if wearer not in self._told_of_fault:
                self._told_of_fault.add(wearer)
                news = _news(response("cannot_watch", cause=error.spoken.partition(". ")[0]))
                await asyncio.to_thread(wearer.announcements.add, news)
                self.announcer.wake(wearer)
            raise
        self._told_of_fault.discard(wearer)
        return {w.id: _sighting(w, places[w.target]) for w in watches if w.target in places}


def _unanswered(wearer: Wearer) -> list[StandingWatch]:
    """The watches that have no sighting waiting to be heard."""
    if not (watches := wearer.watches.all()):
        return []
    answered = {each.watch for each in wearer.announcements.waiting(time.time())}
    return [each for each in watches if each.id not in answered]


def _end_expired(wearer: Wearer, watches: Sequence[StandingWatch]) -> None:
    with wearer.database.write():
        for each in wearer.watches.all():
            if each in watches and each.expires <= time.time():
                wearer.watches.remove([each.id])
                words = response("watch_expired", thing=each.target.called)
                wearer.announcements.add(_news(_with_errand(words, each)), each)


def _note_checked(wearer: Wearer, keyframe: str, seen: dict[str, str]) -> None:
    """The watch may have been cancelled meanwhile, and the keyframe erased."""
    with wearer.database.write():
        wearer.watches.mark_checked(keyframe)
        for each in wearer.watches.all() if seen and wearer.timeline.refs([keyframe]) else ():
            if each.id in seen:
                wearer.announcements.add(_news(seen[each.id], each.id, keyframe), each)


def _news(text: str, watch: str | None = None, keyframe: str | None = None) -> StoredAnnouncement:
    id, now = announcement_id(), time.time()
    return StoredAnnouncement(
        id=id, text=text, made=now, expires=now + NEWS_S, watch=watch, keyframe=keyframe
    )


def _sighting(watch: StandingWatch, place: str | None) -> str:
    name, place = (
        "spotted_text" if watch.target.is_text else "spotted",
        f", {place}" if place else "",
    )
    words = response(
        name, thing=watch.target.called, text=watch.target.name, when=WHEN, place=place
    )
    return _with_errand(words, watch)


def _with_errand(words: str, watch: StandingWatch) -> str:
    return f"{words} {response('errand', errand=watch.errand)}" if watch.errand else words
