"""Telling the log and the wearer about a fault, without repeating it at every retry."""

import logging
import random
from collections.abc import Callable

from device.system import clock
from device.system.watchdog import Watchdog
from saccade.errors import SaccadeError

QUIET_S = 600  # a fault that comes and goes is spoken no more often than this

log = logging.getLogger(__name__)


class Faults:
    def __init__(
        self, announce: Callable[[str], None], offline: Callable[[str], None] | None = None
    ) -> None:
        self._offline = offline or announce
        self._announce = announce
        self.watchdog = Watchdog()
        self.current: dict[str, SaccadeError] = {}
        self._last_spoken: dict[str, tuple[str, float]] = {}

    def report(self, part: str, fault: SaccadeError, aloud: bool = True) -> None:
        known, self.current[part] = self.current.get(part), fault
        if known and known.spoken == fault.spoken:
            return
        log.warning("%s", fault)
        words, when = self._last_spoken.get(part, ("", 0.0))
        if aloud and (words != fault.spoken or clock.seconds() - when > QUIET_S):
            self._last_spoken[part] = (fault.spoken, clock.seconds())
            (self._offline if part == "link" else self._announce)(fault.spoken)

    def clear(self, part: str) -> None:
        if self.current.pop(part, None):
            log.info("The %s works again", part)


class Backoff:
    """Waits that double up to a limit, with jitter so that a fleet does not retry in step."""

    def __init__(self, first_s: float, longest_s: float) -> None:
        self._first_s = self._next_s = first_s
        self._longest_s = longest_s

    def next(self) -> float:
        wait, self._next_s = self._next_s, min(2 * self._next_s, self._longest_s)
        return wait * random.uniform(0.5, 1)

    def reset(self) -> None:
        self._next_s = self._first_s
