"""Microphone and button to turns."""

import asyncio
from collections import deque
from collections.abc import Callable

from device.drivers.audio import tones
from device.drivers.audio.base import Microphone, SoundFault
from device.settings import ConversationSettings
from device.system.faults import Backoff, Faults
from device.voice.listener import (
    BLOCK_S,
    Event,
    Listener,
    SpeechChunk,
    SpeechDetector,
    TurnStarted,
    WakeWordDetector,
)
from device.voice.playback import SpeechQueue
from device.voice.session import VoiceSession

# Waking the threads costs more than hearing the wake word, so between turns the blocks are long.
_IDLE_BLOCK_S = 0.192
MAX_FOLLOW_UPS = 5  # in a row, or a television could keep the glasses talking all evening


def make_listener(settings: ConversationSettings) -> Listener:
    name = settings.wake_word
    is_wake_word = (lambda _: False) if name == "none" else WakeWordDetector(name)
    return Listener(is_wake_word, SpeechDetector(), settings.end_of_speech_s)


class AudioInput:
    def __init__(
        self,
        microphone: Microphone,
        settings: ConversationSettings,
        voice: SpeechQueue,
        faults: Faults,
        conversation: VoiceSession,
    ) -> None:
        self._microphone = microphone
        self._listener = make_listener(settings)
        self._name = settings.wake_word.split("_")[-1]
        self._follow_up_s = settings.follow_up_s
        self._voice = voice
        self._faults = faults
        self._conversation = conversation
        self._follow_ups = 0
        # The listener may be at work on another thread, so the button waits for the next block.
        self._asked: deque[Callable[[], None]] = deque(maxlen=8)

    def press(self) -> None:
        if fault := self._faults.current.get("microphone"):
            self._voice.warn(fault.spoken)
        else:
            self._asked.append(lambda: self._react(self._listener.press()))

    def take_back(self) -> None:
        """The press was the start of another gesture."""
        self._asked.clear()
        self._asked.append(lambda: self._react(self._listener.cancel(), aloud=False))

    async def run(self) -> None:
        """Returns only when a recording has ended."""
        backoff = Backoff(0.5, 4)
        while True:
            self._faults.watchdog.beat("ears")
            block_s = BLOCK_S if self._listener.in_turn else _IDLE_BLOCK_S
            try:
                sound = await self._microphone.read(block_s)
            except SoundFault as fault:
                self._asked.clear()
                self._react(self._listener.finish())
                self._faults.report("microphone", fault)
                await asyncio.sleep(backoff.next())
                continue
            if sound is None:
                self._react(self._listener.finish())
                self._faults.watchdog.finished("ears")
                return
            if sound.any():
                self._faults.clear("microphone")
                backoff.reset()
            while self._asked:
                self._asked.popleft()()
            self._invite()
            # An answer that contains the wake word must not wake the glasses.
            deaf = self._name in self._voice.audible().lower()
            self._react(await asyncio.to_thread(self._listener.hear, sound, deaf))

    def _invite(self) -> None:
        if not self._voice.idle.is_set():
            self._listener.expect_nothing()
        elif self._voice.invites:
            self._voice.invites = False
            if self._follow_up_s and self._follow_ups < MAX_FOLLOW_UPS:
                self._listener.expect(self._follow_up_s)

    def _react(self, events: list[Event], aloud: bool = True) -> None:
        for event in events:
            if isinstance(event, TurnStarted):
                self._follow_ups = self._follow_ups + 1 if event.follow_up else 0
                self._voice.hush()
                if not event.follow_up:
                    offline = "link" in self._faults.current
                    self._voice.tone(tones.OFFLINE if offline else tones.LISTENING)
                self._conversation.begin(event.follow_up)
            elif isinstance(event, SpeechChunk):
                self._conversation.hear(event)
            else:
                if event.speech is not None:
                    self._voice.tone(tones.THINKING)
                elif aloud and not self._follow_ups:
                    self._voice.tone(tones.NOTHING_HEARD)
                self._voice.resume()
                self._conversation.end(event.speech)
