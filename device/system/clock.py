"""Time on a board with no clock battery, as the seconds since it started, which never jump."""

import asyncio
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from saccade.wire import DeviceTime

DAY_S = 86_400

_BOOT_FILE = Path("/proc/sys/kernel/random/boot_id")
_BOOT = uuid.UUID(_BOOT_FILE.read_text().strip()) if _BOOT_FILE.exists() else uuid.uuid4()
# Unlike the monotonic clock, Linux's boot clock runs on while a laptop sleeps.
_CLOCK = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)


class Clock(Protocol):
    """A source of time, which a benchmark replaces with one that runs `speed` times as fast.

    Pauses follow it; deadlines for real work do not.
    """

    @property
    def speed(self) -> float: ...

    def seconds(self) -> float: ...


class _BootClock:
    """The seconds since the board started."""

    speed = 1.0

    def seconds(self) -> float:
        return time.clock_gettime(_CLOCK)


source: Clock = _BootClock()


def seconds() -> float:
    return source.seconds()


def device_time(t: float | None = None) -> DeviceTime:
    """The moment `t` of this boot, or now."""
    return DeviceTime(boot=_BOOT.hex[:16], t=seconds() if t is None else t)


async def sleep(length_s: float) -> None:
    await asyncio.sleep(length_s / source.speed)


async def wait_for(event: asyncio.Event, longest_s: float) -> None:
    """Wait for the event, but no longer than `longest_s`."""
    with suppress(TimeoutError):
        async with asyncio.timeout(longest_s / source.speed):
            await event.wait()
