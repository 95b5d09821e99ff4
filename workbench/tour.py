"""The demo's wearer, who says each recorded request once the glasses have answered the last."""

import asyncio
from collections.abc import Callable
from pathlib import Path

import numpy as np

from device.drivers.audio.files import FileMicrophone
from device.system import clock
from saccade.sound import SPEECH_RATE, Samples

TOUR = Path(__file__).parent / "sample" / "tour"
_BLOCK_S = 0.1


class TourMicrophone:
    """A microphone that is silent until `is_ready`, and then plays the next of the recordings.

    Making one blocks.
    """

    def __init__(self) -> None:
        self.is_ready: Callable[[], bool] = lambda: False
        self._recordings = sorted(TOUR.glob("*.opus"))
        self._playing: FileMicrophone | None = None

    async def read(self, seconds: float = _BLOCK_S) -> Samples | None:
        if self._playing and (sound := await self._playing.read(seconds)) is not None:
            return sound
        await self.aclose()
        if self.is_ready():
            if not self._recordings:
                return None
            self._playing = await asyncio.to_thread(FileMicrophone, self._recordings.pop(0))
        await clock.sleep(_BLOCK_S)
        return np.zeros(round(_BLOCK_S * SPEECH_RATE), np.int16)

    async def aclose(self) -> None:
        playing, self._playing = self._playing, None
        if playing:
            await playing.aclose()
