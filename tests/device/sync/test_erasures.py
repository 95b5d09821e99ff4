"""The bridge's erasures reach every copy on the glasses, whatever has happened to their card."""

import os
import shutil
import sqlite3
import time
from contextlib import closing
from unittest.mock import Mock

import pytest

from cloud_bridge.privacy.erasure import delete, delete_everything, erase
from device.storage import erasure as device_erasure
from device.system import clock
from saccade.skills.bank import Bank
from tests.device.support import erasure
from tests.fakes.direct_link import running
from tests.fakes.disk import fill, small_disk
from tests.support import files_under, question, skill

pytestmark = pytest.mark.slow

SECRET = b"an original that is to be erased"


@pytest.fixture
def wear(bare_bridge, fake_time, tmp_path):
    token = bare_bridge.devices.pair("ada")
    return lambda card=tmp_path / "card": running(bare_bridge, token, card)


def see_a_secret(glasses, fake_time, count=1, padding=0):
    """Between two keyframes that are to stay. Returns those, and the secret's time range."""
    kept = [glasses.see()]
    fake_time.wait(100)
    start = time.time()
    for _ in range(count):
        glasses.see(SECRET + os.urandom(padding))
    fake_time.wait(100)
    return [*kept, glasses.see()], (start - 1, start + 1)


def spoken(start, end):
    now = clock.device_time()
    return erasure(now.t - time.time() + end, end - start, now.boot, (start, end))


def assert_only_the_secret_is_gone(glasses, kept):
    assert SECRET not in files_under(glasses.store.database.path.parent)
    assert all(map(glasses.store.original, kept))


@pytest.mark.parametrize("by", ["owner", "wearer"])
@pytest.mark.parametrize("card_is", ["cloned", "restored"])
async def test_an_older_copy_of_the_card_gets_what_it_missed(
    bare_bridge, wear, fake_time, tmp_path, by, card_is
):
    async with wear() as glasses:
        kept, then = see_a_secret(glasses, fake_time)
        assert await glasses.sync()
    shutil.copytree(card := tmp_path / "card", copy := tmp_path / "copy")
    async with wear() as glasses:
        if by == "owner":
            delete(bare_bridge.wearers.get("ada"), *then)
        else:
            glasses.store.erase(spoken(*then))
        assert await glasses.sync()
    if card_is == "restored":
        shutil.rmtree(card)
        copy = copy.rename(card)
    fake_time.reboot(3600)
    async with wear(copy) as glasses:
        assert await glasses.sync()
        assert_only_the_secret_is_gone(glasses, kept)
    assert bare_bridge.wearers.get("ada").erasures.due_on("ada") == []


async def test_a_spoken_erasure_reaches_the_wearers_other_glasses(bare_bridge, wear, fake_time):
    async with wear() as glasses:
        kept, then = see_a_secret(glasses, fake_time)
        erase(bare_bridge.wearers.get("ada"), erasure(50, 2, "elsewhere", then))
        assert await glasses.sync()
        assert_only_the_secret_is_gone(glasses, kept)


@pytest.mark.parametrize("lost", ["", "boots", "boots, by the first release"])
async def test_a_deletion_finds_what_was_salvaged(bare_bridge, wear, fake_time, tmp_path, lost):
    async with wear() as glasses:
        assert await glasses.sync()
        for speech in (SECRET, b"kept"):
            fake_time.wait(100)
            asked = question(glasses.store.new_id()).model_copy(update={"speech": speech})
            glasses.store.add_question(asked)
    delete(bare_bridge.wearers.get("ada"), time.time() - 101, time.time() - 99)
    with closing(sqlite3.connect(tmp_path / "card/device.db")) as db, db:
        db.execute("DELETE FROM boots WHERE ?", [bool(lost)])
        if "release" in lost:
            db.execute("DELETE FROM _sqlite_migrations WHERE name = 'm006_erasures'")
            db.execute("DROP TABLE erasing")
            db.execute("ALTER TABLE progress DROP COLUMN erasure_cursor")
    fake_time.reboot(3600)
    async with wear() as glasses:
        if "release" not in lost:
            glasses.store.database._recover(sqlite3.DatabaseError("malformed"))
        assert await glasses.sync()
        assert glasses.store.waiting_questions() == [asked.id]
    assert SECRET not in files_under(tmp_path / "card")


@pytest.mark.parametrize("by", ["owner", "wearer"])
@pytest.mark.parametrize("noticed", [False, True], ids=["on the card", "in memory"])
async def test_a_full_card_is_erased(bare_bridge, wear, fake_time, tmp_path, by, noticed):
    with small_disk(tmp_path / "full", 280) as card:
        async with wear(card) as glasses:
            kept, then = see_a_secret(glasses, fake_time, 60, 500_000)
            assert await glasses.sync()
            fill(card)
            if noticed:
                glasses.see(bytes(6_000_000))
                fill(card)
            assert glasses.store.database.in_memory == noticed
            if by == "owner":
                delete(bare_bridge.wearers.get("ada"), *then)
            else:
                glasses.store.erase(spoken(*then))
            assert await glasses.sync()
            (card / "junk").unlink()
            assert SECRET not in files_under(card)
            assert bare_bridge.wearers.get("ada").erasures.due_on("ada") == []
        async with wear(card) as glasses:
            assert_only_the_secret_is_gone(glasses, kept)


async def test_an_erasure_that_the_power_broke_off_is_finished_before_anything_is_sent(
    bare_bridge, wear, fake_time, monkeypatch
):
    monkeypatch.setattr(device_erasure, "PIECE_ROWS", 2)
    async with wear() as glasses:
        kept, then = see_a_secret(glasses, fake_time, 5)
        glasses.store.database.let_others_in = Mock(side_effect=SystemExit)
        with pytest.raises(SystemExit):
            glasses.store.erase(spoken(*then))
    fake_time.reboot()
    async with wear() as glasses:
        assert {each.id for each in glasses.store.batch(1e9)} == {*kept, "forget"}
        assert_only_the_secret_is_gone(glasses, kept)


async def test_deleting_everything_takes_the_cached_skills(bare_bridge, wear, tmp_path):
    wearer = bare_bridge.wearers.get("ada")
    wearer.change_bank(lambda _: Bank([skill("marzipan")]), "test")
    async with wear() as glasses:
        assert await glasses.sync()
        assert b"marzipan" in files_under(tmp_path / "card")
        delete_everything(wearer)
        assert await glasses.sync()
        assert await glasses.skills.version() == wearer.bank().version
        assert b"marzipan" not in files_under(tmp_path / "card")


async def test_a_long_log_is_followed_to_its_end(bare_bridge, wear, fake_time, monkeypatch):
    monkeypatch.setattr("cloud_bridge.storage.erasures.MAX_BATCH_RECORDS", 2)
    async with wear() as glasses:
        kept, then = see_a_secret(glasses, fake_time)
        for start, end in [*((second, second + 1) for second in range(1, 6)), then]:
            delete(bare_bridge.wearers.get("ada"), start, end)
        assert await glasses.sync()
        assert_only_the_secret_is_gone(glasses, kept)
        assert (await glasses.link.upload([], status=glasses.link.sent[-1].status)).erased is None


async def test_an_erasure_goes_up_when_the_data_budget_is_spent(bare_bridge, wear, fake_time):
    wearer = bare_bridge.wearers.get("ada")
    wearer.change_bank(lambda bank: Bank(bank.skills.values(), {"daily_mb": 0.0001}), "test")
    async with wear() as glasses:
        assert await glasses.sync()
        _, then = see_a_secret(glasses, fake_time)
        glasses.store.erase(spoken(*then))
        assert await glasses.sync()
    assert ([each.id for each in wearer.erasures.all()], bare_bridge.keyframes("ada")) == (
        ["forget"],
        [],
    )
