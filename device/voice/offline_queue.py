"""Questions that had to wait for the link: first heard for orders, then answered."""

import asyncio
from collections import Counter
from contextlib import suppress
from functools import partial

from device.storage.store import DeviceStore
from device.sync.client import LinkDown, whole
from device.sync.uploader import Uploader
from device.system import clock
from device.system.faults import Backoff, Faults
from device.voice.playback import SpeechQueue
from device.voice.replies import ReplyHandler, camera_trouble
from device.voice.turn_client import TurnClient
from device.voice.utterance import ask_for
from saccade import wire

CATCH_UP_S = 30
MAX_SCREENINGS = 10  # a transcriber that stays broken must not stop the uploads for ever
_UNSCREENED = "speech that has waited"
_NOT_HEARD = "The bridge can't understand speech just now."


class OfflineQueue:
    """`resting` is set when each that waits has been answered, or has been tried just now."""

    def __init__(
        self,
        courier: TurnClient,
        uplink: Uploader,
        store: DeviceStore,
        voice: SpeechQueue,
        faults: Faults,
    ) -> None:
        self._courier = courier
        self._uplink = uplink
        self._store = store
        self._voice = voice
        self._faults = faults
        self._live: set[str] = set()
        self._none_live = asyncio.Event()
        self._none_live.set()
        self._screenings: Counter[str] = Counter()
        self._screening = asyncio.Lock()
        self._changed = asyncio.Event()
        self.resting = asyncio.Event()
        uplink.hold(_UNSCREENED)

    @property
    def live(self) -> int:
        return len(self._live)

    def leave_alone(self, id: str) -> None:
        """A live turn is in the store too, and is being sent already."""
        self._live.add(id)
        self._none_live.clear()

    def take_over(self, id: str, waits: bool) -> None:
        self._live.discard(id)
        if not self._live:
            self._none_live.set()
        if waits:
            self._uplink.hold(_UNSCREENED)
            self.resting.clear()
            self._changed.set()

    async def run(self) -> None:
        backoff = Backoff(2, 30)
        while True:
            self._changed.clear()
            fault = await self.screen() or await self._answer_late()
            if fault:
                self._faults.report("link", fault)
            else:
                backoff.reset()
            if not self._changed.is_set():
                self.resting.set()
                await clock.wait_for(self._changed, backoff.next() if fault else 3600)

    async def _waiting(self) -> list[str]:
        live = set(self._live)
        ids = await asyncio.to_thread(self._store.waiting_questions)
        self._screenings = Counter({id: self._screenings[id] for id in ids})
        return [id for id in ids if id not in live | self._live]

    async def screen(self) -> LinkDown | None:
        """No picture goes up until all that waits has been heard: any of it may be "forget"."""
        async with self._screening:
            orders = []
            for id in await self._waiting():
                if self._screenings[id] >= MAX_SCREENINGS:
                    continue
                self._uplink.hold(_UNSCREENED)
                if question := await asyncio.to_thread(self._store.question, id):
                    speech = ask_for(
                        question.model_copy(update={"photo": None}), commands_only=True
                    )
                    telling = ReplyHandler(self._voice, late=True)
                    telling.silent = True
                    if fault := await self._courier.send(id, whole(speech), telling):
                        return fault
                    if telling.order:
                        orders.append((question, telling))
                        continue
                    if not telling.done:
                        self._screenings[id] += 1
                        return LinkDown("waiting speech was not transcribed", _NOT_HEARD)
                self._screenings[id] = MAX_SCREENINGS
            for order in orders:  # only now, since one may erase another
                await self._courier.conclude(*order)
            if not self._changed.is_set():
                self._uplink.release(_UNSCREENED)
            return None

    async def _a_quiet_moment(self) -> None:
        """So that late answers never mix with a live one, and a press cuts off only one."""
        with suppress(TimeoutError):
            async with asyncio.timeout(wire.MAX_TURN_S):
                while self._live or not self._voice.idle.is_set():
                    await self._none_live.wait()
                    await self._voice.idle.wait()

    async def _answer_late(self) -> LinkDown | None:
        """After the keyframes, which a question about the day may need."""
        if self._changed.is_set() or not (waiting := await self._waiting()):
            return None
        with suppress(TimeoutError):
            await asyncio.wait_for(self._uplink.drain(), CATCH_UP_S)
        for id in waiting:
            await self._a_quiet_moment()
            if self._changed.is_set():
                break
            if question := await asyncio.to_thread(self._store.question, id):
                trouble = partial(camera_trouble, question.photo, question.paused)
                telling = ReplyHandler(self._voice, True, trouble)
                if fault := await self._courier.send(id, whole(ask_for(question)), telling):
                    return fault
                await self._courier.conclude(question, telling)
        return None
