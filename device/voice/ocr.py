"""The reading of text with no network, in a child process so that its memory is given back."""

import sys

from device.system.programs import output_of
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
    command = (sys.executable, "-P", "-m", ocr.__name__)
    if (text := await output_of(*command, stdin=jpeg, deadline_s=DEADLINE_S)) is None:
        raise SaccadeError(
            "the reader failed or took too long: it needs about 600 MB", "I could not read that."
        )
    return text.splitlines()[:MAX_LINES]
