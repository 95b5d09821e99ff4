"""The whole device in the test's process, with a microphone and a speaker that it controls."""

import asyncio
from contextlib import asynccontextmanager

import numpy as np

from device import app as assembly
from device.settings import DeviceSettings
from tests.support import spoken_question, until

WAKE_WORD_ENDS = 34_000


class Room:
    """A microphone, a speaker and a voice in one. `said` lists the sentences that were begun."""

    def __init__(self):
        self.sound, self.said, self.playing_s = np.zeros(0, np.int16), [], 0
        self.played, self.paces, self._texts = [], [], []

    async def read(self, seconds):
        await asyncio.sleep(0.01)
        chunk, self.sound = self.sound[:1600], self.sound[1600:]
        return chunk if len(chunk) else np.ones(1600, np.int16)

    async def speech(self, text, pace=1):
        self._texts.append(text)
        self.paces.append(pace)
        return np.full(len(self._texts), 10_000, np.int16)  # its length tells which text it is

    async def play(self, sound):
        self.played.append(sound)
        if len(sound) < 500:
            self.said.append(self._texts[len(sound) - 1])
            await asyncio.sleep(self.playing_s)

    async def close(self):
        pass

    def ask(self):
        self.sound = spoken_question()

    def follow_up(self):
        """The same words, without the wake word."""
        self.sound = np.pad(spoken_question()[WAKE_WORD_ENDS:], (8000, 0))

    def heard(self, tone):
        return any(sound is tone for sound in self.played)

    async def say(self, glasses, model, words):
        """Returns what the glasses said to it."""
        before, asked = len(self.said), glasses.conversation.asked
        model.transcript = words
        self.ask()
        await until(lambda: glasses.conversation.asked > asked)
        await glasses.conversation.settled()
        await glasses.voice.idle.wait()
        return " ".join(self.said[before:])


@asynccontextmanager
async def worn(bridge, **tables):
    settings = DeviceSettings(bridge={"url": bridge.url, "token": bridge.token}, **tables)
    async with assembly.open_glasses(settings) as glasses, asyncio.TaskGroup() as group:
        task = group.create_task(glasses.run())
        yield glasses
        task.cancel()
