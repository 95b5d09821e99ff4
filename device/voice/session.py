"""Each turn goes up as it is spoken. One that cannot is kept until the link is back."""

import asyncio
import logging

from device.capture.loop import CaptureLoop
from device.drivers.audio import tones
from device.settings import ConversationSettings
from device.storage.store import DeviceStore
from device.sync.client import LinkDown, whole
from device.sync.uploader import Uploader
from device.system import clock
from device.system.faults import Faults
from device.voice.commands import CommandHandler
from device.voice.listener import SpeechChunk
from device.voice.offline_queue import OfflineQueue
from device.voice.playback import SpeechQueue
from device.voice.replies import ReplyHandler, camera_trouble
from device.voice.turn_client import TurnClient
from device.voice.utterance import Utterance, ask_for
from saccade import wire
from saccade.errors import SaccadeError
from saccade.sound import Samples

MAX_LIVE_TURNS = 8
RECEIPT_S = 4.0

log = logging.getLogger(__name__)


class VoiceSession:
    def __init__(
        self,
        settings: ConversationSettings,
        watcher: CaptureLoop,
        courier: TurnClient,
        uplink: Uploader,
        store: DeviceStore,
        voice: SpeechQueue,
        orders: CommandHandler,
        faults: Faults,
    ) -> None:
        self._settings = settings
        self._watcher = watcher
        self._uplink = uplink
        self._store = store
        self._voice = voice
        self._orders = orders
        self._faults = faults
        self._courier = courier
        self._backlog = OfflineQueue(courier, uplink, store, voice, faults)
        self._turn: Utterance | None = None
        self._begun: asyncio.Queue[Utterance] = asyncio.Queue(MAX_LIVE_TURNS)
        self.asked = 0

    @property
    def answered(self) -> int:
        return self._courier.answered

    def begin(self, follow_up: bool = False) -> None:
        """The photo is taken, and the connection opened, while the wearer is still talking."""
        if self._backlog.live >= MAX_LIVE_TURNS:
            self._voice.warn("I can't keep up. Ask again in a moment.")
            return
        question = wire.Question(
            id=self._store.new_id(),
            at=clock.stamp(),
            speech=b"",
            photo=None,
            after=self._courier.last_told,
            paused=self._watcher.paused,
            follow_up=follow_up,
            low_vision=self._settings.low_vision,
            time_zone=self._settings.time_zone,
        )
        self._turn = Utterance(
            question, asyncio.ensure_future(self._watcher.photo()), self._voice.audible()
        )
        self._backlog.leave_alone(question.id)
        self._uplink.make_way(question.id)
        self._begun.put_nowait(self._turn)

    def hear(self, said: SpeechChunk) -> None:
        if self._turn:
            self._turn.hear(said)

    def end(self, speech: Samples | None) -> None:
        turn, self._turn = self._turn, None
        if turn:
            turn.end(speech)

    async def settled(self) -> None:
        """Return when each question so far has been answered or has to wait for the link."""
        await self._begun.join()
        await self._backlog.resting.wait()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._backlog.run())
            while True:
                tasks.create_task(self._take(await self._begun.get()))

    async def _take(self, turn: Utterance) -> None:
        paused = self._watcher.paused
        telling = ReplyHandler(
            self._voice, False, lambda: camera_trouble(turn.shot.result(), paused)
        )
        sending, waits = asyncio.create_task(self._stream(turn, telling)), False
        try:
            if question := await turn.question():
                self.asked += 1
                telling.mute_at_next_interruption()
                kept = await self._keep(question, turn)
                waits = not await self._see_through(question, telling, sending, kept)
        finally:
            sending.cancel()
            turn.shot.cancel()
            self._backlog.take_over(turn.id, waits)
            self._uplink.release(turn.id)
            self._begun.task_done()

    async def _stream(self, turn: Utterance, telling: ReplyHandler) -> LinkDown | None:
        """If that fails unheard, the link may be back by the end of the question."""
        fault = await self._courier.send(turn.id, turn.messages(), telling)
        if fault and not telling.received.is_set() and (question := await turn.question()):
            return await self._courier.send(turn.id, whole(ask_for(question)), telling)
        return fault

    async def _keep(self, question: wire.Question, turn: Utterance) -> bool:
        shot = turn.shot.result()
        try:
            async with self._courier.storing:
                await asyncio.to_thread(
                    self._store.add_question, question, shot.original if shot else None
                )
        except SaccadeError as fault:
            log.warning("%s", fault)
            self._voice.warn(fault.spoken)
            return False
        return True

    async def _see_through(
        self,
        question: wire.Question,
        telling: ReplyHandler,
        sending: asyncio.Task[LinkDown | None],
        kept: bool,
    ) -> bool:
        await asyncio.wait([sending], timeout=RECEIPT_S)
        if not (sending.done() or telling.received.is_set()):
            self._put_off(LinkDown(f"the bridge was silent for {RECEIPT_S:g} s"), kept)
            telling.late = True
        if fault := await sending:
            if not telling.late:
                self._put_off(fault, kept)
            return False
        if telling.order and telling.order.erasure:
            await self._backlog.screen()  # an order that still waits must not be erased unheard
        await self._courier.conclude(question, telling)
        return True

    def _put_off(self, fault: LinkDown, kept: bool) -> None:
        self._faults.report("link", fault, aloud=False)
        promise = " I'll keep your question and answer it later." * kept
        self._voice.warn(f"{fault.spoken}{promise} {self._orders.how_to_pause}", tones.OFFLINE)
