"""Retention: the background job that deletes whatever has been kept long enough."""

import asyncio
import time

from cloud_bridge.core.times import DAY_S
from cloud_bridge.jobs.scheduler import BackgroundJob
from cloud_bridge.privacy.erasure import drop_turns
from cloud_bridge.storage.turns import ASKED_AT
from cloud_bridge.storage.wearers import Wearer

SWEEP_S = 3600
_FIRST_SWEEP_S = 600  # by then a Pi has set its clock
_AT_ONCE = 500


def retention_job(days: float) -> BackgroundJob:
    """A clock that jumps ahead is believed only after a day, so that a wrong one costs nothing."""
    offsets: dict[float, float] = {}  # UTC less the monotonic clock, at each sweep of the last day

    async def sweep(wearer: Wearer) -> None:
        now = time.monotonic()
        offsets.setdefault(now // SWEEP_S, time.time() - now)
        for old in [hour for hour in offsets if now - hour * SWEEP_S > DAY_S]:
            del offsets[old]
        earliest = min(time.time(), min(offsets.values()) + now)
        await asyncio.to_thread(expire, wearer, earliest - days * DAY_S)

    return BackgroundJob("retention", sweep, SWEEP_S, retry_s=0, first_after_s=_FIRST_SWEEP_S)


def expire(wearer: Wearer, before: float) -> None:
    """Delete what is older, in pieces, so that no question waits long. Memories and skills stay."""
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
    wearer.index.drop_cache()
