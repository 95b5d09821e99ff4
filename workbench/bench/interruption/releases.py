"""The audio path of today's glasses and of the first release's, from the card to the speech queue.

The session is a stand-in, and there is no link. Each imports its release only when it is called.
"""

from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from workbench.bench.interruption.card import MICROPHONE_GAIN
from workbench.bench.interruption.virtual_time import VirtualClock, VirtualWorker


@dataclass
class AudioPath:
    """The parts that a wearer's words and the glasses' own go through."""

    microphone: Any
    speaker: Any
    queue: Any
    listen: Callable[[], Coroutine[None, None, None]]
    cancel_turn: Callable[[], None]
    closers: tuple[Callable[[], Awaitable[None]], ...]


def _ignore(*_: object) -> None:
    """Do nothing."""


def _virtual(drivers: str, clock_module: str, clock: VirtualClock) -> Any:
    vars(import_module(clock_module))["source"] = clock
    vars(import_module(drivers))["Worker"] = VirtualWorker
    return import_module(drivers)


def today(voice: Any, wake_word: str, clock: VirtualClock) -> AudioPath:
    from device.settings import ConversationSettings
    from device.system.faults import FaultReporter
    from device.voice.input import AudioInput
    from device.voice.playback import SpeechQueue
    from device.voice.preferences import Preferences
    from device.voice.state import StateMachine

    drivers = _virtual("device.drivers.audio.portaudio", "device.system.clock", clock)
    microphone, speaker = drivers.PortAudioMicrophone("i2s"), drivers.PortAudioSpeaker("i2s")
    queue = SpeechQueue(speaker, voice, Preferences(), StateMachine())
    session: Any = SimpleNamespace(
        machine=queue.machine,
        start_turn=lambda _: queue.interrupt(),
        stop=queue.interrupt,
        add_speech=_ignore,
        end_speech=_ignore,
        take_invitation=_ignore,
    )
    settings = ConversationSettings.model_validate({"wake_word": wake_word})
    audio = AudioInput(microphone, settings, queue, FaultReporter(_ignore), session)
    cancel_turn, closers = partial(audio.on_gesture, "more"), (microphone.aclose, speaker.aclose)
    return AudioPath(microphone, speaker, queue, audio.run, cancel_turn, closers)


def first(voice: Any, wake_word: str, clock: VirtualClock) -> AudioPath:
    def load(module: str) -> Any:
        return import_module(f"device.{module}")

    drivers = _virtual("device.audio.cards", "device.clock", clock)
    microphone, speaker = drivers.CardMicrophone("i2s", MICROPHONE_GAIN), drivers.CardSpeaker("i2s")
    queue = load("talk.voice").Voice(speaker, voice, load("talk.preferences").Preferences())
    session = SimpleNamespace(begin=_ignore, hear=_ignore, end=_ignore)
    settings = load("settings").ConversationSettings(wake_word=wake_word)
    faults = load("faults").Faults(_ignore)
    ears = load("talk.ears").Ears(microphone, settings, queue, faults, session)
    closers = (microphone.close, speaker.close)
    return AudioPath(microphone, speaker, queue, ears.run, ears.take_back, closers)


RELEASES = {"today": today, "first": first}
