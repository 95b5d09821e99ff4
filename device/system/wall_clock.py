"""The time of day, which a board with no clock battery knows only once it has been told."""

import time
from pathlib import Path

from device.system import clock

SYNCHRONIZED = Path("/run/systemd/timesync/synchronized")  # systemd-timesyncd makes it in each boot


class WallClock:
    """UTC by the system's clock if a time server has set that, and otherwise by the bridge's."""

    def __init__(self) -> None:
        self._booted: float | None = None

    def observe(self, utc: float, earliest_t: float, latest_t: float) -> None:
        """Note that it was `utc` at some moment between these two, in seconds of this boot."""
        least, most = utc - latest_t, utc - earliest_t
        if self._booted is None or not least <= self._booted <= most:
            self._booted = (least + most) / 2

    def assume(self, booted_utc: float | None) -> None:
        """Take this as the start of the boot, unless that is known."""
        self._booted = booted_utc if self._booted is None else self._booted

    def utc(self) -> float | None:
        """The time now, if it is known. It blocks."""
        if SYNCHRONIZED.exists():
            return time.time()
        return None if self._booted is None else self._booted + clock.seconds()
