"""The memory, processor time and writes of the device's processes together."""

import time
from collections import defaultdict
from contextlib import suppress

import psutil

from workbench.bench.processes import megabytes

WARM_UP_S = 15


class ResourceMeter:
    """A sampler of the device's peak memory in each hour, and of its processor time and writes."""

    def __init__(self) -> None:
        self.hours: dict[int, dict[str, float]] = defaultdict(dict)
        self.enlarging_s = 0.0
        self._totals: list[tuple[float, float, float]] = []

    def sample(self, pid: int, hour: int) -> None:
        with suppress(psutil.Error, OSError):
            device = psutil.Process(pid)
            # Between fork and exec, a child seems to hold all of its parent's memory.
            family = [device, *(c for c in device.children() if c.cmdline() != device.cmdline())]
            sizes = [megabytes(process.pid) for process in family]
            for name in sizes[0]:
                peak = self.hours[hour].get(name, 0)
                self.hours[hour][name] = max(peak, sum(size[name] for size in sizes))
            if time.time() - device.create_time() > WARM_UP_S:
                busy = sum(sum(process.cpu_times()[:2]) for process in family) - self.enlarging_s
                now = (time.monotonic(), busy, device.io_counters().write_bytes)
                self._totals = [*self._totals[:1], now]

    def rates(self) -> dict[str, float]:
        """Return the load and the writes, which mean something only in real time, with no kills."""
        if len(self._totals) < 2:
            return {}
        wall, busy, written = (end - start for start, end in zip(*self._totals, strict=True))
        return {"core": busy / wall, "written_mb_per_hour": written / wall * 3600 / 1e6}
