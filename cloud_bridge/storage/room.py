"""The room for the writes that a full disk must not stop, which all threads share."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from saccade.reserve import keep_reserve, reserve_released

_lock = threading.Lock()
_writers: Counter[Path] = Counter()
_releases: defaultdict[Path, ExitStack] = defaultdict(ExitStack)


@contextmanager
def room_to_write(data: Path) -> Iterator[None]:
    """Give up a data folder's reserve if the disk is nearly full, until the last writer is done."""
    with _lock:
        _releases[data].enter_context(reserve_released(data))
        _writers[data] += 1
    try:
        yield
    finally:
        with _lock:
            _writers[data] -= 1
            if not _writers[data]:
                del _writers[data]
                _releases.pop(data).close()


def renew_reserve(data: Path) -> None:
    """Make the reserve whole, unless a writer may be using its room."""
    with _lock:
        if not _writers[data]:
            keep_reserve(data)
