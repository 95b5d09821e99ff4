"""Retention: the background job that deletes whatever has been kept long enough."""

import asyncio
import math
import time

from cloud_bridge.core.times import DAY_S
from cloud_bridge.jobs.scheduler import BackgroundJob
from cloud_bridge.privacy.erasure import drop_turns
from cloud_bridge.storage.room import room_to_write
from cloud_bridge.storage.wearers import Wearer

SWEEP_S = 3600
_FIRST_SWEEP_S = 600  # by then a Pi has set its clock
_AT_ONCE = 500


def retention_job(days: float) -> BackgroundJob:
    async def step(wearer: Wearer) -> None:
        await asyncio.to_thread(sweep, wearer, days)

    return BackgroundJob("retention", step, SWEEP_S, retry_s=0, first_after_s=_FIRST_SWEEP_S)


def sweep(wearer: Wearer, days: float) -> None:
    """Delete what is older than so many days.

    A long time of which nothing is known does not count. The bridge may have been off, but its
    clock may just as well have jumped.
    """
    now, kept_s = time.time(), days * DAY_S
    with room_to_write(wearer.data):
        wearer.known_hours.add(now)
        if before := wearer.known_hours.count_back(now, kept_s, max(kept_s / 4, DAY_S)):
            expire(wearer, before)
            wearer.known_hours.expire(before)


def expire(wearer: Wearer, before: float) -> None:
    """Delete what is older, in pieces, so that no question waits long. Memories and skills stay."""
    more = True
    while more:
        with wearer.database.write():
            turns = [each.id for each in wearer.turns.between(-math.inf, before, _AT_ONCE)]
            drop_turns(wearer, turns)
            more = bool(wearer.timeline.expire(before, _AT_ONCE) or turns)
        wearer.database.let_others_in()
    wearer.expired_keyframes.remove_unused()
    wearer.workspace.expire(before)
    wearer.reminders.expire(before)
    wearer.announcements.expire(before)
    for report in wearer.evolution.glob("*/report.html"):
        if report.stat().st_mtime < before:
            report.unlink()
    wearer.index.drop_cache()
