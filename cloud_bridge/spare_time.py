"""Threads for work that no wearer is waiting on, which is most of a fleet's."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

# Half of the cores, at a low priority. Linux keeps a niceness for each thread.
_THREADS = ThreadPoolExecutor(max((os.cpu_count() or 1) // 2, 1), "spare-time", os.nice, (10,))


async def in_spare_time(work: Callable[..., T], *arguments: object) -> T:
    """The work must take no lock that a question needs, such as a database's."""
    return await asyncio.get_running_loop().run_in_executor(_THREADS, work, *arguments)
