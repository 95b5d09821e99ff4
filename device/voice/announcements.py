"""The listener for what the bridge has to say outside a turn."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from device.drivers.audio import tones
from device.sync.client import BridgeClient, LinkDown
from device.sync.listening import AnnouncementSocket
from device.system import clock
from device.system.faults import Backoff
from device.voice.playback import SpeechQueue, log_words
from device.voice.preferences import Preferences
from saccade import wire

LONGEST_WAIT_S = 3600  # between tries, so that a proxy which refuses them all costs little
STEADY_S = 600
_POLL_S = 0.5

log = logging.getLogger(__name__)


@dataclass
class AnnouncementListener:
    """The loop that keeps a socket open to the bridge, and speaks each announcement once.

    One is spoken only if the glasses have been quiet for `quiet_s`, and may disturb the wearer.
    Otherwise it is dropped, and asked for again when they may. So the bridge alone decides what is
    stale or erased. `on_news` is called when one was spoken, or when the socket broke.
    """

    client: BridgeClient
    speech_queue: SpeechQueue
    preferences: Preferences
    quiet_s: float
    on_news: Callable[[], None]

    def __post_init__(self) -> None:
        self._offered, self._link_is_back = asyncio.Event(), asyncio.Event()
        self._spoken: deque[str] = deque(maxlen=16)

    def on_receipt(self, receipt: wire.Receipt, after_outage: bool) -> None:
        """Listen only to a bridge that announces, and only once it has been reached."""
        if receipt.announces:
            self._offered.set()
        else:
            self._offered.clear()
        if after_outage:
            self._link_is_back.set()

    async def run(self) -> None:
        backoff = Backoff(2, LONGEST_WAIT_S)
        while True:
            await self._offered.wait()
            began = clock.seconds()
            try:
                async with self.client.listening() as socket:
                    await self._listen(socket)
            except LinkDown as fault:  # the uploader speaks for the link
                log.debug("No announcements for now: %s", fault)
            if clock.seconds() - began > STEADY_S:
                backoff.reset()
            self._link_is_back.clear()
            self.on_news()
            await clock.wait_for(self._link_is_back, backoff.next())

    async def _listen(self, socket: AnnouncementSocket) -> None:
        await socket.send(wire.Ready())
        while True:
            announcement = await socket.receive()
            if announcement.id in self._spoken or self._may_speak():
                if announcement.id not in self._spoken:  # the bridge may have missed the Ready
                    self._speak(announcement)
                await socket.send(wire.Ready(spoken=announcement.id))
                continue
            while not self._may_speak():
                await socket.rest(_POLL_S)
            await socket.send(wire.Ready())

    def _may_speak(self) -> bool:
        return not self.preferences.do_not_disturb and self.speech_queue.is_quiet(self.quiet_s)

    def _speak(self, announcement: wire.Announcement) -> None:
        log_words("Announcement", announcement.text)
        self._spoken.append(announcement.id)
        self.speech_queue.say_first(tones.ANNOUNCEMENT, [announcement.text])
        self.speech_queue.last_answer = [announcement.text]
        self.on_news()
