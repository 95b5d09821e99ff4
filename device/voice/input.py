"""The loop that reads the microphone, and tells the voice session of each turn."""

import asyncio
from collections import deque
from dataclasses import dataclass

from device.drivers.audio import echo
from device.drivers.audio.base import Microphone, SoundFault
from device.settings import ConversationSettings
from device.system.faults import Backoff, FaultReporter
from device.voice.gestures import Gesture
from device.voice.interruption import make_listener
from device.voice.playback import SpeechQueue
from device.voice.session import VoiceSession
from device.voice.state import SessionState
from device.voice.turn_detector import BLOCK_S, SpeechChunk, TurnEvent, TurnStarted, make_detector
from saccade.sound import Samples

# Waking the threads costs more than hearing the wake word, so between turns the blocks are long.
_IDLE_BLOCK_S = 0.192


@dataclass
class AudioInput:
    """The microphone and the button, fed through the turn detector into the voice session.

    While the glasses speak, their echo is taken out first, and "stop" does what the button does.
    """

    microphone: Microphone
    settings: ConversationSettings
    speech_queue: SpeechQueue
    faults: FaultReporter
    session: VoiceSession

    def __post_init__(self) -> None:
        self._detector = make_detector(self.settings)
        self._listener = make_listener(self.speech_queue.speaker)
        self._wake_name = self.settings.wake_word.split("_")[-1]
        # The detector may be at work on another thread, so the button waits for the next block.
        self._gestures: deque[Gesture] = deque(maxlen=8)

    def on_gesture(self, gesture: Gesture) -> None:
        """A press starts or ends a turn. If it grows into another gesture, that is cancelled."""
        if gesture == "press" and (fault := self.faults.current.get("microphone")):
            self.speech_queue.warn(fault.spoken)
        elif gesture == "press":
            self._gestures.append(gesture)
        elif gesture != "down":
            self._gestures.clear()
            self._gestures.append(gesture)

    async def run(self) -> None:
        """Listen until cancelled, or until a recording has ended."""
        backoff = Backoff(0.5, 4)
        while True:
            self.faults.watchdog.beat("audio input")
            try:
                sound = await self.microphone.read(self._block_s())
            except SoundFault as fault:
                self._gestures.clear()
                self._dispatch(self._detector.finish())
                self.faults.report("microphone", fault)
                await asyncio.sleep(backoff.next())
                continue
            if sound is None:
                self._dispatch(self._detector.finish())
                self.faults.watchdog.finished("audio input")
                return
            if sound.any():
                self.faults.clear("microphone")
                backoff.reset()
            while self._gestures:
                if self._gestures.popleft() == "press":
                    self._dispatch(self._detector.press())
                else:
                    self._dispatch(self._detector.cancel(), silently=True)
            if self.session.machine.state is SessionState.SPEAKING:
                self._detector.close_follow_up()
            elif self.session.take_invitation() and self.settings.follow_up_s:
                self._detector.open_follow_up(self.settings.follow_up_s)
            sound = await self._listen_for_stop(sound)
            # An answer that contains the wake word must not wake the glasses.
            ignore_wake_word = self._wake_name in self.speech_queue.audible().lower()
            self._dispatch(await asyncio.to_thread(self._detector.feed, sound, ignore_wake_word))

    def _block_s(self) -> float:
        if self._detector.is_recording:
            return BLOCK_S
        if self._listener and self.speech_queue.can_be_stopped:
            return echo.BLOCK_S
        return _IDLE_BLOCK_S

    async def _listen_for_stop(self, sound: Samples) -> Samples:
        """Stop the speech if the wearer says so, and return the sound for the turn detector."""
        if self._listener is None:
            return sound
        if not self.speech_queue.can_be_stopped:
            return self._listener.skip(sound)
        sound, said_stop = await asyncio.to_thread(self._listener.listen, sound)
        if said_stop:
            self.session.stop()
        return sound

    def _dispatch(self, events: list[TurnEvent], silently: bool = False) -> None:
        for event in events:
            if isinstance(event, TurnStarted):
                self.session.start_turn(event.follow_up)
            elif isinstance(event, SpeechChunk):
                self.session.add_speech(event)
            else:
                self.session.end_speech(event.speech, silently)
