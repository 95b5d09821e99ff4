"""The loop that keeps the wearer's timers, alarms and reminders, and rings them."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from device.drivers.audio import tones
from device.settings import ConversationSettings
from device.storage.store import DeviceStore
from device.system import clock
from device.system.faults import FAULTS, FaultReporter
from device.system.wall_clock import WallClock
from device.voice.playback import SpeechQueue, UnaskedLine, log_words
from device.voice.reminders.requests import ReminderRequestHandler, RequestResult, acknowledged
from device.voice.reminders.rings import Ring, RingSchedule
from device.voice.state import SessionState
from saccade import wire
from saccade.errors import SaccadeError
from saccade.reminders import Now

CHECK_S = 10  # for what no event tells of: a step of the clock, or a time server's first reply
PRESS_S = 30  # after that, a press is taken for the start of a question
REPLY_S = 300
NO_TIME_S = 5
_IDLE_S = 3600
_NO_TIME = SaccadeError(
    "the time is not known since this boot, so no reminder can ring",
    "I don't know the time yet, so your timers, alarms and reminders can't ring. "
    "I'll tell you what you missed once I know it.",
)
_IN_DOUBT = SaccadeError(
    "the token has changed, so the stored reminders wait until the bridge says whose they are",
    "I have been paired anew, so no earlier timer, alarm or reminder can ring "
    "until I reach the bridge.",
)


@dataclass
class ReminderKeeper:
    """The part that carries out requests about reminders, and rings each at its time.

    It calls `on_change` after it has stored any. For the first `joining_s`, it is no fault that
    the bridge has not been reached.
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
        self._link_due = clock.seconds() + max(self.joining_s, NO_TIME_S)
        self._active: dict[str, wire.Reminder] = {}
        self._rung: dict[str, tuple[wire.Reminder, UnaskedLine]] = {}

    def wake(self) -> None:
        """Look again now, since the time may have become known, or something been erased."""
        self._woken.set()

    async def run(self) -> None:
        machine = self.speech_queue.machine
        while True:
            with suppress(TimeoutError):  # a ring would drown the wearer's words
                async with asyncio.timeout(wire.MAX_SPEECH_S):
                    await machine.until(lambda: machine.state is not SessionState.LISTENING)
            self._woken.clear()
            wait_s: float = CHECK_S
            try:
                async with self._lock:
                    wait_s = await self._ring_what_is_due()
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
        heard = [] if late else self._heard(by_button=False)
        async with self._lock:
            stored, now = await self._read()
            if now is None:
                raise SaccadeError(str(_NO_TIME), "I don't know the time yet, so I can't do that.")
            handler = await asyncio.to_thread(
                ReminderRequestHandler, request, stored, now, late, heard
            )
            await self._apply(
                await asyncio.to_thread(handler.carry_out), new=request.action == "set"
            )

    @property
    def awaits_press(self) -> bool:
        """Whether a press of the button would be the reply to a ring."""
        return bool(self._awaiting_reply(by_button=True))

    async def acknowledge(self, by_button: bool = False) -> None:
        """End the repeats of the rings that the wearer has just heard, if there are any."""
        async with self._lock:
            if ringing := self._awaiting_reply(by_button):
                await self._apply(acknowledged(ringing))

    def _heard(self, by_button: bool) -> list[wire.Reminder]:
        """The rings whose words began lately. Words reply only to the last thing that was said."""
        since = clock.seconds() - (PRESS_S if by_button else REPLY_S)
        latest = self.speech_queue.latest_unasked
        return [
            reminder
            for reminder, line in self._rung.values()
            if line.begun_at > since and (by_button or line in latest)
        ]

    def _awaiting_reply(self, by_button: bool) -> list[wire.Reminder]:
        current = (self._active.get(each.id) for each in self._heard(by_button))
        return [each for each in current if each and each.ringing_since is not None]

    async def _read(self) -> tuple[list[wire.Reminder], Now | None]:
        """Read the reminders and the time, and tell of any that have been erased."""

        def read() -> tuple[list[wire.Reminder], Now | None]:
            self.wall_clock.assume(self.store.booted_utc())
            stored, utc, zone = (
                self.store.reminders(),
                self.wall_clock.utc(),
                self.settings.time_zone,
            )
            return stored, None if utc is None else Now(utc, clock.device_time(), zone)

        stored, now = await asyncio.to_thread(read)
        ids = {each.id for each in stored}
        if gone := self._active.keys() - ids:
            count = f"{len(gone)} of your timers, alarms and reminders"
            self.faults.announce(f"{count} {'was' if len(gone) == 1 else 'were'} erased too.")
            self.on_change()
        self._active = {each.id: each for each in stored if each.is_active}
        self._rung = {id: each for id, each in self._rung.items() if id in ids}
        return stored, now

    async def _ring_what_is_due(self) -> float:
        """Return the seconds until it should look again."""
        stored, now = await self._read()
        is_held = self.store.in_doubt and await asyncio.to_thread(self.store.withholds_reminders)
        if (is_held or (self._active and not now)) and clock.seconds() >= self._link_due:
            self.faults.report("clock", _IN_DOUBT if is_held else _NO_TIME)
        elif now and self.faults.current.get("clock") is _NO_TIME:
            self.faults.clear("clock")
            self.speech_queue.say("I know the time now.")
        if not (self._active and now):
            return NO_TIME_S if is_held or self._active else _IDLE_S
        ring = await asyncio.to_thread(self._schedule.take, stored, now)
        self._ring(ring)
        await self._save(ring.changed)
        next_s = self._schedule.next_in_s([*self._active.values()], now)
        return min(next_s - (clock.seconds() - now.at.t if now.at else 0), CHECK_S)

    def _ring(self, ring: Ring) -> None:
        lines = [UnaskedLine(words, lasts=True) for _, words in ring.rung]
        self._rung |= {
            each.id: (each, line) for (each, _), line in zip(ring.rung, lines, strict=True)
        }
        if ring.repeats:
            press = "Press the button, or tell" if self.settings.button_pin is not None else "Tell"
            lines.append(UnaskedLine(f'{press} me "got it", and I won\'t repeat it.'))
        if lines:
            log_words("Ringing", " ".join(line.text for line in lines))
            self.speech_queue.say_unasked(tones.RING, lines)

    async def _apply(self, result: RequestResult, new: bool = False) -> None:
        await self._save(result.changed, new)
        for id, length_s in result.snoozed.items():
            self._schedule.snooze(id, clock.seconds() + length_s)
            self._rung.pop(id, None)
        self.speech_queue.last_answer = result.sentences
        for sentence in result.sentences:
            log_words("Answer", sentence)
            self.speech_queue.say(sentence)
        self.wake()

    async def _save(self, changed: list[wire.Reminder], new: bool = False) -> None:
        if changed:
            await asyncio.to_thread(self.store.save_reminders, changed, new)
            latest = self._active | {each.id: each for each in changed}
            self._active = {id: each for id, each in latest.items() if each.is_active}
            self.on_change()
