"""The queue of questions that had to wait for the link."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from device.storage.store import DeviceStore
from device.sync.client import LinkDown
from device.sync.uploader import Uploader
from device.system import clock
from device.system.faults import FAULTS, Backoff, FaultReporter
from device.voice.playback import SpeechHandle, SpeechQueue
from device.voice.turn import DeviceTurn
from saccade import wire

CATCH_UP_S = 30
MAX_SCANS = 10  # a transcriber that stays broken must not stop the uploads for ever
_NOT_HEARD = "The bridge can't understand speech just now."


@dataclass
class OfflineQueue:
    """The stored questions that are not live, which it sends when the link is back.

    It scans all of them for commands, then lets the keyframes go up, and then has them answered.
    No picture goes up while it `may_hold_commands`, since any of those may be "forget".
    The session gives it `converse`, `settle` and `erase_photo`, steps that a live turn takes too.
    `resting` is set when every question has been answered, or has just been tried.
    """

    converse: Callable[[DeviceTurn], Awaitable[None]]
    settle: Callable[[DeviceTurn], Awaitable[None]]
    erase_photo: Callable[[DeviceTurn], Awaitable[None]]
    uploader: Uploader
    store: DeviceStore
    speech_queue: SpeechQueue
    faults: FaultReporter

    def __post_init__(self) -> None:
        self._machine = self.speech_queue.machine
        self._scans: Counter[str] = Counter()
        self._scanning = asyncio.Lock()
        self._woken = asyncio.Event()
        self.may_hold_commands = True
        self.resting = asyncio.Event()

    def wake(self) -> None:
        """Take over a live turn that could not be settled."""
        self.may_hold_commands = True
        self.resting.clear()
        self._woken.set()

    async def run(self) -> None:
        backoff = Backoff(2, 30)
        while True:
            self._woken.clear()
            try:
                await self.scan_for_commands()
                await self._answer_late()
            except FAULTS as fault:
                part = "link" if isinstance(fault, LinkDown) else "offline queue"
                self.faults.report(part, fault)
                rest_s = backoff.next()
            else:
                self.faults.clear("offline queue")
                backoff.reset()
                rest_s = 3600
            if not self._woken.is_set():
                self.resting.set()
                await clock.wait_for(self._woken, rest_s)

    async def scan_for_commands(self) -> None:
        """Have each waiting question transcribed, and carry out those that are commands."""
        async with self._scanning:
            await self.uploader.confirm_wearer()
            commands = []
            for id in await self._waiting():
                if self._scans[id] >= MAX_SCANS:
                    continue
                self.may_hold_commands = True
                turn = await self._send(id, commands_only=True)
                if turn and turn.command:
                    commands.append(turn)
                elif turn and not turn.done:
                    self._scans[id] += 1
                    raise LinkDown("waiting speech was not transcribed", _NOT_HEARD)
                else:
                    self._scans[id] = MAX_SCANS
            for turn in commands:  # only now, since one may erase another
                await self.settle(turn)
            if self.may_hold_commands and not self._woken.is_set():
                self.may_hold_commands = False
                self.uploader.hurry()

    async def _answer_late(self) -> None:
        if self._woken.is_set() or not (waiting := await self._waiting()):
            return
        with suppress(TimeoutError):  # a question about the day may need the keyframes
            async with asyncio.timeout(CATCH_UP_S):
                await self.uploader.drain()
        for id in waiting:
            # So late answers never mix with a live one, and a press cuts off only one of them.
            with suppress(TimeoutError):
                async with asyncio.timeout(wire.MAX_TURN_S):
                    await self._machine.until_idle()
            if self._woken.is_set():
                break
            if turn := await self._send(id, commands_only=False):
                await self.settle(turn)

    async def _waiting(self) -> list[str]:
        """The ids of the stored questions, but for those that were live during the reading."""
        was_live = set(self._machine.live_turns)
        ids = await asyncio.to_thread(self.store.waiting_questions)
        self._scans = Counter({id: self._scans[id] for id in ids})
        return [id for id in ids if id not in was_live | self._machine.live_turns]

    async def _send(self, id: str, commands_only: bool) -> DeviceTurn | None:
        """Send a stored question and speak the replies. None means that it has been erased."""
        if (question := await asyncio.to_thread(self.store.question, id)) is None:
            return None
        handle = SpeechHandle(self.speech_queue)
        turn = DeviceTurn(question, handle, late=True, commands_only=commands_only)
        turn.photo_stored = question.photo is not None
        try:
            await self.converse(turn)
        finally:
            if turn.asks_nothing:  # now, since the link may fail before the turn is settled
                await self.erase_photo(turn)
        return turn
