"""The loop that keeps the wearer's timers, alarms and reminders, and rings them."""

import asyncio
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from device.drivers.audio import tones
from device.settings import ConversationSettings
from device.storage.store import DeviceStore
from device.system import clock
from device.system.faults import FAULTS, FaultReporter
from device.system.wall_clock import WallClock
from device.voice.playback import SpeechQueue, log_words
from device.voice.reminders import changes
from device.voice.reminders.requests import ACKNOWLEDGED, ReminderRequestHandler
from device.voice.reminders.rings import RingSchedule
from device.voice.state import SessionState
from saccade import wire
from saccade.errors import SaccadeError
from saccade.reminders import Now

CHECK_S = 10  # for what no event tells of: a step of the clock, or a time server's first reply
PRESS_S = 30  # after that, a press is taken for the start of a question
NO_TIME_S = 5
_NO_TIME = SaccadeError(
    "the time is not known since this boot, so no reminder can ring",
    "I don't know the time yet, so your timers, alarms and reminders can't ring. "
    "I'll tell you what you missed once I know it.",
)


@dataclass
class ReminderKeeper:
    """The part that carries out requests about reminders, and rings each at its time.

    It calls `on_change` after it has stored any. For the first `joining_s`, it is no fault that
    the time is not known.
    """

    settings: ConversationSettings
    store: DeviceStore
    wall_clock: WallClock
    speech_queue: SpeechQueue
    faults: FaultReporter
    on_change: Callable[[], None]
    joining_s: float = 0

    def __post_init__(self) -> None:
        self._schedule = RingSchedule()
        self._lock, self._woken = asyncio.Lock(), asyncio.Event()
        self._time_due = clock.seconds() + max(self.joining_s, NO_TIME_S)
        self._active: dict[str, wire.Reminder] = {}
        self._last_ring: list[str] = []
        self._rang_at = -math.inf

    def wake(self) -> None:
        """Look again now, since the time may have become known, or something been erased."""
        self._woken.set()

    async def run(self) -> None:
        while True:
            self._woken.clear()
            wait_s: float = CHECK_S
            try:
                wait_s = (
                    min(await self._ring_what_is_due(), CHECK_S) if await self._load() else 3600
                )
                self.faults.clear("reminders")
            except FAULTS as fault:
                self.faults.report("reminders", fault)
            await clock.wait_for(self._woken, wait_s)

    async def rung(self, within_s: float) -> None:
        """Wait for the timers that end within so many seconds."""
        until = clock.seconds() + within_s
        while clock.seconds() < until + 1 and any(
            each.ends and each.ends.t < until and not each.over for each in self._active.values()
        ):
            await clock.sleep(0.2)

    async def carry_out(self, request: wire.ReminderRequest, late: bool) -> None:
        if request.at.boot == clock.device_time().boot:
            self.wall_clock.assume(request.utc - request.at.t)
        async with self._lock:
            stored, now = await asyncio.to_thread(self._read)
            if now is None:
                raise SaccadeError(str(_NO_TIME), "I don't know the time yet, so I can't do that.")
            handler = ReminderRequestHandler(
                request, stored, now, late, self._just_rang and not late
            )
            result = await asyncio.to_thread(handler.carry_out)
            await self._save(result.changed, new=request.action == "set")
            for id, length_s in result.snoozed.items():
                self._schedule.snooze(id, clock.seconds() + length_s)
        self.speech_queue.last_answer = result.sentences
        for sentence in result.sentences:
            log_words("Answer", sentence)
            self.speech_queue.say(sentence)
        self.wake()

    @property
    def awaits_press(self) -> bool:
        """Whether a press of the button would be the reply to a ring."""
        return bool(self._ringing()) and clock.seconds() - self._rang_at < PRESS_S

    async def acknowledge(self) -> None:
        """End the rings that repeat, if one of them is the last thing that the wearer heard."""
        async with self._lock:
            if ringing := self._ringing():
                await self._save([changes.revised(each, ringing_since=None) for each in ringing])
                self.speech_queue.say(ACKNOWLEDGED)

    @property
    def _just_rang(self) -> bool:
        return bool(self._last_ring) and self.speech_queue.last_answer is self._last_ring

    def _ringing(self) -> list[wire.Reminder]:
        waiting = [each for each in self._active.values() if each.ringing_since is not None]
        return waiting if self._just_rang else []

    def _read(self) -> tuple[list[wire.Reminder], Now | None]:
        self.wall_clock.assume(self.store.booted_utc())
        stored, utc = self.store.reminders(), self.wall_clock.utc()
        return stored, None if utc is None else Now(
            utc, clock.device_time(), self.settings.time_zone
        )

    async def _load(self) -> bool:
        """Read the reminders, tell of any that have gone, and return whether any is active."""
        async with self._lock:
            stored = await asyncio.to_thread(self.store.reminders)
            if gone := self._active.keys() - {each.id for each in stored}:
                count = f"{len(gone)} of your timers, alarms and reminders"
                self.faults.announce(f"{count} {'was' if len(gone) == 1 else 'were'} erased too.")
                self.on_change()
            self._active = {each.id: each for each in stored if each.is_active}
        return bool(self._active)

    async def _ring_what_is_due(self) -> float:
        """Return the seconds until the next is due."""
        machine = self.speech_queue.machine
        with suppress(TimeoutError):  # a ring would drown the wearer's words
            async with asyncio.timeout(wire.MAX_SPEECH_S):
                await machine.until(lambda: machine.state is not SessionState.LISTENING)
        async with self._lock:
            stored, now = await asyncio.to_thread(self._read)
            if now is None:
                if clock.seconds() >= self._time_due:
                    self.faults.report("clock", _NO_TIME)
                return NO_TIME_S
            if "clock" in self.faults.current:
                self.faults.clear("clock")
                self.speech_queue.say("I know the time now.")
            ring = await asyncio.to_thread(self._schedule.take, stored, now)
            if ring.sentences:
                self._ring([*ring.sentences, *([self._how_to_end()] if ring.repeats else [])])
            await self._save(ring.changed)
            next_s = self._schedule.next_in_s([*self._active.values()], now)
            return next_s - (clock.seconds() - now.at.t if now.at else 0)

    def _ring(self, sentences: list[str]) -> None:
        log_words("Ringing", " ".join(sentences))
        self.speech_queue.say_first(tones.RING, sentences)
        self.speech_queue.last_answer = self._last_ring = sentences
        self._rang_at = clock.seconds()

    def _how_to_end(self) -> str:
        press = "Press the button, or tell" if self.settings.button_pin is not None else "Tell"
        return f'{press} me "got it", and I won\'t repeat it.'

    async def _save(self, changed: list[wire.Reminder], new: bool = False) -> None:
        if changed:
            await asyncio.to_thread(self.store.save_reminders, changed, new)
            latest = self._active | {each.id: each for each in changed}
            self._active = {id: each for id, each in latest.items() if each.is_active}
            self.on_change()
