"""Running other programs, such as NetworkManager's, and ending them."""

import asyncio
import os
import signal
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress

DEADLINE_S = 15
_DYING_S = 5


async def output_of(*command: str) -> str | None:
    """None if the program is missing, fails or hangs."""
    try:
        process = await asyncio.create_subprocess_exec(
            *command, stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL, env=os.environ | {"LC_ALL": "C"}
        )
    except OSError:
        return None
    try:
        async with asyncio.timeout(DEADLINE_S):
            output, _ = await process.communicate()
    except TimeoutError:
        return None
    finally:
        await end(process)
    return None if process.returncode else output.decode(errors="replace").strip()


def kill(process: Process) -> None:
    # Process.kill() can collect a child that has just ended, and asyncio then logs it as unknown.
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.kill(process.pid, signal.SIGKILL)


async def end(process: Process) -> None:
    """Nothing else may be reading from it."""
    kill(process)
    with suppress(TimeoutError):
        await asyncio.wait_for(process.communicate(), _DYING_S)
