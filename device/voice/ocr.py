"""The reading of text with no network, in a child process so that its memory is given back."""

import asyncio
import sys
from asyncio.subprocess import DEVNULL, PIPE
from collections.abc import Callable
from contextlib import suppress

from device.system.programs import end
from saccade import ocr
from saccade.errors import SaccadeError

DEADLINE_S = 90
MAX_SENTENCES = 200
COMMAND = (sys.executable, "-P", "-m", ocr.__name__)


def require_reader() -> None:
    if not ocr.installed():
        raise SaccadeError(
            "reading on the device needs the ocr extra, and a Pi 4 or 5",
            "These glasses can't read by themselves. Ask me to read it instead.",
        )


async def read_text(jpeg: bytes, say: Callable[[str], None]) -> None:
    """Say each sentence as soon as it has been read, since a whole page takes long on a Pi."""
    count = 0
    with suppress(OSError):  # a timeout is one
        process = await asyncio.create_subprocess_exec(
            *COMMAND, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
        )
        assert process.stdin
        assert process.stdout
        try:
            async with asyncio.timeout(DEADLINE_S):
                process.stdin.write(jpeg)
                process.stdin.close()
                async for line in process.stdout:
                    if (count := count + 1) > MAX_SENTENCES:
                        say("There is more text than I can read at once.")
                        return
                    say(line.decode(errors="replace").strip())
                if await process.wait() == 0:
                    return
        finally:
            await end(process)
    raise SaccadeError(
        "the reader failed or took too long: it needs about 600 MB",
        "I could not read the rest." if count else "I could not read that.",
    )
