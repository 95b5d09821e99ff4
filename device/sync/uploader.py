"""Emptying the outbox whenever the bridge can be reached, and keeping the bank's replica fresh."""

import asyncio
import logging
import math
from collections.abc import Awaitable, Callable

from device.drivers import network
from device.storage.database import DatabaseReplaced
from device.storage.store import DeviceStore
from device.sync.client import BridgeClient, LinkDown, on_the_wire
from device.sync.data_budget import DataBudget, RemainingBudget
from device.sync.skill_cache import SkillCache
from device.system import clock
from device.system.faults import Backoff, Faults
from saccade import wire
from saccade.errors import SaccadeError

BATCH_BYTES = 64_000  # half a second of a slow link, so a question never waits long behind one
LINGER_S = 30.0  # records that share a request share its headers, and the radio sleeps between
IDLE_POLL_S = 900
RATIONED_POLL_S = 3600
_LATEST_BYTES = 32_000
_RECHECK_S = 30
_EXPIRY_S = 600
_LONGEST_ROUND_S = 1500  # an upload, a bank and a pause, each at its deadline

log = logging.getLogger(__name__)


class Uploader:
    def __init__(
        self, link: BridgeClient, store: DeviceStore, replica: SkillCache, faults: Faults
    ) -> None:
        self._link = link
        self._store = store
        self._replica = replica
        self._faults = faults
        self._allowance = DataBudget(store.database)
        self._waiting = asyncio.Event()
        self._urgent = asyncio.Event()
        self._sent_all = asyncio.Event()
        self._one_at_a_time = asyncio.Lock()
        self._booking = asyncio.Lock()
        self._contacted = -math.inf
        self._metered = False
        self._holds: set[str] = set()
        self._latest_may_pass = False
        self._expired = -math.inf
        self._forgotten: list[str] = []
        self.room = RemainingBudget()
        self.time_zone: str | None = None
        self.before_forgetting: Callable[[], Awaitable[None]] | None = None

    def hold(self, reason: str) -> None:
        """Send nothing more until this reason, and any other, is released."""
        self._holds.add(reason)

    def release(self, reason: str) -> None:
        if reason in self._holds:
            self._holds.remove(reason)
            self.hurry()

    def make_way(self, turn: str) -> None:
        """Hold for a turn, after one small batch of what the wearer has only just seen."""
        self._latest_may_pass = not self._holds
        self.hold(turn)
        self.hurry()

    async def usage(self) -> tuple[float, float | None]:
        """Megabytes on metered links in 24 hours, and the allowance."""
        async with self._booking:
            await self._book()
            return await asyncio.to_thread(self._allowance.used) / 1e6, self._allowance.daily_mb

    def nudge(self) -> None:
        """There is something new in the outbox."""
        self._waiting.set()

    def hurry(self) -> None:
        """Try now, even in the middle of a backoff."""
        self._contacted = -math.inf
        self._waiting.set()
        self._urgent.set()

    async def run(self) -> None:
        backoff = Backoff(1, 60)
        while True:
            self._waiting.clear()
            self._urgent.clear()
            sent = await self.drain()
            await self._expire()
            if sent:
                backoff.reset()
                await clock.wait_for(self._urgent, LINGER_S)
                await clock.wait_for(self._waiting, _RECHECK_S)
            else:
                # Even a try that fails is paid for.
                await clock.wait_for(
                    self._urgent, backoff.next() * (10 if self.room.limited else 1)
                )

    async def emptied(self) -> None:
        """Return once all that may be sent is sent, however long the bridge stays away."""
        self._sent_all.clear()
        self.hurry()
        await self._sent_all.wait()
        await self.drain()

    async def drain(self) -> bool:
        """Send all that waits and is allowed, and return whether that worked."""
        try:
            async with self._one_at_a_time:
                await self._send_all()
        except LinkDown as fault:
            self._contacted = -math.inf
            self._faults.report("link", fault)
            return False
        except DatabaseReplaced:
            return False
        if not self._holds:
            self._faults.clear("link")
            self._sent_all.set()
        return True

    async def _expire(self) -> None:
        if clock.seconds() - self._expired >= _EXPIRY_S:
            self._expired = clock.seconds()
            await asyncio.to_thread(self._store.expire, clock.stamp(), self._allowance.booted_utc)

    async def _send_all(self) -> None:
        while (records := await self._next_batch()) or self._poll_is_due():
            progress = await asyncio.to_thread(self._store.progress)
            offers = self._link.shares_originals and not await network.is_metered()
            status = await self._status(len(records))
            receipt = await self._link.upload(records, progress, offers, status)
            self._contacted = clock.seconds()
            self._allowance.set_time(receipt.utc)
            for id, reason in receipt.refused.items():
                log.warning("The bridge refused record %s: %r", id, reason)
            await asyncio.to_thread(self._store.settle, receipt)
            await self._forget(receipt)
            if self._holds:
                self._contacted = -math.inf  # so that the bank is looked at after the turn
                continue
            await self._replica.follow(receipt.bank)
            if await self._replica.version() != status.bank:
                self._contacted = -math.inf  # so that the owner sees that it has arrived
            if offers and receipt.originals_wanted:
                await self._share(receipt.originals_wanted)

    async def _status(self, sending: int) -> wire.DeviceStatus:
        outbox, questions, watched_s = await asyncio.to_thread(self._store.backlog)
        return wire.DeviceStatus(
            outbox=max(outbox - sending, 0),
            questions=questions,
            bank=await self._replica.version(),
            watched_s=watched_s,
            metered_mb=await asyncio.to_thread(self._allowance.used) / 1e6,
            daily_mb=self._allowance.daily_mb,
            time_zone=self.time_zone,
            forgotten=self._forgotten,
        )

    async def _forget(self, receipt: wire.Receipt) -> None:
        """What cannot be erased now is not acknowledged, so the bridge asks again."""
        told, self._forgotten, now = self._forgotten, [], clock.stamp()
        if not receipt.forget:
            return
        if self.before_forgetting:
            await self.before_forgetting()
        booted_utc = self._allowance.booted_utc or receipt.utc - now.t
        try:
            await asyncio.to_thread(self._store.forget, receipt.forget, now, booted_utc)
        except SaccadeError as error:
            log.warning("Cannot erase what the owner has deleted: %s", error)
            return
        self._forgotten = [stretch.id for stretch in receipt.forget]
        if self._forgotten != told:
            self._contacted = -math.inf

    async def _share(self, ids: list[str]) -> None:
        for id in ids:
            self._faults.watchdog.beat("uplink", _LONGEST_ROUND_S)
            if self._holds or await network.is_metered():
                return
            picture = await asyncio.to_thread(self._store.original, id, keyframes=False)
            fits = picture and len(picture) < wire.MAX_MESSAGE_BYTES - 1000
            await self._link.share(wire.Original(id=id, picture=picture if fits else None))
        self._contacted = -math.inf  # there may be more

    def _poll_is_due(self) -> bool:
        period = RATIONED_POLL_S if self.room.limited else IDLE_POLL_S
        return not self._holds and clock.seconds() - self._contacted >= period

    async def _book(self) -> None:
        self._allowance.daily_mb = (await self._replica.gate()).daily_mb
        was_metered = self._metered
        self._metered = await network.is_metered()
        # If the link has changed since these bytes went, they may have been paid for.
        spent = self._link.take_count() * (was_metered or self._metered)
        left = await asyncio.to_thread(self._allowance.book, spent)
        self.room = left if self._metered else RemainingBudget()

    async def _next_batch(self) -> list[wire.Record]:
        self._faults.watchdog.beat("uplink", _LONGEST_ROUND_S)
        async with self._booking:
            await self._book()
        room, held = self.room, bool(self._holds)
        passes, self._latest_may_pass = self._latest_may_pass, False
        if room.now <= 0 or (held and not passes):
            return []
        size = min(_LATEST_BYTES if held else BATCH_BYTES, room.now)
        records = await asyncio.to_thread(self._store.batch, size, room.limited and not held)
        if held:
            now = clock.stamp()
            lately = wire.BootSpan(boot=now.boot, start=now.t - 2 * LINGER_S, end=now.t)
            records = [record for record in records if lately.holds(record.at)]
        while records and on_the_wire(sum(len(wire.pack(each)) for each in records)) > room.today:
            records.pop()
        return records
