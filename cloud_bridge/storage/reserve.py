"""A file that holds a little of the bridge's disk, so that there is always room to erase.

SQLite writes a deletion to its log before it frees anything, which a full disk does not allow.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

FILE_NAME = "reserve"
RESERVE_BYTES = 32_000_000


def keep_reserve(data: Path) -> None:
    """Make the reserve as large as it should be, or as the disk allows."""
    with suppress(OSError), (data / FILE_NAME).open("ab") as file:
        if (held := file.tell()) < RESERVE_BYTES:
            size = min(RESERVE_BYTES, held + shutil.disk_usage(data).free)
            if hasattr(os, "posix_fallocate"):  # macOS has none
                os.posix_fallocate(file.fileno(), 0, size)
            else:
                file.write(bytes(size - held))


@contextmanager
def reserve_released(data: Path) -> Iterator[None]:
    """Give up the reserve for a while, if the disk is nearly full."""
    if needed := shutil.disk_usage(data).free < RESERVE_BYTES:
        (data / FILE_NAME).unlink(missing_ok=True)
    try:
        yield
    finally:
        if needed:
            keep_reserve(data)
