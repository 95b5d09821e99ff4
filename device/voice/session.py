"""The voice session, which takes each live turn from the wake word to the end of its reply."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass
from functools import partial

from device.capture.loop import CaptureLoop
from device.capture.renderer import OriginalRenderer
from device.drivers.audio import tones
from device.settings import ConversationSettings
from device.storage.store import DeviceStore
from device.sync.client import BridgeClient, LinkDown
from device.sync.uploader import Uploader
from device.system import clock
from device.system.faults import FAULTS, FaultReporter
from device.voice.commands import GESTURES, CommandHandler
from device.voice.gestures import Gesture
from device.voice.offline_queue import OfflineQueue
from device.voice.playback import SpeechHandle, SpeechQueue
from device.voice.retakes import retake
from device.voice.turn import DeviceTurn
from device.voice.turn_detector import SpeechChunk
from device.voice.utterance import Utterance
from saccade import wire
from saccade.sound import Samples

MAX_LIVE_TURNS = 8
MAX_FOLLOW_UPS = 5  # in a row, or a television could keep the glasses talking all evening
RECEIPT_S = 4.0

log = logging.getLogger(__name__)


@dataclass
class VoiceSession:
    """The wearer's conversation with the glasses, by voice and by button.

    A turn goes up while it is being spoken. One that cannot is left to the offline queue. Each
    turn and each gesture runs as a job of its own, whose faults are spoken and go no further.

    A question may be asked while the glasses still listen. Its replies are then held until the turn
    ends. If the wearer goes on first, it is replaced by a turn that has all of the speech.

    A turn's speech is stored as it ends. Its photo stays in memory, and is stored only if the turn
    is a question, or has to wait for the link before that is known.
    """

    settings: ConversationSettings
    capture: CaptureLoop
    renderer: OriginalRenderer
    client: BridgeClient
    uploader: Uploader
    store: DeviceStore
    speech_queue: SpeechQueue
    commands: CommandHandler
    faults: FaultReporter

    def __post_init__(self) -> None:
        self._offline_queue = OfflineQueue(
            self._converse,
            self._settle,
            self._erase_photo,
            self.uploader,
            self.store,
            self.speech_queue,
            self.faults,
        )
        self._jobs = asyncio.Queue[Callable[[], Awaitable[None]]](2 * MAX_LIVE_TURNS)
        self._utterance: Utterance | None = None
        self._last_played: SpeechHandle | None = None
        self._last_answered: str | None = None
        self._unasked_at_reply = self._follow_ups = 0
        self.machine = self.speech_queue.machine
        self.asked = self.answered = 0

    def holds_uploads(self) -> bool:
        """Whether a live turn needs the link, or a queued one may yet turn out to be "forget"."""
        return bool(self.machine.live_turns) or self._offline_queue.may_hold_commands

    def start_turn(self, follow_up: bool = False) -> None:
        """Start listening. The photo is taken and the connection opened while the wearer talks."""
        self._follow_ups = self._follow_ups + 1 if follow_up else 0
        self.speech_queue.interrupt()
        self.machine.set_listening(True)
        if not follow_up:
            offline = "link" in self.faults.current
            self.speech_queue.tone(tones.OFFLINE if offline else tones.LISTENING)
        self._open_turn(follow_up, self.speech_queue.audible())

    def _open_turn(self, follow_up: bool, overlaps: str, replaces: str | None = None) -> None:
        self._utterance = None
        if len(self.machine.live_turns) >= MAX_LIVE_TURNS or self._jobs.full():
            self.speech_queue.warn("I can't keep up. Ask again in a moment.")
            return
        question = wire.Question(
            id=self.store.new_id(),
            at=clock.device_time(),
            speech=b"",
            photo=None,
            after=self._last_answered,
            after_unasked=self.speech_queue.unasked_count != self._unasked_at_reply,
            paused=self.capture.paused,
            follow_up=follow_up,
            low_vision=self.settings.low_vision,
            time_zone=self.settings.time_zone,
        )
        turn = DeviceTurn(question, SpeechHandle(self.speech_queue), replaces=replaces)
        turn.photo_withheld = self.capture.is_withheld
        thinking = partial(self.speech_queue.tone, tones.THINKING)
        self._utterance = Utterance(turn, self.capture.photo, overlaps, on_closed=thinking)
        self.uploader.send_latest()
        self.machine.open_turn(question.id)
        self._jobs.put_nowait(partial(self._take_turn, self._utterance))

    def add_speech(self, chunk: SpeechChunk) -> None:
        if (early := self._utterance) and early.is_closed and len(chunk.sound):
            early.end(None)
            question = early.turn.question
            self._open_turn(question.follow_up, early.overlaps, replaces=question.id)
            chunk = early.joined_with(chunk)
        if self._utterance:
            self._utterance.add(chunk)

    def end_speech(self, speech: Samples | None, silently: bool = False) -> None:
        """Stop listening. `speech` is all that the wearer said, or None if that was nothing."""
        if speech is None and not (silently or self._follow_ups):
            self.speech_queue.tone(tones.NOTHING_HEARD)
        self.machine.set_listening(False)
        utterance, self._utterance = self._utterance, None
        if utterance:
            utterance.turn.handle.begin()
            for reply in utterance.end(speech):
                self._on_reply(utterance.turn, reply)

    def take_invitation(self) -> bool:
        """Whether the reply that has just played invites a follow-up. It is true only once."""
        handle, self._last_played = self._last_played, None
        return bool(handle and not handle.interrupted and self._follow_ups < MAX_FOLLOW_UPS)

    def on_gesture(self, gesture: Gesture) -> None:
        if gesture == "down":
            self.speech_queue.interrupt()
        elif gesture in GESTURES:
            self.start_job(partial(GESTURES[gesture], self.commands))

    def stop(self) -> None:
        """Do what "stop" does, when the glasses have heard that word themselves."""
        self.speech_queue.interrupt()
        self.start_job(self.commands.stop)

    def start_job(self, job: Callable[[], Awaitable[None]]) -> None:
        if not self._jobs.full():
            self._jobs.put_nowait(job)

    async def settled(self) -> None:
        """Wait until each question so far has been answered, or has to wait for the link."""
        await self.machine.until(lambda: not self.machine.live_turns)
        await self._offline_queue.resting.wait()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._offline_queue.run())
            while True:
                tasks.create_task(self._run_job(await self._jobs.get()))

    async def _run_job(self, job: Callable[[], Awaitable[None]]) -> None:
        with self.faults.spoken():
            await job()

    async def _take_turn(self, utterance: Utterance) -> None:
        """Send a live turn as it is spoken, store its speech meanwhile, and then settle it."""
        turn, unsettled = utterance.turn, False
        streaming = asyncio.create_task(self._stream(utterance))
        try:
            if await utterance.complete():
                self.asked += 1
                unsettled = True
                stored = await self._store_speech(turn)
                if await self._wait_for_reply(turn, streaming, stored):
                    if turn.command and turn.command.erasure:
                        with suppress(*FAULTS):  # or a queued command might be erased unheard
                            await self._offline_queue.scan_for_commands()
                    await self._settle(turn)
                    unsettled = False
        finally:
            streaming.cancel()
            utterance.photo.cancel()
            if unsettled:
                self._offline_queue.wake()
            self.machine.close_turn(turn.question.id)
            self.uploader.hurry()

    async def _stream(self, utterance: Utterance) -> None:
        """Stream a turn. If no reply comes, send it again whole: the link may be back by then."""
        try:
            await self._converse(utterance.turn, utterance)
        except LinkDown:
            if not await utterance.complete() or utterance.turn.received:
                raise
            await self._converse(utterance.turn)

    async def _converse(self, turn: DeviceTurn, live: Utterance | None = None) -> None:
        """Send a turn, whole unless it is `live`, and speak each reply as it comes."""
        turn.wearer = self.store.ownership.wearer
        messages = live.messages() if live else turn.in_one_message()
        replies = self.client.converse(messages, partial(self._respond, turn, live))
        async with aclosing(replies):
            async for reply in replies:
                self.faults.clear("link")
                if not (live and live.intercept(reply)):
                    self._on_reply(turn, reply)

    def _on_reply(self, turn: DeviceTurn, reply: wire.Reply) -> None:
        turn.on_reply(reply)
        if isinstance(reply, wire.Sentence) or (turn.command and turn.command.request):
            self._unasked_at_reply = self.speech_queue.unasked_count
        if isinstance(reply, wire.Sentence) and (reply.awaited or not turn.handle.interrupted):
            self._last_answered = turn.question.id  # which "that's wrong" would be about

    async def _respond(
        self, turn: DeviceTurn, live: Utterance | None, want: wire.DeviceRequest
    ) -> wire.DeviceResponse:
        if isinstance(want, wire.WantPhoto):
            if live:
                await live.speech()  # the reason for the photo is held until then
            return wire.NewPhoto(number=want.number, picture=await retake(turn, self.capture, want))
        in_memory = {turn.question.id: turn.photo.original} if turn.photo else {}
        return await self.renderer.render(in_memory, want)

    async def _store_speech(self, turn: DeviceTurn) -> bool:
        """Return whether it was stored. If not, the turn is still answered while the link works."""
        without_photo = turn.question.model_copy(update={"photo": None})
        with self.faults.spoken():
            await asyncio.to_thread(self.store.add_question, without_photo)
            return True
        return False

    async def _store_photo(self, turn: DeviceTurn) -> None:
        if turn.photo and not (turn.photo_stored or turn.asks_nothing):
            turn.photo_stored = True
            with self.faults.spoken():
                await asyncio.to_thread(self.store.add_photo, turn.question, turn.photo.original)

    async def _erase_photo(self, turn: DeviceTurn) -> None:
        if turn.photo_stored:
            try:
                await asyncio.to_thread(self.store.erase_photo, turn.question)
                turn.photo_stored = False
            except FAULTS as fault:  # the health monitor speaks for the store
                log.warning("Cannot erase the photo of a turn that asked nothing: %s", fault)

    async def _wait_for_reply(
        self, turn: DeviceTurn, streaming: asyncio.Task[None], stored: bool
    ) -> bool:
        """Return whether all of the reply came. The wearer is told if the link fails or is slow."""
        await asyncio.wait([streaming], timeout=RECEIPT_S)
        if not (streaming.done() or turn.received):
            self._say_offline(LinkDown(f"the bridge was silent for {RECEIPT_S:g} s"), stored)
            turn.late = True
            await self._store_photo(turn)
        try:
            await streaming
        except LinkDown as fault:
            await (self._erase_photo(turn) if turn.asks_nothing else self._store_photo(turn))
            if not turn.late:
                self._say_offline(fault, stored)
            return False
        return True

    async def _settle(self, turn: DeviceTurn) -> None:
        """Carry out a turn's command, keep only a question's photo, and take out its speech."""
        await turn.carry_out(self.commands)
        if turn.handle.invites_follow_up:
            self.start_job(partial(self._invite_follow_up, turn.handle))
        # Not before the reply is whole: a write would hold the store while views are rendered.
        await (self._store_photo(turn) if turn.asks_question else self._erase_photo(turn))
        await asyncio.to_thread(self.store.settle_question, turn.question.id)
        if turn.done:
            self.answered += 1

    async def _invite_follow_up(self, handle: SpeechHandle) -> None:
        await handle.wait_for_playout()
        self._last_played = handle

    def _say_offline(self, fault: LinkDown, stored: bool) -> None:
        self.faults.report("link", fault, aloud=False)
        promise = " I'll keep your question and answer it later." if stored else ""
        self.commands.warn_offline(fault.spoken + promise)
