"""A file that holds a little of a disk, so that there is always room to erase.

SQLite writes a deletion to its log before it frees anything, which a full disk does not allow.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

FILE_NAME = "reserve"
RESERVE_BYTES = 32_000_000


def keep_reserve(folder: Path, size: int = RESERVE_BYTES) -> None:
    """Make the reserve so many bytes, or as large as the disk allows."""
    with suppress(OSError), (folder / FILE_NAME).open("ab") as file:
        if (held := file.tell()) < size:
            size = min(size, held + shutil.disk_usage(folder).free)
            if hasattr(os, "posix_fallocate"):  # macOS has none
                os.posix_fallocate(file.fileno(), 0, size)
            else:
                file.write(bytes(size - held))


@contextmanager
def reserve_released(folder: Path, size: int = RESERVE_BYTES) -> Iterator[None]:
    """Give up the reserve for a while, if the disk is nearly full."""
    needed = False
    with suppress(OSError):  # the work that follows reports a disk that has failed
        if needed := shutil.disk_usage(folder).free < size:
            (folder / FILE_NAME).unlink(missing_ok=True)
    try:
        yield
    finally:
        if needed:
            keep_reserve(folder, size)
