"""A bridge and a device as programs of their own, with a recording as the wearer's voice."""

import asyncio
import json
import re
import sys
from asyncio.subprocess import PIPE, STDOUT
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soxr
import tomli_w

from device.drivers.audio.base import VOICE_RATE
from device.drivers.audio.synthesis import Synthesizer
from device.settings import ConversationSettings
from saccade.errors import SaccadeError
from saccade.sound import SPEECH_RATE, to_wav
from workbench.bench import processes
from workbench.bench.intents.run import default_voice

_PROGRAMS = Path(sys.executable).parent
_START_S, _RUN_S = 900, 7200
_REPLY_S = 7


@dataclass
class ProgramPair:
    """A running bridge with its data in `folder`, and the settings of its one device."""

    folder: Path
    link: dict[str, str]

    async def wear(self, video: Path, says: Sequence[str] = (), reply_s: float = _REPLY_S) -> None:
        """Run the device until it has sent all of a video, or has answered all that it is told."""
        microphone = (
            {"file": str(await self._record(says, reply_s))} if says else {"device": "none"}
        )
        async with self.device(video, microphone) as device, asyncio.timeout(_RUN_S):
            await device.wait()

    @asynccontextmanager
    async def device(
        self, video: Path, microphone: dict[str, str]
    ) -> AsyncIterator[asyncio.subprocess.Process]:
        settings = {
            "bridge": self.link,
            "camera": {"file": str(await asyncio.to_thread(video.absolute))},
            "microphone": microphone,
            "speaker": {"file": "said.wav"},
            "store": {"folder": "device"},
            "conversation": {"follow_up_s": 0},
        }
        path = self.folder / "device.toml"
        await asyncio.to_thread(path.write_text, tomli_w.dumps(settings))
        async with _started(
            self.folder / "device.log", "saccade-device", "run", "--config", path
        ) as it:
            yield it

    async def _record(self, says: Sequence[str], reply_s: float) -> Path:
        voice = ConversationSettings(piper_voice=await asyncio.to_thread(default_voice))
        parts = [np.zeros(2 * VOICE_RATE, np.int16)]
        async with aclosing(Synthesizer(voice)) as piper:
            for words in says:
                for text, rest_s in (("Hey Jarvis.", 0.4), (words, reply_s)):
                    parts += [
                        await piper.speech(text),
                        np.zeros(int(rest_s * VOICE_RATE), np.int16),
                    ]
        speech = soxr.resample(np.concatenate(parts), VOICE_RATE, SPEECH_RATE)
        await asyncio.to_thread((path := self.folder / "voice.wav").write_bytes, to_wav(speech))
        return path


@asynccontextmanager
async def running_bridge(folder: Path) -> AsyncIterator[ProgramPair]:
    data, log = folder / "bridge", folder / "bridge.log"
    command = _PROGRAMS / "saccade-bridge", "pair", "bench", "--data", data, "--json"
    token = json.loads(await asyncio.to_thread(processes.run, *command))["token"]
    async with _started(log, "saccade-bridge", "serve", "--data", data, "--port", "0") as bridge:
        for _ in range(_START_S):
            text = await asyncio.to_thread(log.read_text)
            if (found := re.search(r"Listening on (\S+)", text)) or bridge.returncode is not None:
                break
            await asyncio.sleep(1)
        if not found:
            raise SaccadeError(f"the bridge did not start: {text[-500:]}")
        yield ProgramPair(folder, {"url": found[1], "token": token})


@asynccontextmanager
async def _started(
    log: Path, program: str, *arguments: str | Path
) -> AsyncIterator[asyncio.subprocess.Process]:
    with await asyncio.to_thread(log.open, "a") as output:
        process = await asyncio.create_subprocess_exec(
            _PROGRAMS / program, *arguments, stdin=PIPE, stdout=output, stderr=STDOUT
        )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            process.terminate()
        await process.wait()
