"""The commands that the glasses carry out themselves, when told to by voice or by the button."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from device.battery import BatteryMonitor
from device.capture.loop import CaptureLoop
from device.drivers.audio import tones
from device.settings import DeviceSettings
from device.storage.store import DeviceStore
from device.sync.uploader import Uploader
from device.system.faults import FaultReporter
from device.voice import ocr
from device.voice.code_scanner import CodeScanner
from device.voice.gestures import Gesture
from device.voice.lengths import spoken_length
from device.voice.playback import SpeechHandle, SpeechQueue
from device.voice.preferences import LOUDNESS, PACE, Preferences
from device.voice.reminders.keeper import ReminderKeeper
from device.voice.shutdown import Shutdown
from saccade import wire
from saccade.errors import SaccadeError

Action = Callable[["CommandHandler"], Awaitable[None]]

_UNDISTURBED = (
    "Do not disturb is on until you turn it off. Your timers, alarms and reminders still ring."
)


def camera_state(paused: bool, withheld: bool) -> str:
    """Why there is no photo, to follow "The camera is"."""
    if paused:
        return "paused"
    return "busy with a Wi-Fi code" if withheld else "not working"


@dataclass(frozen=True)
class CommandActions:
    """What the glasses do for a command that the bridge has recognised.

    The `live` action is for a command that was just spoken, and `late` for one that waited for the
    link.
    """

    live: Action | None = None
    late: Action | None = None
    invites_follow_up: bool = False


@dataclass
class CommandHandler:
    """The part that carries out commands and gestures. Each says what it did once it is done."""

    settings: DeviceSettings
    preferences: Preferences
    speech_queue: SpeechQueue
    capture: CaptureLoop
    uploader: Uploader
    store: DeviceStore
    battery: BatteryMonitor
    shutdown: Shutdown
    faults: FaultReporter
    scanner: CodeScanner
    reminders: ReminderKeeper

    def __post_init__(self) -> None:
        self._saving = asyncio.Lock()
        self._reading = asyncio.Lock()

    async def execute(self, asked: wire.DeviceCommand, handle: SpeechHandle, late: bool) -> None:
        """Carry out a spoken command. Its erasure is done even if the rest is unknown or fails."""
        if (command := COMMANDS.get(asked.action)) is None:
            what = "what you asked earlier" if late else "that"
            self.speech_queue.warn(f"These glasses can't do {what}. They may need an update.")
        elif action := command.late if late else command.live:
            handle.invites_follow_up |= command.invites_follow_up
            with self.faults.spoken():
                await action(self)
        if asked.request:
            handle.invites_follow_up |= not late
            with self.faults.spoken():
                await self.reminders.carry_out(asked.request, late)
        if asked.erasure:
            with self.faults.spoken():
                await self._erase(asked.erasure)

    def warn_offline(self, words: str) -> None:
        """Speak a fault of the link, and add how to pause: "stop watching" needs the bridge."""
        if self.preferences.paused:
            how_to_pause = "The camera stays off."
        elif self.settings.conversation.button_pin is not None:
            how_to_pause = "Until then, only the button can pause the camera."
        else:
            how_to_pause = "Until then, I can't be told to pause the camera."
        watches = " I can't watch for things meanwhile." if self.preferences.has_watches else ""
        self.speech_queue.warn(f"{words} {how_to_pause}{watches}", tones.OFFLINE)

    async def stop(self) -> None:
        """End a ring that repeats. Whatever brought the "stop" has interrupted the speech."""
        await self.reminders.acknowledge()

    async def set_do_not_disturb(self, wanted: bool) -> None:
        self.preferences.do_not_disturb = wanted
        await self._save_preferences()
        self.speech_queue.say(_UNDISTURBED if wanted else "Do not disturb is off.")

    async def note_watches(self) -> None:
        """Have the gate send each scene afresh, since a thing may lie in one that it knows."""
        await self._save_preferences()
        if self.preferences.has_watches:
            await self.capture.reset_gate()

    def say_paused(self) -> None:
        watches = (
            " I can't watch for things until it is on." if self.preferences.has_watches else ""
        )
        self.speech_queue.say(f"The camera is off.{watches}")

    async def repeat(self) -> None:
        for sentence in self.speech_queue.last_answer or ["I have nothing to repeat."]:
            self.speech_queue.say(sentence)

    async def adjust(self, name: str, steps: range, by: int, extreme: str) -> None:
        """Move the preference `name` by one of its `steps`."""
        step = getattr(self.preferences, name) + by
        if step in steps:
            setattr(self.preferences, name, step)
            self.speech_queue.say("Like this?")
        else:
            self.speech_queue.say(f"This is as {extreme} as I can go.")
        await self._save_preferences()

    async def say_usage(self) -> None:
        used_mb, daily_mb = await self.uploader.usage()
        amount = "no" if used_mb < 0.05 else f"{used_mb:.1f} megabytes of"
        budget = "" if daily_mb is None else f" Your data budget is {daily_mb:g} megabytes."
        self.speech_queue.say(f"You have used {amount} mobile data in the last 24 hours.{budget}")

    async def join_wifi(self) -> None:
        self.scanner.request()

    async def pause(self) -> None:
        self.preferences.paused = True
        await asyncio.gather(self.capture.pause(), self._save_preferences())
        self.say_paused()

    async def watch(self) -> None:
        self.preferences.paused = False
        self.capture.resume()
        await self._save_preferences()
        self.speech_queue.say("The camera is on.")

    async def say_still_paused(self) -> None:
        if self.preferences.paused:
            self.speech_queue.say('The camera is still off. Say "start watching" again.')

    async def say_battery(self) -> None:
        if charge := self.battery.charge:
            plugged_in = ", and plugged in" if charge.plugged_in else ""
            self.speech_queue.say(f"My battery is at {charge.percent} percent{plugged_in}.")
        else:
            self.speech_queue.say("I can't tell, since my battery does not report its charge.")

    async def shut_down(self) -> None:
        self.shutdown.request()

    async def say_still_on(self) -> None:
        self.speech_queue.say('I did not shut down when you asked. Say "shut down" again.')

    async def toggle_camera(self) -> None:
        await (self.watch() if self.preferences.paused else self.pause())

    async def read_aloud(self) -> None:
        """Read out the text in front of the camera, with no network."""
        if self._reading.locked():
            return
        async with self._reading:
            handle = SpeechHandle(self.speech_queue)
            handle.begin()
            await asyncio.to_thread(ocr.require_reader)
            if (photo := await self.capture.photo()) is None:
                camera = camera_state(self.preferences.paused, self.capture.is_withheld)
                raise SaccadeError("there is no photo to read", f"The camera is {camera}.")
            self.speech_queue.say("Reading.")
            said: list[str] = []
            self.speech_queue.last_answer = said

            def say(sentence: str) -> None:
                said.append(sentence)
                handle.say(sentence)

            with self.speech_queue.stoppable():
                await ocr.read_text(photo.original, say)

    async def clear_caches(self) -> None:
        """Drop what an erasure would leave in memory: the last answer, and the gate's scenes."""
        self.speech_queue.last_answer, self.speech_queue.unfinished = [], ""
        await self.capture.reset_gate()

    async def _erase(self, erasure: wire.Erasure) -> None:
        await self.clear_caches()
        await asyncio.to_thread(self.store.erase, erasure)
        span = erasure.spans[0]
        length = spoken_length(span.end - span.start).removeprefix("1 ")  # "the minute"
        # A range ends before its turn if the bridge had to ask for its length.
        if (gap_s := erasure.at.t - span.end) >= 1:
            when = f"that ended {spoken_length(gap_s)} before you answered"
        else:
            when = "before you asked"
        self.speech_queue.say(f"I have forgotten the {length} {when}.")
        self.reminders.wake()

    async def _save_preferences(self) -> None:
        with self.faults.spoken():
            async with self._saving:
                await asyncio.to_thread(self.preferences.save, self.settings.store.folder)


def _adjustment(name: str, steps: range, by: int, extreme: str) -> CommandActions:
    return CommandActions(
        lambda handler: handler.adjust(name, steps, by, extreme), invites_follow_up=True
    )


def _do_not_disturb(wanted: bool) -> CommandActions:
    def action(handler: CommandHandler) -> Awaitable[None]:
        return handler.set_do_not_disturb(wanted)

    return CommandActions(action, late=action)


COMMANDS = {
    "stop": CommandActions(CommandHandler.stop),
    "repeat": CommandActions(CommandHandler.repeat),
    "louder": _adjustment("loudness", LOUDNESS, 1, "loud"),
    "quieter": _adjustment("loudness", LOUDNESS, -1, "quiet"),
    "slower": _adjustment("pace", PACE, -1, "slow"),
    "faster": _adjustment("pace", PACE, 1, "fast"),
    "usage": CommandActions(CommandHandler.say_usage),
    "join_wifi": CommandActions(CommandHandler.join_wifi),
    "pause": CommandActions(CommandHandler.pause, late=CommandHandler.pause),
    "watch": CommandActions(CommandHandler.watch, late=CommandHandler.say_still_paused),
    "battery": CommandActions(CommandHandler.say_battery, late=CommandHandler.say_battery),
    "shut_down": CommandActions(CommandHandler.shut_down, late=CommandHandler.say_still_on),
    "erase": CommandActions(),  # the erasure that comes with it is all that there is to do
    "reminders": CommandActions(),  # and so is this one's request
    "do_not_disturb": _do_not_disturb(True),
    "allow_announcements": _do_not_disturb(False),
}
"""Every spoken command, by its name on the wire. Each Ask tells the bridge these names."""

GESTURES: dict[Gesture, Action] = {
    "double": CommandHandler.read_aloud,
    "triple": CommandHandler.repeat,
    "long": CommandHandler.toggle_camera,
    "shut down": CommandHandler.shut_down,
}
