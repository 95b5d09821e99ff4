"""What the device needs of a microphone and a speaker."""

from typing import Protocol

from saccade.errors import SaccadeError
from saccade.sound import Samples

VOICE_RATE = 22_050


class SoundFault(SaccadeError):
    """A sound card is missing or has failed, and the next call opens it again."""


class Microphone(Protocol):
    async def read(self, seconds: float = 0.08) -> Samples | None:
        """About so many seconds more, at SPEECH_RATE. None when a recording has ended."""

    async def close(self) -> None: ...


class Speaker(Protocol):
    async def play(self, sound: Samples) -> None:
        """Return when the sound, at VOICE_RATE, has been played. Cancelling stops it."""

    async def close(self) -> None: ...
