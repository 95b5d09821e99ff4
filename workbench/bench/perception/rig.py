"""Glasses for the perception benchmark: the device's client and renderer, on a real bridge."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cloud_bridge.app import serving
from cloud_bridge.services import LoadedModels
from cloud_bridge.settings import BridgeSettings
from cloud_bridge.storage.devices import DeviceRegistry, plain_name
from cloud_bridge.storage.wearers import WearerRegistry
from device.capture.loop import QuestionPhoto, question_photo
from device.capture.renderer import OriginalRenderer
from device.settings import LinkSettings, StoreSettings
from device.storage.store import DeviceStore
from device.sync.client import BridgeClient, open_client
from device.sync.skill_cache import SkillCache
from device.system import clock
from saccade import wire
from saccade.errors import SaccadeError
from saccade.frames import PictureFrame
from saccade.gate import GateSettings
from saccade.sound import SPEECH_RATE, Samples, to_opus
from workbench.bench.perception.cases import Case
from workbench.media import VideoKeyframes

_INDEXING_S = 3600
_MAX_PARTS = 50


class Dictation:
    """A stand-in for the transcriber, which hears the `text` that it was last given."""

    name, text = "dictation", ""

    async def load(self) -> None:
        """It has nothing to load."""

    async def transcribe(self, speech: Samples) -> str:
        return self.text


@dataclass(frozen=True)
class Outcome:
    """What a question was answered with, and the seconds until its first sentence."""

    sentences: list[str]
    first_s: float


class BenchBridge:
    """A bridge with one wearer for the photos and one for each video, which `folder` keeps."""

    def __init__(self, folder: Path, settings: BridgeSettings, models: LoadedModels) -> None:
        self._folder, self._settings, self._models = folder, settings, models
        self._data = folder / "bridge"
        self._dictation = models.transcriber = Dictation()
        self._speech = to_opus(np.full(SPEECH_RATE // 2, 3000, np.int16))
        self._clients: dict[Path | None, BridgeClient] = {}

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as self._stack:
            bridge = serving(self._data, self._settings, self._models)
            self._url = await self._stack.enter_async_context(bridge)
            self._wearers = WearerRegistry(self._data, self._settings.storage)
            self._stack.callback(self._wearers.close)
            store = DeviceStore(StoreSettings(folder=self._folder / "device"))
            self._stack.callback(store.database.close)
            skills = SkillCache(await self._client(None), store.database, GateSettings())
            self._renderer = self._stack.enter_context(closing(OriginalRenderer(store, skills)))
            yield

    async def ask(self, case: Case) -> Outcome:
        """Ask the question, and go on through each part of a long reading."""
        photo = None
        if case.photo:
            frame = PictureFrame(0, await asyncio.to_thread(case.photo))
            photo = await asyncio.to_thread(question_photo, frame, 0)
        outcome = await self._turn(case.video, case.question, photo)
        for _ in range(_MAX_PARTS):
            if not outcome.sentences[-1].startswith('Say "continue"'):
                break
            more = await self._turn(case.video, "Continue.", photo)
            outcome.sentences[-1:] = more.sentences
        return outcome

    async def _turn(self, video: Path | None, words: str, photo: QuestionPhoto | None) -> Outcome:
        self._dictation.text = words
        question = wire.Question(
            id=secrets.token_hex(8),
            at=clock.device_time(),
            speech=self._speech,
            photo=photo.reduced if photo else None,
            source_px=photo.long_edge if photo else None,
        )

        async def messages() -> AsyncIterator[wire.Ask]:
            yield wire.Ask(now=clock.device_time(), question=question, renders=True)

        async def respond(want: wire.DeviceRequest) -> wire.DeviceResponse:
            if isinstance(want, wire.WantPhoto):
                return wire.NewPhoto(number=want.number)
            return await self._renderer.render({question.id: photo.original} if photo else {}, want)

        client, started, first_s = await self._client(video), time.monotonic(), 0.0
        async for reply in client.converse(messages(), respond):
            if isinstance(reply, wire.Failed):
                raise SaccadeError(f'"{words}" had no answer: {reply.cause}')
            if isinstance(reply, wire.Sentence):
                first_s = first_s or time.monotonic() - started
        # The record has the sentences as written. In their spoken form, 9.00 may become words.
        wearer = await asyncio.to_thread(self._wearers.get, _wearer_of(video))
        record = await asyncio.to_thread(wearer.turns.get, question.id)
        return Outcome(record.sentences if record else [], first_s)

    async def _client(self, video: Path | None) -> BridgeClient:
        if video not in self._clients:
            with closing(DeviceRegistry(self._data)) as devices:
                token = devices.pair(f"glasses-{secrets.token_hex(4)}", _wearer_of(video))
            link = open_client(LinkSettings(url=self._url, token=token))
            self._clients[video] = await self._stack.enter_async_context(link)
            if video:
                await self._wear(self._clients[video], video)
        return self._clients[video]

    async def _wear(self, client: BridgeClient, video: Path) -> None:
        """Upload what the gate keeps of a video that ends now, and wait until it is indexed."""
        wearer = await asyncio.to_thread(self._wearers.get, _wearer_of(video))
        if not await asyncio.to_thread(wearer.timeline.count, 0, time.time()):
            await _upload(client, video)
        if describer := self._models.describer:
            await describer.load()
            for _ in range(_INDEXING_S):
                if not await asyncio.to_thread(wearer.index.waiting, describer.space, 0, 1, False):
                    return
                await asyncio.sleep(1)
            raise SaccadeError(f"{video} was not indexed within {_INDEXING_S} s")


async def _upload(client: BridgeClient, video: Path) -> None:
    kept = VideoKeyframes(GateSettings())
    await asyncio.to_thread(kept.watch_file, video)
    await asyncio.sleep(kept.end - clock.seconds())  # a device's times cannot precede its boot
    began = clock.seconds() - kept.end
    keyframes = [
        wire.Keyframe(id=f"k{n}", at=clock.device_time(began + t), novelty=1, picture=picture)
        for n, (t, picture) in enumerate(kept.previews().items())
    ]
    for start in range(0, len(keyframes), wire.MAX_BATCH_RECORDS):
        await client.upload([*keyframes[start : start + wire.MAX_BATCH_RECORDS]])


def _wearer_of(video: Path | None) -> str:
    return plain_name(video.stem) if video else "photos"
