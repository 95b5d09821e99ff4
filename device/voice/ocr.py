"""Reading the text in view with no network, in a process that gives its memory back."""

import asyncio
import sys
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress

from device.system import programs
from saccade import ocr
from saccade.errors import SaccadeError

DEADLINE_S = 90
MAX_LINES = 200


def require_reader() -> None:
    if not ocr.installed():
        raise SaccadeError(
            "reading on the device needs the ocr extra, and a Pi 4 or 5",
            "These glasses can't read by themselves. Ask me to read it instead.",
        )


async def read_text(jpeg: bytes) -> list[str]:
    with suppress(OSError):  # a timeout is one
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-m", ocr.__name__, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
        )
        try:
            output, _ = await asyncio.wait_for(process.communicate(jpeg), DEADLINE_S)
            if process.returncode == 0:
                return output.decode().splitlines()[:MAX_LINES]
        finally:
            await programs.end(process)
    raise SaccadeError(
        "the reader failed or took too long: it needs about 600 MB", "I could not read that."
    )
