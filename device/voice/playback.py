"""Everything that the wearer hears, in order."""

import asyncio
import logging
from collections import deque
from dataclasses import dataclass

import numpy as np

from device.drivers.audio import tones
from device.drivers.audio.base import Speaker
from device.drivers.audio.synthesis import Synthesizer
from device.system import clock
from device.voice.preferences import Preferences
from saccade.errors import SaccadeError
from saccade.sound import Samples

MAX_WAITING = 1000
ECHO_S = 1.5  # Bluetooth delays sound by up to a second
_LOUDNESS_STEP, _PACE_STEP = 1.5, 1.18

log = logging.getLogger(__name__)


@dataclass
class _Line:
    text: str
    sound: asyncio.Task[Samples] | None = None


class SpeechQueue:
    """`invites` is set after an answer, to which the wearer may reply without the wake word."""

    def __init__(self, speaker: Speaker, synthesizer: Synthesizer, wishes: Preferences) -> None:
        self._speaker = speaker
        self._synthesizer = synthesizer
        self._wishes = wishes
        self._tones: deque[Samples] = deque(maxlen=4)
        self._lines: deque[_Line] = deque(maxlen=MAX_WAITING)
        self._hushed = False
        self._changed = asyncio.Event()
        self._playing: asyncio.Task[None] | None = None
        self._recent: deque[tuple[str, float]] = deque(maxlen=8)
        self._saying = ""
        self._last_fault = ""
        self.interruptions = 0
        self.invites = False
        self.last_answer: list[str] = []
        self.idle = asyncio.Event()

    def tone(self, sound: Samples) -> None:
        self._tones.append(sound)
        self._wake()

    def say(self, sentence: str) -> None:
        self._lines.append(_Line(sentence))
        self._wake()

    def warn(self, sentence: str, tone: Samples = tones.FAULT) -> None:
        self.tone(tone)
        self.say(sentence)

    def hush(self) -> None:
        """Drop what is being said, and hold back new sentences while the wearer talks."""
        self._hushed = True
        self.interrupt()

    def interrupt(self) -> None:
        self.invites = False
        self.interruptions += 1
        self._drop()

    def resume(self) -> None:
        self._hushed = False
        self._wake()

    def audible(self) -> str:
        """What the microphone may be picking up from the speaker."""
        echoes = [text for text, ended in self._recent if clock.seconds() - ended < ECHO_S]
        return " ".join([*echoes, self._saying])

    async def run(self) -> None:
        # Loads the voice now, so that the first answer does not wait for it.
        self._lines.appendleft(_Line(""))
        try:
            while True:
                self._changed.clear()
                if self._tones:
                    await self._play(self._tones.popleft())
                elif self._lines and not self._hushed:
                    self._playing = asyncio.create_task(self._speak(self._lines.popleft()))
                    await asyncio.wait([self._playing])
                    if not self._playing.cancelled():
                        self._playing.result()
                else:
                    self.idle.set()
                    await self._changed.wait()
        finally:
            self._drop()

    def _drop(self) -> None:
        for task in filter(None, [self._playing, *(line.sound for line in self._lines)]):
            task.cancel()
        self._lines.clear()

    def _wake(self) -> None:
        self.idle.clear()
        self._changed.set()
        if self._saying:
            self._get_next_ready()

    def _get_next_ready(self) -> None:
        """While one sentence plays, since Piper takes a good part of a sentence's own length."""
        if self._lines and self._lines[0].sound is None:
            self._lines[0].sound = asyncio.create_task(self._synthesize(self._lines[0].text))

    async def _synthesize(self, text: str) -> Samples:
        try:
            return await self._synthesizer.speech(text, _PACE_STEP**self._wishes.pace)
        except SaccadeError as fault:
            self._complain(fault)
            return tones.FAULT

    async def _speak(self, line: _Line) -> None:
        sound = await (line.sound or self._synthesize(line.text))
        self._saying = line.text
        self._get_next_ready()
        try:
            if line.text or sound is tones.FAULT:
                await self._play(sound)
        finally:
            self._recent.append((line.text, clock.seconds()))
            self._saying = ""

    async def _play(self, sound: Samples) -> None:
        if steps := self._wishes.loudness:
            scaled = sound * np.float32(_LOUDNESS_STEP**steps)
            # A voice is near full scale already, so its peaks are rounded off and not cut.
            sound = (np.tanh(scaled / 32767) * 32767 if steps > 0 else scaled).astype(np.int16)
        try:
            await self._speaker.play(sound)
        except SaccadeError as fault:
            self._complain(fault)

    def _complain(self, fault: SaccadeError) -> None:
        if str(fault) != self._last_fault:
            self._last_fault = str(fault)
            log.warning("%s", fault)
