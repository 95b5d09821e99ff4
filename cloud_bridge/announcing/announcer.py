"""The announcer, which hands each announcement to one pair of the wearer's glasses."""

import asyncio
import math
import secrets
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import tzinfo

from cloud_bridge.answering.speech.spoken_form import spoken_form
from cloud_bridge.core.times import time_in_words
from cloud_bridge.core.watch import StoredAnnouncement
from cloud_bridge.intents.responses import response
from cloud_bridge.jobs.waiting import wait_for
from cloud_bridge.storage.devices import DeviceRegistry
from cloud_bridge.storage.wearers import Wearer
from saccade import wire
from saccade.errors import SaccadeError, one_line

MAX_CHARS = 500
MAX_WAITING = 20
EXPIRY_S, MAX_EXPIRY_S = 600, 86_400
WHEN = "{when}"
_RECHECK_S = 60  # which of several glasses are worn may change
_OLD_S = 120
_SPEAKING_S = 60


class TooManyWaiting(SaccadeError):
    """The refusal of an announcement, because the wearer has yet to hear so many others."""


def announcement_id() -> str:
    return secrets.token_hex(8)


@dataclass(eq=False)
class Listener:
    """The bridge's record of a device that has its socket for announcements open.

    `woken` is set when one may be waiting, and `replaced` when the device opens another socket or
    the bridge stops. `given_at` is when it was last given one, which it may still be speaking.
    """

    wearer: Wearer
    device: str
    woken: asyncio.Event = field(default_factory=asyncio.Event)
    replaced: asyncio.Event = field(default_factory=asyncio.Event)
    given_at: float = -math.inf

    @property
    def may_be_speaking(self) -> bool:
        return time.monotonic() - self.given_at < _SPEAKING_S


class Announcer:
    """The glasses that are listening, and the choice of what each is to say next.

    Of a wearer's several glasses, only those that were last in contact are given any.
    """

    def __init__(self, devices: DeviceRegistry, default_zone: tzinfo | None) -> None:
        self._devices, self._default_zone = devices, default_zone
        self._listeners: dict[Wearer, dict[str, Listener]] = defaultdict(dict)

    @contextmanager
    def listening(self, wearer: Wearer, device: str) -> Iterator[Listener]:
        listeners = self._listeners[wearer]
        if old := listeners.get(device):
            old.replaced.set()
        listeners[device] = listener = Listener(wearer, device)
        try:
            yield listener
        finally:
            if listeners.get(device) is listener:
                del listeners[device]
                self.wake(wearer)

    def is_listening(self, wearer: Wearer) -> bool:
        return bool(self._listeners[wearer])

    def wake(self, wearer: Wearer) -> None:
        """Have the wearer's glasses told of an announcement that has just been stored."""
        for listener in self._listeners[wearer].values():
            listener.woken.set()

    def close(self) -> None:
        for listeners in self._listeners.values():
            for listener in listeners.values():
                listener.replaced.set()

    async def announce(
        self, wearer: Wearer, sender: str, message: str, expires_s: float
    ) -> StoredAnnouncement:
        """Store a program's message. It is spoken under the program's name, never as Saccade's."""
        if len(message := one_line(message)) > MAX_CHARS or not any(map(str.isalnum, message)):
            raise SaccadeError(f"a message has some words, and up to {MAX_CHARS} characters")
        now = time.time()
        new = StoredAnnouncement(
            id=announcement_id(), text=message, made=now, expires=now + expires_s, sender=sender
        )

        def store() -> None:
            with wearer.database.write():
                if sum(bool(e.sender) for e in self._waiting(wearer, now)) >= MAX_WAITING:
                    raise TooManyWaiting(f"{MAX_WAITING} announcements are waiting already")
                wearer.announcements.add(new)

        await asyncio.to_thread(store)
        self.wake(wearer)
        return new

    async def next_for(self, listener: Listener) -> wire.Announcement:
        """Wait until there is an announcement for these glasses."""
        listeners, listener.given_at = self._listeners[listener.wearer], -math.inf
        self.wake(listener.wearer)
        while True:
            listener.woken.clear()
            announcement = await asyncio.to_thread(self._next, listener, [*listeners])
            # Other glasses may be speaking it, or may have finished it meanwhile.
            is_taken = listener.woken.is_set() or any(e.may_be_speaking for e in listeners.values())
            if announcement and not is_taken:
                listener.given_at = time.monotonic()
                return announcement
            await wait_for(listener.woken, _RECHECK_S)

    def _waiting(self, wearer: Wearer, now: float) -> list[StoredAnnouncement]:
        """Without those of a program that has been revoked since."""
        if not (waiting := wearer.announcements.waiting(now)):
            return []
        senders = {"", *(e.name for e in self._devices.all() if e.may_announce and not e.revoked)}
        return [each for each in waiting if each.sender in senders]

    def _next(self, listener: Listener, devices: list[str]) -> wire.Announcement | None:
        wearer, now = listener.wearer, time.time()
        if not (waiting := self._waiting(wearer, now)):
            return None
        worn = next((name for name in wearer.device_status.all() if name in devices), devices[0])
        if worn != listener.device:
            return None
        zone = wearer.device_status.zone() or self._default_zone
        text = spoken_form(words_of(wearer, waiting[0], now, zone))
        return wire.Announcement(id=waiting[0].id, text=text[:4000])


def mark_spoken(wearer: Wearer, id: str) -> None:
    """Note that the glasses have said it, which ends any watch that it is about. It blocks."""
    with wearer.database.write():
        if (spoken := wearer.announcements.mark_spoken(id, time.time())) and spoken.watch:
            wearer.watches.remove([spoken.watch])


def words_of(wearer: Wearer, stored: StoredAnnouncement, now: float, zone: tzinfo | None) -> str:
    """What the glasses say at the moment `now`, with the age of whatever is not new. It blocks."""
    if stored.sender:
        name, is_old = stored.sender.replace("-", " "), now - stored.made > _OLD_S
        sender = f"{name}, {time_in_words(stored.made, now, zone)}" if is_old else name
        return response("from_program", sender=sender, message=stored.text)
    for seen in wearer.timeline.refs([stored.keyframe or ""]):
        when = time_in_words(seen.at.utc, now, zone)
        return stored.text.replace(WHEN, when if seen.at.certain else f"{when} or earlier", 1)
    return stored.text
