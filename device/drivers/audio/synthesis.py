"""Speech synthesis, by a voice in a child process."""

import asyncio
import io
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from pathlib import Path

import numpy as np

from device.drivers.audio.base import VOICE_RATE
from device.settings import ConversationSettings
from device.system import programs
from saccade.errors import SaccadeError, one_line
from saccade.sound import Samples, decode

DEADLINE_S = 30.0
_AUDIBLE = 100
# Run by its path: as a module it would import this package, and numpy and OpenCV with it.
_COMMAND = (sys.executable, "-P", str(Path(__file__).with_name("synthesis_process.py")))


class Synthesizer:
    """A text-to-speech engine. The voice is loaded once, and again only if its process fails."""

    def __init__(self, settings: ConversationSettings) -> None:
        self._words_per_minute = settings.words_per_minute
        if piper := settings.piper_voice:
            self._engine = ("piper", str(piper))
            self._advice = f"is the piper extra installed, and are {piper} and its .json there?"
        else:
            self._engine = ("espeak", settings.voice.lower())
            self._advice = f"is espeak-ng installed, with the voice {settings.voice}?"
        self._process: Process | None = None
        self._closed = False
        self._one_at_a_time = asyncio.Lock()

    async def speech(self, text: str, pace: float = 1) -> Samples:
        """The sound of a sentence, without the silence that a voice puts first."""
        line = f"{self._words_per_minute * pace:.0f} {one_line(text) or '.'}"
        # If the wearer interrupts, the reply is still read, or it would be taken for the next one.
        wav = await asyncio.shield(self._wav(line))
        if wav is None:
            raise SaccadeError(f"speech failed: {self._advice}")
        pieces = await asyncio.to_thread(lambda: list(decode(io.BytesIO(wav), VOICE_RATE)))
        sound = np.concatenate([np.zeros(1, np.int16), *pieces])
        return sound[(np.abs(sound) > _AUDIBLE).argmax() :]

    async def aclose(self) -> None:
        """End the process, and wait for any interrupted sentence that is still reading from it."""
        self._closed = True
        if self._process:
            programs.kill(self._process)
        async with self._one_at_a_time:
            await self._end_process()

    async def _end_process(self) -> None:
        process, self._process = self._process, None
        if process:
            await programs.end(process)

    async def _wav(self, line: str) -> bytes | None:
        async with self._one_at_a_time:
            if self._closed:
                return None
            try:
                async with asyncio.timeout(DEADLINE_S):
                    if self._process is None or self._process.returncode is not None:
                        self._process = await asyncio.create_subprocess_exec(
                            *_COMMAND, *self._engine, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
                        )
                    process = self._process
                    assert process.stdin is not None
                    assert process.stdout is not None
                    process.stdin.write(line.encode() + b"\n")
                    await process.stdin.drain()
                    length = int.from_bytes(await process.stdout.readexactly(4))
                    return await process.stdout.readexactly(length)
            except (TimeoutError, OSError, EOFError):
                await self._end_process()
                return None
