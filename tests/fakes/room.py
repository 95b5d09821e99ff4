"""The whole device in the test's process, with a microphone and a speaker that it controls."""

import asyncio
from contextlib import asynccontextmanager

import numpy as np

from device import app as assembly
from device.settings import DeviceSettings
from saccade.sound import SPEECH_RATE
from tests.support import spoken_question, until

WAKE_WORD_ENDS = 34_000


class Room:
    """A microphone, a speaker and a voice in one.

    `said` lists the sentences that were begun, and `cut_off` those that were not played to the end.
    """

    def __init__(self):
        self.sound, self.said, self.playing_s = np.zeros(0, np.int16), [], 0
        self.played, self.paces, self._texts = [], [], []
        self.cut_off, self.samples_read = [], 0

    async def read(self, seconds):
        await asyncio.sleep(0.01)
        self.samples_read += 1600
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
            try:
                await asyncio.sleep(self.playing_s)
            except asyncio.CancelledError:
                self.cut_off.append(self.said[-1])
                raise

    async def aclose(self):
        pass

    def ask(self):
        self.sound = spoken_question()

    def follow_up(self):
        """The same words, without the wake word."""
        self.sound = np.pad(spoken_question()[WAKE_WORD_ENDS:], (8000, 0))

    def heard(self, tone):
        return any(sound is tone for sound in self.played)

    def has_said(self, words):
        return any(words in sentence for sentence in self.said)

    async def stay_silent(self, seconds):
        """Returns when the glasses have read all the sound, and then so many seconds more."""
        end = self.samples_read + len(self.sound) + seconds * SPEECH_RATE
        await until(lambda: self.samples_read > end)

    async def say(self, glasses, model, words):
        """Returns what the glasses said to it."""
        before, asked = len(self.said), glasses.session.asked
        model.transcript = words
        self.ask()
        await until(lambda: glasses.session.asked > asked)
        await glasses.session.settled()
        await glasses.machine.until_idle()
        return " ".join(self.said[before:])


@asynccontextmanager
async def worn(bridge, **tables):
    settings = DeviceSettings(bridge={"url": bridge.url, "token": bridge.token}, **tables)
    async with assembly.open_glasses(settings) as glasses, asyncio.TaskGroup() as group:
        task = group.create_task(glasses.run())
        yield glasses
        task.cancel()
