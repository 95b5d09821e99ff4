"""The listener for what the bridge has to say outside a turn."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass

from device.drivers.audio import tones
from device.sync.client import BridgeClient, LinkDown
from device.sync.listening import AnnouncementSocket
from device.system import clock
from device.system.faults import Backoff
from device.voice.playback import SpeechQueue, UnaskedLine, log_words
from device.voice.preferences import Preferences
from saccade import wire

LONGEST_WAIT_S = 3600  # between tries, so that a proxy which refuses them all costs little
STEADY_S = 600
_POLL_S = 0.25

log = logging.getLogger(__name__)


@dataclass
class AnnouncementListener:
    """The loop that keeps a socket open to the bridge, and speaks each announcement once.

    One is spoken only if the glasses have been quiet for `quiet_s`, and may disturb the wearer.
    Otherwise, or if it is cut off before its words, it is dropped and asked for again later. So the
    bridge alone decides what is stale or erased. `on_news` is called when one was spoken, or when
    the socket broke.
    """

    client: BridgeClient
    speech_queue: SpeechQueue
    preferences: Preferences
    quiet_s: float
    on_news: Callable[[], None]

    def __post_init__(self) -> None:
        self._offered, self._link_is_back = asyncio.Event(), asyncio.Event()
        self._lines: dict[str, UnaskedLine] = {}  # of the latest announcement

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
        spoken = None
        while True:
            await socket.send(wire.Ready(spoken=spoken))
            announcement = await socket.receive()
            if announcement.id not in self._lines and self._may_speak():
                self._speak(announcement)
            line = self._lines.get(announcement.id)  # the bridge may have missed a Ready
            while line and line.waits:
                await socket.rest(_POLL_S)
            if spoken := announcement.id if line and line.begun_at > 0 else None:
                self.on_news()
                continue
            self._lines.pop(announcement.id, None)
            while not self._may_speak():
                await socket.rest(_POLL_S)

    def _may_speak(self) -> bool:
        return not self.preferences.do_not_disturb and self.speech_queue.is_quiet(self.quiet_s)

    def _speak(self, announcement: wire.Announcement) -> None:
        log_words("Announcement", announcement.text)
        self._lines = {announcement.id: (line := UnaskedLine(announcement.text))}
        self.speech_queue.say_unasked(tones.ANNOUNCEMENT, [line])
