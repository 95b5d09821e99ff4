"""The stand-ins for the wearer, the camera and the models, and the times that they note."""

import asyncio
import re
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass

import cv2
import numpy as np

from cloud_bridge.core.prompt import Prompt, Usage
from cloud_bridge.models.base import Capabilities, ModelEvent, VisionModel
from device.drivers.audio.base import VOICE_RATE
from device.drivers.cameras.base import Camera
from device.drivers.cameras.pi import PiFrame
from saccade.frames import LORES_HEIGHT, LORES_WIDTH, Frame
from saccade.pictures import Pixels
from saccade.sound import SPEECH_RATE, Samples, decode
from saccade.video import read_video
from workbench.bench.label import print_label
from workbench.demo import SAMPLE

ANSWER = "You are looking at a cat on a wooden floor. It seems to be asleep, next to a red cup."
_SIZE = (2304, 1296)
_LONGEST_TONE_S = 0.5


class StageTimes(dict[str, float]):
    """The moment at which each stage of one turn was first reached, by the stage's name."""

    def note(self, name: str) -> None:
        self.setdefault(name, time.monotonic())


@dataclass
class PacedModel(VisionModel):
    """A stand-in for both the transcriber and the model, which takes set times.

    It writes a word a token, and if `whole`, shows none until the last.
    """

    transcription_s: float = 0
    first_token_s: float = 0
    tokens_per_s: float = 1e9
    whole: bool = False
    question: str = "What am I looking at?"
    name, capabilities = "stand-in", Capabilities(max_pictures=9, uses_tools=True)

    async def transcribe(self, speech: Samples) -> str:
        await asyncio.sleep(self.transcription_s)
        return self.question

    async def stream(self, prompt: Prompt) -> AsyncIterator[ModelEvent]:
        first, tokens = time.monotonic() + self.first_token_s, re.findall(r" ?\w+|\W", ANSWER)
        for number, token in enumerate(tokens):
            await asyncio.sleep(first + number / self.tokens_per_s - time.monotonic())
            yield "" if self.whole else token
        yield ANSWER if self.whole else ""
        yield Usage(len(prompt.pictures), None, None, None)


class ScriptedWearer:
    """A microphone and a speaker in real time, which ask the sample's question and listen."""

    def __init__(self, times: StageTimes) -> None:
        with (SAMPLE / "question.opus").open("rb") as file:
            sound = np.concatenate(list(decode(file, SPEECH_RATE)))
        loud = np.flatnonzero(np.abs(sound) > 0.01 * np.abs(sound).max())
        self._question = sound[loud[0] - SPEECH_RATE // 4 : loud[-1]]
        self._times = times
        self._coming = np.zeros(0, np.int16)
        self._due = 0.0
        self._rng = np.random.default_rng(0)
        self.answered = asyncio.Event()

    def ask(self) -> None:
        self._coming = np.pad(self._question, (int(self._rng.integers(SPEECH_RATE // 2)), 0))
        self._times["spoken"] = self._due + len(self._coming) / SPEECH_RATE
        self.answered.clear()

    async def read(self, seconds: float = 0.08) -> Samples:
        sound = self._rng.integers(-30, 30, round(seconds * SPEECH_RATE), np.int16)
        spoken, self._coming = self._coming[: len(sound)], self._coming[len(sound) :]
        sound[: len(spoken)] = spoken
        self._due = (self._due or time.monotonic()) + len(sound) / SPEECH_RATE
        await asyncio.sleep(self._due - time.monotonic())
        return sound

    async def play(self, sound: Samples) -> None:
        if len(sound) > _LONGEST_TONE_S * VOICE_RATE and "sentence" in self._times:
            self._times.note("sound")
            self.answered.set()
        await asyncio.sleep(len(sound) / VOICE_RATE)

    async def aclose(self) -> None:
        """Nothing is open."""


class StillCamera(Camera):
    """A Pi camera that shows the sample's last frame at full size, with grain and a label."""

    def __init__(self) -> None:
        *_, last = read_video(SAMPLE / "scene.mp4", 1)
        picture = cv2.resize(last.original(), _SIZE, interpolation=cv2.INTER_CUBIC)
        print_label(picture)
        self._picture, self._rng = picture, np.random.default_rng(0)
        self.renew()

    def renew(self) -> Pixels:
        """Give the picture new grain, or the embedded model would reuse its last photo's work."""
        picture = cv2.add(self._picture, self._rng.integers(0, 16, self._picture.shape, np.uint8))
        small = cv2.resize(picture, (LORES_WIDTH, LORES_HEIGHT), interpolation=cv2.INTER_AREA)
        self._planes = {
            name: cv2.cvtColor(each, cv2.COLOR_BGR2YUV_I420)
            for name, each in (("main", picture), ("lores", small))
        }
        return picture

    def make_array(self, name: str) -> Pixels:
        return self._planes[name].copy()

    def read(self) -> Frame:
        return PiFrame(self, _SIZE)

    def close(self) -> None:
        """Nothing is open."""
