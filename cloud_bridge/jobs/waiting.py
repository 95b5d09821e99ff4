"""The wait for an event with a deadline, for loops that go on whether or not it came."""

import asyncio
from contextlib import suppress


async def wait_for(event: asyncio.Event, longest_s: float) -> bool:
    """Wait for the event, but no longer than `longest_s`. Return whether it is set."""
    with suppress(TimeoutError):
        async with asyncio.timeout(longest_s):
            await event.wait()
    return event.is_set()
