"""The uploader, which empties the outbox and acts on the bridge's receipts."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from device.drivers import network
from device.storage.store import DeviceStore
from device.sync.client import BridgeClient, LinkDown, billed_bytes
from device.sync.data_budget import DataBudget, RemainingBudget
from device.sync.erasures import ErasureSync
from device.sync.skill_cache import SkillCache
from device.sync.upkeep import StoreUpkeep
from device.system import clock
from device.system.faults import FAULTS, Backoff, FaultReporter
from device.system.wall_clock import WallClock
from saccade import wire

BATCH_BYTES = 64_000  # half a second of a slow link, so a question never waits long behind one
LINGER_S = 30.0  # records that share a request share its headers, and the radio sleeps between
WATCHING_LINGER_S = 1.0  # while a standing watch waits for the keyframes
JOINING_S = 45.0  # the service starts before Wi-Fi has been joined, or a modem has registered
IDLE_POLL_S = 900
LIMITED_POLL_S = 3600
_LATEST_BYTES = 32_000
_RECHECK_S = 30
_REMINDERS_AGAIN_S = 3600  # in case the bridge has been restored
_LONGEST_ROUND_S = 1500  # an upload, a bank and a pause, each at its deadline

log = logging.getLogger(__name__)


@dataclass
class Uploader:
    """The loop that sends the outbox to the bridge, within the data budget.

    A receipt may make it sync the skill cache, share originals, or erase what the bridge has
    erased, for which it first calls `before_erasure`. With nothing to send it still polls, by an
    empty upload. It sends nothing while `is_held`, and must be hurried when that ends.
    Whoever adds to the outbox sets `new_record`. For the first `joining_s`, it is no fault that the
    link is not up yet. `on_budget` is told whether the data budget is spent for now.
    """

    client: BridgeClient
    store: DeviceStore
    skills: SkillCache
    faults: FaultReporter
    time_zone: str | None = None
    is_held: Callable[[], bool] = lambda: False
    before_erasure: Callable[[], Awaitable[None]] | None = None
    software: Callable[[], wire.Software | None] = lambda: None
    on_receipt: Callable[[wire.Receipt], None] = lambda _: None
    battery_percent: Callable[[], int | None] = lambda: None
    joining_s: float = 0
    has_watches: Callable[[], bool] = lambda: False
    on_budget: Callable[[bool], None] = lambda _: None
    after_erasure: Callable[[], None] = lambda: None

    def __post_init__(self) -> None:
        self._budget = DataBudget(self.store.database)
        self.new_record = asyncio.Event()
        self._urgent = asyncio.Event()
        self._sent_all = asyncio.Event()
        self._draining = asyncio.Lock()
        self._booking = asyncio.Lock()
        self._poll_wanted = True
        self._last_upload = clock.seconds()
        self._link_due, self._has_reached = clock.seconds() + self.joining_s, False
        self._metered = False
        self._steady_since = 0.0
        self._latest_may_pass = False
        self._erasures = ErasureSync(self.store, self.before_erasure)
        self._upkeep = StoreUpkeep(self.store, self.faults)
        self._confirming = asyncio.Lock()
        self._reported: tuple[list[wire.Reminder] | None, float] = None, 0
        self.remaining = RemainingBudget()
        self.wall_clock = WallClock()

    def hurry(self) -> None:
        """Contact the bridge now, even with nothing to send or in the middle of a backoff."""
        self._poll_wanted = True
        self.new_record.set()
        self._urgent.set()

    def send_latest(self) -> None:
        """Let one small batch, of what the wearer has just seen, pass a hold that is to begin."""
        self._latest_may_pass = not self.is_held()
        self.hurry()

    async def usage(self) -> tuple[float, float | None]:
        """The megabytes used on metered links in 24 hours, and the daily budget."""
        await self._book()
        return await asyncio.to_thread(self._budget.used) / 1e6, self._budget.daily_mb

    async def run(self) -> None:
        backoff = Backoff(1, 60)
        while True:
            self.new_record.clear()
            self._urgent.clear()
            sent = await self.drain()
            await self.expire()
            if sent:
                backoff.reset()
                self.on_budget(self.remaining.now <= 0)
                linger_s = WATCHING_LINGER_S if self.has_watches() else LINGER_S
                await clock.wait_for(self._urgent, linger_s)
                await clock.wait_for(self.new_record, _RECHECK_S)
            else:
                slowdown = 10 if self.remaining.limited else 1  # even a try that fails is paid for
                await clock.wait_for(self._urgent, backoff.next() * slowdown)

    async def emptied(self) -> None:
        """Wait until all that may be sent is sent, however long the bridge stays away."""
        self._sent_all.clear()
        self.hurry()
        await self._sent_all.wait()
        await self.drain()

    async def drain(self) -> bool:
        """Send all that waits and is allowed, and return whether that worked."""
        try:
            async with self._draining:
                await self.confirm_wearer()
                while (records := await self._next_batch()) or self._poll_is_due():
                    await self._upload(records)
        except LinkDown as fault:
            self._poll_wanted = True
            if self._has_reached or clock.seconds() >= self._link_due:
                self.faults.report("link", fault)
            return False
        except FAULTS as fault:  # the health monitor speaks for the store
            log.warning("Cannot upload: %s", fault)
            return False
        if not self.is_held():
            self.faults.clear("link")
            self._sent_all.set()
        return True

    async def confirm_wearer(self) -> None:
        """Settle whose the store is, if its token has changed and does not say.

        It is the same wearer's if the bridge has counted uploads from it. Nothing else is sent.
        """
        async with self._confirming:
            if self.store.in_doubt:
                cursor = await asyncio.to_thread(self.store.upload_cursor)
                receipt = await self.client.upload([], cursor, False, None)
                if cursor.mark and receipt.resend_from != 0 and not receipt.handed_over:
                    await asyncio.to_thread(self.store.ownership.confirm, receipt.wearer)
                else:
                    await self._start_afresh(receipt)
            await self._upkeep.tell_of_handover()

    async def expire(self) -> None:
        """Expire what is due. That may take minutes, so whatever is urgent is sent meanwhile."""
        while await self._upkeep.expire(self._budget.booted_utc, self._steady_since):
            self.faults.watchdog.beat("uploader", _LONGEST_ROUND_S)
            if self._urgent.is_set():
                self._urgent.clear()
                await self.drain()

    async def _start_afresh(self, receipt: wire.Receipt) -> None:
        """Erase a store that a receipt has shown to be another wearer's."""
        if self.before_erasure:
            await self.before_erasure()
        await asyncio.to_thread(self.store.database.start_afresh)
        self.after_erasure()
        await asyncio.to_thread(self.store.ownership.confirm, receipt.wearer)
        await self._upkeep.tell_of_handover()
        self._poll_wanted = True

    async def _upload(self, records: list[wire.Record]) -> None:
        if self.store.in_doubt:  # it has only now come back from memory to the SD card
            await self.confirm_wearer()
        cursor = await asyncio.to_thread(self.store.upload_cursor)
        offers_originals = self.client.shares_originals and not await network.is_metered()
        status = await self._status(len(records))
        sent_at = clock.seconds()
        receipt = await self.client.upload(records, cursor, offers_originals, status)
        self.wall_clock.observe(receipt.utc, sent_at, clock.seconds())
        if status.reminders is not None:
            self._reported = status.reminders, sent_at
        self._poll_wanted, self._last_upload, self._has_reached = False, clock.seconds(), True
        self.on_receipt(receipt)
        self._budget.set_time(receipt.utc)
        self._steady_since = receipt.steady_since
        if receipt.handed_over:
            await self._start_afresh(receipt)
            return
        if receipt.wearer and not (self.store.database.in_memory or self.store.in_doubt):
            await asyncio.to_thread(self.store.ownership.confirm, receipt.wearer)
        for id, reason in receipt.refused.items():
            log.warning("The bridge refused record %s: %r", id, reason)
        await asyncio.to_thread(self.store.apply_receipt, receipt)
        if await self._erasures.apply(receipt):
            self.after_erasure()
            self._poll_wanted = True
        if self.is_held():
            return  # the bank is synced at the poll that follows the hold
        await self.skills.sync(receipt.bank)
        if (await self.skills.version(), self.software()) != (status.bank, status.software):
            self._poll_wanted = True  # so that the owner sees that it has arrived
        if offers_originals and receipt.originals_wanted:
            await self._share(receipt.originals_wanted)

    async def _status(self, sending: int) -> wire.DeviceStatus:
        outbox, questions, watched_s = await asyncio.to_thread(self.store.status)
        erasure_cursor, undated = await asyncio.to_thread(self.store.erasures.place)
        active = [each for each in await asyncio.to_thread(self.store.reminders) if each.is_active]
        reported, reported_at = self._reported
        is_known = active == reported and clock.seconds() - reported_at < _REMINDERS_AGAIN_S
        return wire.DeviceStatus(
            outbox=max(outbox - sending, 0),
            questions=questions,
            bank=await self.skills.version(),
            watched_s=watched_s,
            metered_mb=await asyncio.to_thread(self._budget.used) / 1e6,
            daily_mb=self._budget.daily_mb,
            time_zone=self.time_zone,
            forgotten=self._erasures.forgotten,
            erasure_cursor=erasure_cursor,
            undated=undated,
            wearer=self.store.ownership.wearer,
            software=self.software(),
            battery_percent=self.battery_percent(),
            reminders=None if is_known else active[-2 * wire.MAX_REMINDERS :],
        )

    async def _share(self, ids: list[str]) -> None:
        for id in ids:
            self.faults.watchdog.beat("uploader", _LONGEST_ROUND_S)
            if self.is_held() or await network.is_metered():
                return
            picture = await asyncio.to_thread(self.store.original, id, keyframes=False)
            fits = picture and len(picture) < wire.MAX_MESSAGE_BYTES - 1000
            await self.client.share(wire.Original(id=id, picture=picture if fits else None))
        self._poll_wanted = True  # there may be more

    def _poll_is_due(self) -> bool:
        period_s = LIMITED_POLL_S if self.remaining.limited else IDLE_POLL_S
        overdue = clock.seconds() - self._last_upload >= period_s
        return (self._poll_wanted or overdue) and not self.is_held()

    async def _book(self) -> None:
        """Charge the client's latest bytes to the data budget, and update `remaining`."""
        async with self._booking:
            daily_mb = (await self.skills.gate()).daily_mb
            was_metered, self._metered = self._metered, await network.is_metered()
            used = self.client.take_byte_count()
            # If the link has changed since these bytes went, they may have been paid for.
            paid_for = used if was_metered or self._metered else 0
            left = await asyncio.to_thread(self._budget.book, paid_for, daily_mb)
            self.remaining = left if self._metered else RemainingBudget()

    async def _next_batch(self) -> list[wire.Record]:
        self.faults.watchdog.beat("uploader", _LONGEST_ROUND_S)
        await self._book()
        left, held = self.remaining, self.is_held()
        passes, self._latest_may_pass = self._latest_may_pass, False
        if held and not passes:
            return []
        size = min(_LATEST_BYTES if held else BATCH_BYTES, left.now)
        records = await asyncio.to_thread(self.store.batch, size, left.limited and not held)
        if held:
            now = clock.device_time()
            lately = wire.BootSpan(boot=now.boot, start=now.t - 2 * LINGER_S, end=now.t)
            records = [record for record in records if lately.holds(record.at)]
        allowed = left.today if left.now > 0 else 0
        while records and billed_bytes(sum(len(wire.pack(each)) for each in records)) > allowed:
            if isinstance(records[-1], wire.Erasure):  # they come first, and wait for no budget
                break
            records.pop()
        return records
