"""What a device's token may erase, and the replay of the owner's deletions."""

import sqlite3
import time
from contextlib import closing

import pytest

from cloud_bridge.privacy import device_erasures
from cloud_bridge.privacy.erasure import delete, delete_everything, erase
from cloud_bridge.storage import backup, erasures
from device.system import clock
from saccade import wire
from tests.device.support import at, erasure
from tests.fakes.direct_link import DirectLink, ReleasedBridgeLink, running
from tests.support import keyframe

DAY = 86_400
FOR_EVER = 4e9


@pytest.fixture
def link(bare_bridge, fake_time):
    return DirectLink(bare_bridge, bare_bridge.devices.pair("ada"))


def forget(seconds, **changes):
    """The erasure of the last so many seconds, as the bridge makes it, with some changes."""
    now = clock.device_time()
    asked = erasure(now.t, seconds, now.boot, (time.time() - seconds, time.time()))
    return asked.model_copy(update=changes)


def for_ever(kind):
    now = clock.device_time()
    endless = wire.BootSpan(boot=now.boot, start=now.t - 60, end=FOR_EVER)
    return {
        "utc": forget(60, utc=(time.time() - 60, FOR_EVER)),
        "span": forget(60, spans=[endless], at=at(FOR_EVER, now.boot)),
        "guess": forget(60, spans=[*erasure(9, 5).spans, endless], at=at(9), utc=None),
        "owner": wire.Deletion(id="d", start=time.time() - 60, end=FOR_EVER).as_erasure(),
    }[kind]


@pytest.mark.parametrize("logged", [False, True], ids=["uploaded", "logged already"])
@pytest.mark.parametrize("kind", ["utc", "span", "guess", "owner"])
async def test_an_erasure_takes_nothing_that_comes_after_it(
    bare_bridge, link, fake_time, kind, logged
):
    await link.upload([keyframe("old")])
    fake_time.wait(600)
    late = keyframe("late")
    if logged:
        bare_bridge.wearers.get("ada").erasures.add(for_ever(kind))
    await link.upload([late] if logged else [for_ever(kind), late])
    fake_time.wait(5)
    await link.upload([keyframe("this-boot")])
    fake_time.reboot()
    await link.upload([keyframe("next-boot"), late])
    assert bare_bridge.keyframes("ada") == ["next-boot", "old", "this-boot"]


@pytest.mark.parametrize("kind", ["utc", "span", "owner", "forged"])
async def test_a_token_cannot_erase_more_than_a_week(bare_bridge, link, fake_time, kind):
    await link.upload([keyframe("old")])
    fake_time.wait(8 * DAY)
    everything = wire.Deletion(id="forget", start=0, end=time.time()).as_erasure()
    proof = wire.DeletionProof(whole=True, signatures=["0" * 32])
    asked = {
        "utc": forget(60, utc=(0, time.time())),
        "span": forget(9 * DAY, utc=None),
        "owner": everything,
        "forged": everything.model_copy(update={"proof": proof}),
    }[kind]
    receipt = await link.upload([asked, keyframe("new")])
    assert "longer than a week" in receipt.refused["forget"]
    assert bare_bridge.keyframes("ada") == ["new", "old"]
    assert (await link.upload([forget(7 * DAY)])).stored == ["forget"]
    assert bare_bridge.keyframes("ada") == ["old"]


async def test_nor_by_naming_earlier_boots(bare_bridge, link, fake_time):
    guesses = []
    for day in range(0, 12, 4):
        await link.upload([keyframe(f"day{day}")])
        guesses.append(wire.BootSpan(boot=clock.device_time().boot, start=0, end=1e10))
        fake_time.reboot(4 * DAY)
    await link.upload([forget(60, utc=None, spans=[*forget(60).spans, *guesses])])
    assert bare_bridge.keyframes("ada") == ["day0", "day4"]


async def test_a_signature_covers_one_deletion_of_one_wearer(bare_bridge, link, fake_time):
    await link.upload([keyframe("kept")])
    keys, now = bare_bridge.devices.signing_keys("ada"), time.time()
    ada, bo = map(bare_bridge.wearers.get, ("ada", "bo"))
    ada.workspace.folder.write("note.md", b"tea")
    fake_time.wait(9 * DAY)
    minute = device_erasures.signed(ada, erasures.owner_erasure(now + 60, now + 120), False, keys)
    await link.upload(
        [
            minute.model_copy(update={"utc": (0, time.time())}),
            minute.model_copy(update={"proof": minute.proof.model_copy(update={"whole": True})}),
            device_erasures.signed(bo, erasures.owner_erasure(0, time.time()), True, keys),
        ]
    )
    assert bare_bridge.keyframes("ada") == ["kept"]
    assert (ada.workspace.folder.root / "note.md").exists()


async def test_an_erasure_that_is_sent_again_is_not_done_again(bare_bridge, link):
    for _ in range(3):
        await link.upload([forget(5)])
    assert bare_bridge.wearers.get("ada").erasures.additions == 1


def test_a_device_cannot_push_the_owners_deletions_out_of_the_log(bare_bridge, monkeypatch):
    monkeypatch.setattr(erasures, "ERASURES_KEPT", 2)
    delete(wearer := bare_bridge.wearers.get("ada"), 0, 1000)
    for id in "abc":
        erase(wearer, forget(5, id=id))
    assert [each.by_owner or each.id for each in wearer.erasures.all()] == [True, "b", "c"]


def without_signing_key(folder):
    with closing(sqlite3.connect(folder / "devices.db")) as db, db:
        db.execute("DROP TABLE signing_key")
        db.execute("DELETE FROM _sqlite_migrations WHERE name = 'm004_signing_key'")


@pytest.mark.slow
@pytest.mark.parametrize(
    "case", ["stretch", "older bridge", "everything", "older backup", "salvaged", "twice"]
)
async def test_the_glasses_replay_a_deletion_to_a_bridge_that_has_lost_it(
    bare_bridge, fake_time, tmp_path, case
):
    token, card = bare_bridge.devices.pair("ada"), tmp_path / "card"
    whole, older = case not in ("stretch", "older bridge"), case == "older bridge"
    link = ReleasedBridgeLink if older else DirectLink
    bare_bridge.devices.owner_key("ada")
    async with running(bare_bridge, token, card, link=link) as glasses:
        before = glasses.see()
        fake_time.wait(600)
        glasses.see()
        assert await glasses.sync()
        (wearer := bare_bridge.wearers.get("ada")).workspace.folder.write("note.md", b"tea")
        backup.back_up(bare_bridge.data, tmp_path / "monday")
        fake_time.wait(5)
        delete_everything(wearer) if whole else delete(wearer, time.time() - 60, time.time())
        assert await glasses.sync()
        fake_time.wait(5)
        after = [] if case == "salvaged" else [glasses.see()]
        assert await glasses.sync()
        if case == "salvaged":
            glasses.store.database._recover(sqlite3.DatabaseError("malformed"))
    if case == "older backup":
        without_signing_key(tmp_path / "monday")
    for _ in range(2 if case == "twice" else 1):
        bare_bridge.restore(tmp_path / "monday", disk_lost=True)
        fake_time.reboot(DAY)
        async with running(bare_bridge, token, card, link=link) as glasses:
            assert await glasses.sync()
        assert bare_bridge.keyframes("ada") == (after if whole else [before, *after])
        assert (bare_bridge.data / "workspaces/ada/note.md").exists() != whole


async def test_older_glasses_get_the_deletions_again_after_their_store_goes_back(bare_bridge, link):
    async def due(store, mark, *forgotten):
        cursor, status = wire.UploadCursor(store=store, mark=mark), {"forgotten": forgotten}
        receipt = await link.upload([keyframe("k")], cursor, status=wire.DeviceStatus(**status))
        return [each.id for each in receipt.forget]

    delete(bare_bridge.wearers.get("ada"), 0, 1000)
    (id,) = await due("card", 0)
    assert await due("card", 1, id) == []
    assert await due("card", 1) == [id]  # a clone
    assert await due("card", 2, id) == []
    assert await due("salvaged", 0) == [id]
