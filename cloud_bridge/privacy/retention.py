"""Deleting whatever has been kept long enough."""

import asyncio
import logging
import sqlite3
import time
from collections import deque
from collections.abc import Callable

from cloud_bridge.core.times import DAY_S
from cloud_bridge.privacy.erasure import drop_turns
from cloud_bridge.storage.turns import ASKED_AT
from cloud_bridge.storage.wearers import Wearer

SWEEP_S = 3600
_FIRST_SWEEP_S = 600  # by then a Pi has set its clock
_AT_ONCE = 500

log = logging.getLogger(__name__)


def expire(wearer: Wearer, before: float) -> None:
    """In pieces, so that a question never waits long. Memories and skills stay."""
    more = True
    while more:
        with wearer.database.write() as db:
            old = f"SELECT id FROM answers WHERE {ASKED_AT} < ? LIMIT ?"
            turns = [id for (id,) in db.execute(old, [before, _AT_ONCE])]
            drop_turns(db, turns)
            more = bool(wearer.timeline.expire(before, _AT_ONCE) or turns)
    wearer.workspace.expire(before)
    for report in wearer.evolution.glob("*/report.html"):
        if report.stat().st_mtime < before:
            report.unlink()
    wearer.index.let_go()


async def keep_expiring(everyone: Callable[[], list[Wearer]], days: float) -> None:
    """A clock that jumps ahead is believed only after a day, so that a wrong one costs nothing."""
    offsets: deque[float] = deque(maxlen=DAY_S // SWEEP_S)
    await asyncio.sleep(_FIRST_SWEEP_S)
    while True:
        offsets.append(time.time() - time.monotonic())
        before = min(offsets) + time.monotonic() - days * DAY_S
        for wearer in await asyncio.to_thread(everyone):
            try:
                await asyncio.to_thread(expire, wearer, before)
            except (sqlite3.DatabaseError, OSError) as error:
                log.error("Cannot delete old records in %s: %s", wearer.database.path, error)
        await asyncio.sleep(SWEEP_S)
