"""The running and ending of other programs, such as NetworkManager's."""

import asyncio
import os
import signal
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress

_DYING_S = 5


async def output_of(*command: str, stdin: bytes = b"", deadline_s: float = 15) -> str | None:
    """What a program prints, or None if it is missing, fails or hangs."""
    with suppress(OSError):  # a timeout is one
        process = await asyncio.create_subprocess_exec(
            *command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=os.environ | {"LC_ALL": "C"}
        )
        try:
            async with asyncio.timeout(deadline_s):
                output, _ = await process.communicate(stdin)
            if process.returncode == 0:
                return output.decode(errors="replace").strip()
        finally:
            await end(process)
    return None


def kill(process: Process) -> None:
    # Process.kill() can collect a child that has just ended, and asyncio then logs it as unknown.
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.kill(process.pid, signal.SIGKILL)


async def end(process: Process) -> None:
    """Kill a process and collect it. Nothing else may be reading from it."""
    kill(process)
    with suppress(TimeoutError):
        async with asyncio.timeout(_DYING_S):
            await process.communicate()
