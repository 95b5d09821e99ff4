"""The interfaces of a microphone and a speaker."""

from typing import Protocol

from saccade.errors import SaccadeError
from saccade.sound import Samples

VOICE_RATE = 22_050


class SoundFault(SaccadeError):
    """A missing or failed audio device. The next call opens it again."""


class Microphone(Protocol):
    """A source of mono sound."""

    async def read(self, seconds: float = 0.08) -> Samples | None:
        """About so many seconds more, at SPEECH_RATE. None when a recording has ended."""

    async def aclose(self) -> None: ...


class Speaker(Protocol):
    """A player of mono sound."""

    async def play(self, sound: Samples) -> None:
        """Return when the sound, at VOICE_RATE, has been played. Cancelling stops it."""

    async def aclose(self) -> None: ...
