"""Simulated glasses on a real bridge: the device's own client and renderer, with typed words."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing
from pathlib import Path

import numpy as np

from cloud_bridge.app import serving
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.models.base import ModelError
from cloud_bridge.services import LoadedModels
from cloud_bridge.settings import BridgeSettings, HomeAssistantSettings
from cloud_bridge.storage.devices import DeviceRegistry
from cloud_bridge.storage.wearers import Wearer, WearerRegistry
from device.capture.loop import QuestionPhoto
from device.capture.renderer import OriginalRenderer
from device.settings import LinkSettings, StoreSettings
from device.storage.store import DeviceStore
from device.sync.client import BridgeClient, open_client
from device.sync.skill_cache import SkillCache
from device.system import clock
from saccade import wire
from saccade.gate import GateSettings
from saccade.sound import SPEECH_RATE, Samples, to_opus

_LINK_TIMEOUT_S = 100


class Dictation:
    """A stand-in for the transcriber, which hears the `text` that it was last given."""

    name, text = "dictation", ""

    async def load(self) -> None:
        """It has nothing to load."""

    async def transcribe(self, speech: Samples) -> str:
        return self.text


class LocalBridge:
    """A bridge in this process, with its data in `folder`. It takes one question at a time."""

    def __init__(self, folder: Path, settings: BridgeSettings, models: LoadedModels) -> None:
        self.folder, self.models = folder, models
        # An experiment must not work the owner's home, nor gain from their tools.
        self._settings = settings.model_copy(
            update={"mcp": [], "home_assistant": HomeAssistantSettings()}
        )
        self.dictation = models.transcriber = Dictation()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        data = self.folder / "bridge"
        async with serving(data, self._settings, self.models) as self._url:
            with closing(WearerRegistry(data, self._settings.storage)) as self._wearers:
                yield

    async def wearer(self, name: str) -> Wearer:
        return await asyncio.to_thread(self._wearers.get, name)

    @asynccontextmanager
    async def glasses(self, wearer: str) -> AsyncIterator["LocalGlasses"]:
        """Newly paired glasses, which have had no conversation yet."""
        name = f"glasses-{secrets.token_hex(4)}"
        async with AsyncExitStack() as stack:
            link, store = await asyncio.to_thread(self._pair, name, wearer)
            stack.callback(store.database.close)
            client = await stack.enter_async_context(open_client(link))
            skills = SkillCache(client, store.database, GateSettings())
            renderer = stack.enter_context(closing(OriginalRenderer(store, skills)))
            yield LocalGlasses(self, await self.wearer(wearer), client, renderer)

    def _pair(self, name: str, wearer: str) -> tuple[LinkSettings, DeviceStore]:
        with closing(DeviceRegistry(self.folder / "bridge")) as devices:
            token = devices.pair(name, wearer)
        link = LinkSettings(url=self._url, token=token, timeout_s=_LINK_TIMEOUT_S)
        return link, DeviceStore(StoreSettings(folder=self.folder / name))


class LocalGlasses:
    """One pair of glasses. They have the original of a question's photo, but not of a keyframe."""

    def __init__(
        self, bridge: LocalBridge, wearer: Wearer, client: BridgeClient, renderer: OriginalRenderer
    ) -> None:
        self._bridge, self.wearer, self.client, self._renderer = bridge, wearer, client, renderer
        self._speech = to_opus(np.full(SPEECH_RATE // 2, 3000, np.int16))

    async def ask(self, words: str, photo: QuestionPhoto | None) -> tuple[TurnRecord | None, float]:
        """The turn's record, and the seconds until its first sentence.

        The record has the sentences as written. In their spoken form, 9.00 may become words.
        """
        self._bridge.dictation.text = words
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

        started, first_s = time.monotonic(), 0.0
        async for reply in self.client.converse(messages(), respond):
            if isinstance(reply, wire.Failed):
                raise ModelError(f'"{words}" had no answer: {reply.cause}')
            if isinstance(reply, wire.Sentence):
                first_s = first_s or time.monotonic() - started
        return await asyncio.to_thread(self.wearer.turns.get, question.id), first_s
