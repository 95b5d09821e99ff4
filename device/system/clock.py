"""Time on a board with no clock battery. The device never reads the date, which may jump."""

import asyncio
import time
import uuid
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Protocol

from saccade.wire import DeviceTime

_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
# Unlike the monotonic clock, Linux's boot clock runs on while a laptop sleeps.
_CLOCK = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)


class Clock(Protocol):
    """A benchmark's runs fast. Pauses follow it; deadlines for real work do not."""

    @property
    def speed(self) -> float: ...

    def seconds(self) -> float: ...


class _BootClock:
    speed = 1.0

    def seconds(self) -> float:
        return time.clock_gettime(_CLOCK)


source: Clock = _BootClock()


@cache
def _boot() -> str:
    return uuid.UUID(_BOOT_ID.read_text().strip()).hex if _BOOT_ID.exists() else uuid.uuid4().hex


def seconds() -> float:
    return source.seconds()


def stamp(t: float | None = None) -> DeviceTime:
    return DeviceTime(boot=_boot()[:16], t=seconds() if t is None else t)


async def sleep(length_s: float) -> None:
    await asyncio.sleep(length_s / source.speed)


async def wait_for(event: asyncio.Event, longest_s: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(longest_s / source.speed):
            await event.wait()
