"""What the glasses do themselves, when told to by voice or by the button."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial

from device.capture.loop import CaptureLoop
from device.settings import DeviceSettings
from device.storage.store import DeviceStore
from device.sync.uploader import Uploader
from device.voice import ocr
from device.voice.playback import SpeechQueue
from device.voice.preferences import LOUDNESS, PACE, Preferences
from saccade import wire
from saccade.errors import SaccadeError

log = logging.getLogger(__name__)


class CommandHandler:
    def __init__(
        self,
        settings: DeviceSettings,
        wishes: Preferences,
        voice: SpeechQueue,
        watcher: CaptureLoop,
        uplink: Uploader,
        store: DeviceStore,
    ) -> None:
        self._folder = settings.store.folder
        self._wishes = wishes
        self._voice = voice
        self._watcher = watcher
        self._uplink = uplink
        self._store = store
        self._has_button = settings.conversation.button_pin is not None
        self._saving = asyncio.Lock()
        self._reading = asyncio.Lock()

    @property
    def how_to_pause(self) -> str:
        """Speech is understood on the bridge, so "stop watching" needs the link."""
        if self._wishes.paused:
            return "The camera stays off."
        if self._has_button:
            return "Until then, only the button can pause the camera."
        return "Until then, I can't be told to pause the camera."

    async def obey(self, order: wire.DeviceCommand, late: bool) -> None:
        """Of orders that waited for the link, only those for privacy still hold."""
        actions: dict[str, Callable[[], Awaitable[None]]] = {
            "repeat": self.repeat,
            "louder": partial(self._adjust, "loudness", LOUDNESS, 1, "loud"),
            "quieter": partial(self._adjust, "loudness", LOUDNESS, -1, "quiet"),
            "faster": partial(self._adjust, "pace", PACE, 1, "fast"),
            "slower": partial(self._adjust, "pace", PACE, -1, "slow"),
            "usage": self._usage,
            "pause": partial(self._set_paused, True),
            "watch": partial(self._set_paused, False),
        }
        if order.action in actions and (not late or order.action == "pause"):
            await actions[order.action]()
        elif order.action == "watch" and self._wishes.paused:
            self._voice.say('The camera is still off. Say "start watching" again.')
        if order.erasure:
            await self._erase(order.erasure)

    async def repeat(self) -> None:
        for sentence in self._voice.last_answer or ["I have nothing to repeat."]:
            self._voice.say(sentence)

    async def clear_mind(self) -> None:
        """Drop what an erasure would leave in memory: the last answer, and the gate's views."""
        self._voice.last_answer = []
        await self._watcher.start_afresh()

    async def toggle_camera(self) -> None:
        await self._set_paused(not self._wishes.paused)

    async def read_aloud(self) -> None:
        if self._reading.locked():
            return
        async with self._reading:
            since = self._voice.interruptions
            try:
                ocr.require_reader()
                if (shot := await self._watcher.photo()) is None:
                    state = "paused" if self._wishes.paused else "not working"
                    raise SaccadeError("there is no photo to read", f"The camera is {state}.")
                self._voice.say("Reading.")
                lines = await ocr.read_text(shot.original)
            except SaccadeError as fault:
                self._complain(fault)
                return
            self._voice.last_answer = lines or ["I can't find any text."]
            if since == self._voice.interruptions:
                await self.repeat()

    async def _adjust(self, name: str, steps: range, by: int, most: str) -> None:
        step = getattr(self._wishes, name) + by
        if step in steps:
            setattr(self._wishes, name, step)
        self._voice.say("Like this?" if step in steps else f"This is as {most} as I can go.")
        self._voice.invites = True
        await self._save()

    async def _usage(self) -> None:
        used, allowed = await self._uplink.usage()
        amount = "no" if used < 0.05 else f"{used:.1f} megabytes of"
        allowance = "" if allowed is None else f" Your allowance is {allowed:g} megabytes."
        self._voice.say(f"You have used {amount} mobile data in the last 24 hours.{allowance}")

    async def _set_paused(self, paused: bool) -> None:
        self._wishes.paused = paused
        if paused:
            await asyncio.gather(self._watcher.pause(), self._save())
        else:
            self._watcher.resume()
            await self._save()
        self._voice.say(f"The camera is {'off' if paused else 'on'}.")

    async def _erase(self, erasure: wire.Erasure) -> None:
        await self.clear_mind()
        try:
            await asyncio.to_thread(self._store.erase, erasure)
        except SaccadeError as fault:
            self._complain(fault)
            return
        minutes = (erasure.spans[0].end - erasure.spans[0].start) / 60
        count, unit = (minutes / 60, "hour") if minutes > 119 else (minutes, "minute")
        length = unit if round(count, 1) == 1 else f"{round(count, 1):g} {unit}s"
        self._voice.say(f"I have forgotten the {length} before you asked.")

    async def _save(self) -> None:
        try:
            async with self._saving:
                await asyncio.to_thread(self._wishes.save, self._folder)
        except OSError as error:
            spoken = "I can't write to my card, so that will not last past a restart."
            self._complain(SaccadeError(f"cannot save the preferences: {error}", spoken))

    def _complain(self, fault: SaccadeError) -> None:
        log.warning("%s", fault)
        self._voice.warn(fault.spoken)
