"""Simulated glasses: the real bridge client, sending ready-made keyframes and questions."""

import asyncio
import itertools
import random
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from device.settings import LinkSettings
from device.sync.client import BridgeClient, LinkDown
from device.sync.uploader import LINGER_S
from device.system import clock
from device.system.faults import Backoff
from saccade import pictures, sound, wire
from saccade.preview import preview
from saccade.video import read_video
from workbench.bench.load.model import MODELS_SHARE_S
from workbench.demo import SAMPLE

KEYFRAMES_AN_HOUR = 717  # what `saccade bench gate` measures
_PICTURES = 48
_CAMERA = (2304, 1296)
_LAST_TRIES = 5


@dataclass(frozen=True)
class FleetMedia:
    """The ready-made previews, photos and speech that every simulated device sends."""

    previews: list[bytes]
    photos: list[bytes]
    speech: bytes

    @classmethod
    def of(cls, videos: Sequence[Path]) -> Self:
        each = max(_PICTURES // len(videos), 1)
        frames = (f for video in videos for f in itertools.islice(read_video(video, 0.5), each))
        full = (cv2.resize(frame.original(), _CAMERA) for frame in frames)
        encoded = [(preview(each), pictures.photo(each)) for each in full]
        with (SAMPLE / "question.opus").open("rb") as file:
            spoken = np.concatenate([*sound.decode(file, sound.SPEECH_RATE)])
        speech = sound.to_opus(spoken[-3 * sound.SPEECH_RATE :])
        return cls([small for small, _ in encoded], [large for _, large in encoded], speech)


@dataclass
class DeviceLog:
    """A record of what one simulated device sent, and what came of it.

    `shares` has the bridge's own seconds for each question that was answered.
    """

    keyframes: int = 0
    acknowledged: set[str] = field(default_factory=set)
    questions: int = 0
    shares: list[float] = field(default_factory=list)
    failed_uploads: int = 0


class SimulatedDevice:
    """A device with no camera or gate.

    It uploads every half minute, and asks once in each `period_s`, at a random moment.
    """

    def __init__(self, url: str, token: str, media: FleetMedia, seed: int) -> None:
        self._client = BridgeClient(LinkSettings(url=url, token=token), tls=True)
        self._media = media
        self._rng = random.Random(seed)
        self._outbox: list[wire.Record] = []
        self.log = DeviceLog()

    async def run(self, seconds: float, period_s: float) -> None:
        try:
            await asyncio.gather(self._capture(seconds), self._ask(seconds, period_s))
        finally:
            await self._client.aclose()

    async def _capture(self, seconds: float) -> None:
        began, gap_s = clock.device_time(), 3600 / KEYFRAMES_AN_HOUR
        seen = self._rng.expovariate(1 / gap_s)
        first = self._rng.uniform(0, LINGER_S)
        for due in [*np.arange(first, seconds, LINGER_S).tolist(), seconds]:
            await asyncio.sleep(began.t + due - clock.seconds())
            while seen <= due:
                self._add_keyframe(wire.DeviceTime(boot=began.boot, t=began.t + seen))
                seen += self._rng.expovariate(1 / gap_s)
            await self._upload()
        backoff = Backoff(1, 60)
        for _ in range(_LAST_TRIES):
            if self._outbox:
                await asyncio.sleep(backoff.next())
                await self._upload()

    def _add_keyframe(self, at: wire.DeviceTime) -> None:
        self.log.keyframes += 1
        id = f"k-{self.log.keyframes}"
        picture, novelty = self._rng.choice(self._media.previews), self._rng.random()
        self._outbox.append(wire.Keyframe(id=id, at=at, novelty=novelty, picture=picture))

    async def _upload(self) -> None:
        batch = self._outbox[: wire.MAX_BATCH_RECORDS]
        try:
            await self._client.upload(batch, status=wire.DeviceStatus(outbox=len(self._outbox)))
            self.log.acknowledged.update(record.id for record in batch)
            del self._outbox[: len(batch)]
        except LinkDown:
            self.log.failed_uploads += 1

    async def _ask(self, seconds: float, period_s: float) -> None:
        began = time.monotonic()
        for start in np.arange(0, seconds, period_s).tolist():
            if (due := start + self._rng.uniform(0, period_s)) < seconds:
                await asyncio.sleep(began + due - time.monotonic())
                await self._question()

    async def _question(self) -> None:
        self.log.questions += 1
        question = wire.Question(
            id=f"q-{self.log.questions}",
            at=clock.device_time(),
            speech=self._media.speech,
            photo=self._rng.choice(self._media.photos),
        )
        asked, heard = time.monotonic(), dict[str, float]()

        async def messages() -> AsyncIterator[wire.Ask]:
            yield wire.Ask(now=clock.device_time(), question=question)

        with suppress(LinkDown):
            async for reply in self._client.converse(messages()):
                heard.setdefault(reply.kind, time.monotonic())
        if "done" in heard:
            self.log.shares.append(heard["sentence"] - asked - MODELS_SHARE_S)
