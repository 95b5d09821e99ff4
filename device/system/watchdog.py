"""The watchdog, which checks that every part of the device still advances."""

import logging
import time

from saccade.worker import stuck_workers

PATIENCE_S = 30.0

log = logging.getLogger(__name__)


class Watchdog:
    """A record of when each part is next due to show that it advances.

    A part that meets a fault and retries is advancing: a restart would not plug a camera in. One
    that is stuck in a driver is not, and only a new process gets it back.
    """

    def __init__(self) -> None:
        self._due: dict[str, float] = {}

    def beat(self, part: str, slow_s: float = 0) -> None:
        """Note that a part has advanced, and may now wait `slow_s` longer than is usual."""
        self._due[part] = time.monotonic() + slow_s + PATIENCE_S

    def finished(self, part: str) -> None:
        self._due.pop(part, None)

    async def is_working(self) -> bool:
        late = {part for part, due in self._due.items() if time.monotonic() > due}
        if stuck := late.union(stuck_workers(PATIENCE_S)):
            log.error("Stuck: %s", ", ".join(sorted(stuck)))
        return not stuck
