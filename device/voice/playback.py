"""The queue of everything that the wearer hears, and the handle for one reply in it."""

import asyncio
import logging
import math
import os
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from weakref import WeakSet

import numpy as np

from device.drivers.audio import tones
from device.drivers.audio.base import Speaker
from device.drivers.audio.synthesis import Synthesizer
from device.system import clock
from device.voice.preferences import Preferences
from device.voice.state import SessionState, StateMachine
from saccade.errors import SaccadeError, one_line
from saccade.sound import Samples

MAX_WAITING = 1000
ECHO_S = 1.5  # Bluetooth delays sound by up to a second
_LOUDNESS_STEP, _PACE_STEP = 1.5, 1.18

log = logging.getLogger(__name__)


def log_words(label: str, text: str) -> None:
    """Log the words, or under systemd only their number, since its journal cannot be erased."""
    private = "JOURNAL_STREAM" in os.environ and not os.isatty(2)
    log.info("%s: %s", label, f"{len(text.split())} words" if private else one_line(text))


@dataclass(eq=False)
class UnaskedLine:
    """A sentence of a ring or an announcement. One that `lasts` is not dropped before it has begun.

    `begun_at` is when its sound began, and `waits` whether that may still happen.
    """

    text: str
    lasts: bool = False
    begun_at: float = -math.inf
    waits: bool = True


@dataclass
class _Line:
    """A sentence in the queue, with its sound once synthesis has started."""

    text: str
    sound: asyncio.Task[Samples] | None = None
    unasked: UnaskedLine | None = None


@dataclass
class SpeechQueue:
    """A queue of tones and sentences, which it plays in order, the tones first.

    Sentences are held back while the wearer talks. `last_answer` is what "repeat" says.
    `unfinished` is the last sentence that was cut off, until it has been played to its end.
    `latest_unasked` has those that have begun since any other did, and `unasked_count` counts all.
    """

    speaker: Speaker
    synthesizer: Synthesizer
    preferences: Preferences
    machine: StateMachine

    def __post_init__(self) -> None:
        self._tones: deque[Samples] = deque(maxlen=4)
        self._lines: deque[_Line] = deque(maxlen=MAX_WAITING)
        self._speaking: asyncio.Task[None] | None = None
        self._recent: deque[tuple[str, float]] = deque(maxlen=8)
        self._saying = ""
        self._last_fault = ""
        self._has_spoken = False
        self._stoppable_tasks = 0
        self.begun_replies: WeakSet[SpeechHandle] = WeakSet()
        self.last_answer: list[str] = []
        self.unfinished = ""
        self.latest_unasked: deque[UnaskedLine] = deque(maxlen=100)
        self.unasked_count = 0

    def tone(self, sound: Samples) -> None:
        self._tones.append(sound)
        self.machine.set_playing(True)

    def say(self, sentence: str) -> None:
        self._lines.append(_Line(sentence))
        self.machine.set_playing(True)
        if self._saying:
            self._synthesize_ahead()

    def warn(self, sentence: str, tone: Samples = tones.FAULT) -> None:
        self.tone(tone)
        self.say(sentence)

    def say_unasked(self, tone: Samples, lines: Sequence[UnaskedLine]) -> None:
        """Queue a tone and some sentences ahead of all that waits."""
        self.tone(tone)
        self._lines.extendleft(_Line(each.text, unasked=each) for each in reversed(lines))
        self.last_answer = [each.text for each in lines]
        self._synthesize_ahead()

    def is_quiet(self, for_s: float) -> bool:
        """Whether nothing has been going on for so long, not even a task with silences in it."""
        is_idle = self.machine.state is SessionState.IDLE and not self._stoppable_tasks
        return is_idle and clock.seconds() - self.machine.busy_until >= for_s

    def interrupt(self) -> None:
        """Drop every sentence that is playing or queued, and cut off each reply that has begun."""
        for handle in self.begun_replies:
            handle.interrupted = True
        for task in filter(None, [self._speaking, *(line.sound for line in self._lines)]):
            task.cancel()
        dropped, self._lines = self._lines, deque(maxlen=MAX_WAITING)
        for line in reversed(dropped):
            self._drop(line)
        self._has_spoken = False

    def _drop(self, line: _Line) -> None:
        if (unasked := line.unasked) and unasked.lasts and unasked.waits:
            self._lines.appendleft(_Line(line.text, unasked=unasked))
        elif unasked:
            unasked.waits = False

    @property
    def can_be_stopped(self) -> bool:
        """Whether "stop" is listened for: from a reply's first word to its last, pauses included.

        Before the first, the word may be the end of the question: "Where is the bus... stop?"
        """
        state = self.machine.state
        if state is SessionState.LISTENING:
            return False
        return self._stoppable_tasks > 0 or (self._has_spoken and state is not SessionState.IDLE)

    @contextmanager
    def stoppable(self) -> Iterator[None]:
        """Listen for "stop" throughout a task that has silences in it, such as a countdown."""
        self._stoppable_tasks += 1
        try:
            yield
        finally:
            self._stoppable_tasks -= 1

    def audible(self) -> str:
        """The words that the microphone may be picking up from the speaker."""
        echoes = [text for text, ended in self._recent if clock.seconds() - ended < ECHO_S]
        return " ".join([*echoes, self._saying])

    async def run(self) -> None:
        # An empty sentence loads the voice now, so that the first answer does not wait for it.
        self._lines.appendleft(_Line(""))
        try:
            while True:
                if self._tones:
                    await self._play(self._tones.popleft())
                elif self._lines and self.machine.state is not SessionState.LISTENING:
                    await self._speak_unless_interrupted(self._lines.popleft())
                else:
                    self.machine.set_playing(bool(self._lines))
                    await self.machine.until(
                        lambda: self._tones or self.machine.state is SessionState.SPEAKING
                    )
        finally:
            self.interrupt()

    async def _speak_unless_interrupted(self, line: _Line) -> None:
        self._speaking = asyncio.create_task(self._speak(line))
        await asyncio.wait([self._speaking])
        if self._speaking.cancelled():
            self._drop(line)
            self.unfinished = self.unfinished if line.unasked else line.text
            return
        self._speaking.result()
        if line.text == self.unfinished:
            self.unfinished = ""

    def _synthesize_ahead(self) -> None:
        """Start on the next sentence while one plays: Piper takes a good part of its length."""
        if self._lines and self._lines[0].sound is None:
            self._lines[0].sound = asyncio.create_task(self._synthesize(self._lines[0].text))

    async def _synthesize(self, text: str) -> Samples:
        try:
            return await self.synthesizer.speech(text, _PACE_STEP**self.preferences.pace)
        except SaccadeError as fault:
            self._log_once(fault)
            return tones.FAULT

    async def _speak(self, line: _Line) -> None:
        sound = await (line.sound or self._synthesize(line.text))
        self._saying = line.text
        if line.unasked:
            line.unasked.begun_at, line.unasked.waits = clock.seconds(), False
            self.latest_unasked.append(line.unasked)
            self.unasked_count += 1
        elif line.text:
            self.latest_unasked.clear()
        self._has_spoken |= bool(line.text)
        self._synthesize_ahead()
        try:
            if line.text or sound is tones.FAULT:
                await self._play(sound)
        finally:
            self._recent.append((line.text, clock.seconds()))
            self._saying = ""

    async def _play(self, sound: Samples) -> None:
        if steps := self.preferences.loudness:
            scaled = sound * np.float32(_LOUDNESS_STEP**steps)
            # A voice is near full scale already, so its peaks are rounded off and not cut.
            sound = (np.tanh(scaled / 32767) * 32767 if steps > 0 else scaled).astype(np.int16)
        try:
            await self.speaker.play(sound)
            self._last_fault = ""
        except (SaccadeError, OSError) as fault:
            self._log_once(fault)

    def _log_once(self, fault: Exception) -> None:
        if str(fault) != self._last_fault:
            self._last_fault = str(fault)
            log.warning("%s", fault)


class SpeechHandle:
    """The speech of one reply, which the wearer can cut off.

    Once the reply has begun, "stop", the wake word or the button makes it `interrupted`, and the
    rest is not spoken. If it `invites_follow_up`, the wearer may respond without the wake word.
    """

    def __init__(self, queue: SpeechQueue) -> None:
        self.queue = queue
        self.interrupted = False
        self.invites_follow_up = False

    def begin(self) -> None:
        """Let the wearer interrupt from now on. The first sentence does this too."""
        self.queue.begun_replies.add(self)

    def say(self, sentence: str) -> None:
        self.begin()
        if not self.interrupted:
            self.queue.say(sentence)

    async def wait_for_playout(self) -> None:
        """Wait until it has been cut off, or has played with all that was queued behind it."""
        machine = self.queue.machine
        await machine.until(lambda: self.interrupted or machine.state is not SessionState.SPEAKING)
