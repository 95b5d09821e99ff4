"""A service's notifications to systemd: readiness and the watchdog."""

import asyncio
import os
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress


def notify(state: str) -> None:
    """Send a state such as READY=1 to systemd. Without systemd, do nothing."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel, suppress(OSError):
            if address.startswith("@"):  # an abstract socket
                address = "\0" + address[1:]
            channel.setblocking(False)
            channel.sendto(state.encode(), address)


async def supervise(is_working: Callable[[], Awaitable[bool]]) -> None:
    """Report ready, then feed the watchdog whenever `is_working`, until cancelled."""
    period_s = int(os.environ.get("WATCHDOG_USEC", 0)) / 4e6 or 3600
    notify("READY=1")
    try:
        while True:
            if await is_working():
                notify("WATCHDOG=1")
            await asyncio.sleep(period_s)
    finally:
        notify("STOPPING=1")
