"""The reporting of faults to the log and the wearer, and the waits between retries."""

import logging
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from device.system import clock
from device.system.watchdog import Watchdog
from saccade.errors import SaccadeError

QUIET_S = 600  # a fault that comes and goes is spoken no more often than this

FAULTS = (SaccadeError, OSError)
"""The errors that come from outside the program, and that it outlives. Any other is a bug."""

log = logging.getLogger(__name__)


class FaultReporter:
    """The part that logs and speaks faults. `current` has the fault of each part that has one.

    A fault of the link goes to `say_offline`, if that is given, and any other to `say`.
    """

    def __init__(
        self, say: Callable[[str], None], say_offline: Callable[[str], None] | None = None
    ) -> None:
        self._say = say
        self._say_offline = say_offline or say
        self._last_spoken: dict[str, tuple[str, float]] = {}
        self.watchdog = Watchdog()
        self.current: dict[str, SaccadeError] = {}

    def report(self, part: str, error: Exception, aloud: bool = True) -> None:
        """Report a fault of a part that retries, without repeating it at every try."""
        known = self.current.get(part)
        fault = self.current[part] = _with_spoken_form(error)
        if known and known.spoken == fault.spoken:
            return
        log.warning("%s", fault)
        words, when = self._last_spoken.get(part, ("", 0.0))
        if aloud and (words != fault.spoken or clock.seconds() - when > QUIET_S):
            self._last_spoken[part] = (fault.spoken, clock.seconds())
            say = self._say_offline if part == "link" else self._say
            say(fault.spoken)

    def announce(self, words: str) -> None:
        """Tell the wearer of a loss, which unlike a fault does not last."""
        log.warning("%s", words)
        self._say(words)

    def clear(self, part: str) -> None:
        if self.current.pop(part, None):
            log.info("The %s works again", part)

    @contextmanager
    def spoken(self) -> Iterator[None]:
        """A block of work that the wearer asked for. A fault ends it, and is always spoken."""
        try:
            yield
        except FAULTS as error:
            log.warning("%s", error)
            self._say(_with_spoken_form(error).spoken)


def _with_spoken_form(error: Exception) -> SaccadeError:
    return error if isinstance(error, SaccadeError) else SaccadeError(str(error))


class Backoff:
    """A series of waits that double up to a limit, with jitter so that a fleet is not in step."""

    def __init__(self, first_s: float, longest_s: float) -> None:
        self._first_s = self._next_s = first_s
        self._longest_s = longest_s

    def next(self) -> float:
        wait, self._next_s = self._next_s, min(2 * self._next_s, self._longest_s)
        return wait * random.uniform(0.5, 1)

    def reset(self) -> None:
        self._next_s = self._first_s
