"""Expiry after a long time switched off, and what the wearer is told of records that were lost."""

import pytest

from device.settings import StoreSettings
from device.storage import erasure
from device.storage.store import DeviceStore
from device.sync.upkeep import StoreUpkeep
from device.system.faults import FaultReporter
from tests.fakes.direct_link import running
from tests.support import column, keyframe

DAY = 86_400
TOO_OLD = "I have deleted {} that I had not been able to send, as too old."


@pytest.mark.slow
async def test_expiry_advances_although_every_run_is_killed_early(bare_bridge, fake_time, tmp_path):
    token, card = bare_bridge.devices.pair("ada"), tmp_path / "card"
    async with running(bare_bridge, token, card) as glasses:
        for _ in range(20):
            glasses.see(bytes(400_000))
        assert await glasses.sync()
    for _ in range(8):  # the bridge runs on, so it knows that the days have passed
        fake_time.reboot(DAY)
        bare_bridge.wearers.get("ada").known_hours.add(fake_time.utc)

    def watchdog():
        """Called as SQLite works. It kills a run that has changed more than a few megabytes."""
        return (card / "device.db-wal").stat().st_size > 4 * erasure.PIECE_BYTES

    for _ in range(8):
        async with running(bare_bridge, token, card) as glasses:
            assert await glasses.sync()
            with glasses.store.database.read() as db:
                db.conn.set_progress_handler(watchdog, 20)
            glasses.store.database._recover = lambda error: None  # the process is dead
            await glasses.uploader.expire()
        fake_time.reboot()
    assert column(card / "device.db", "SELECT id FROM originals") == []


@pytest.mark.slow
async def test_records_that_expire_unsent_are_announced_once_a_day(
    bare_bridge, fake_time, tmp_path
):
    async with running(bare_bridge, bare_bridge.devices.pair("ada"), tmp_path / "card") as glasses:
        glasses.see()
        assert await glasses.sync()
        bare_bridge.devices.revoke("ada")
        assert not await glasses.sync()
        for _ in range(3):
            fake_time.wait(3600)
            glasses.see()
        for wait_s, lost in ((7 * DAY - 5000, ["1 picture"]), (7200, []), (DAY, ["2 pictures"])):
            fake_time.wait(wait_s)
            glasses.said.clear()
            await glasses.uploader.expire()
            assert glasses.said == [TOO_OLD.format(each) for each in lost]


async def test_records_that_a_full_store_dropped_are_announced_after_a_restart(tmp_path):
    settings, said = StoreSettings(folder=tmp_path, max_mb=0.0001), []
    for ids in ("ab", "", ""):
        store = DeviceStore(settings)
        await StoreUpkeep(store, FaultReporter(said.append)).expire(None, 0)
        for id in ids:
            store.add_keyframe(keyframe(id), b"")
        store.database.close()
    assert said == ["I have deleted 2 pictures that I had not been able to send, for lack of room."]
