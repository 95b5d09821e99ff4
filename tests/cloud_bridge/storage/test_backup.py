"""Backing the bridge up, and restoring it."""

import shutil
from contextlib import closing

import pytest

from cloud_bridge.privacy.erasure import reapply_erasures
from cloud_bridge.settings import StorageSettings
from cloud_bridge.storage import backup
from cloud_bridge.storage.devices import DeviceRegistry
from cloud_bridge.storage.wearers import WearerRegistry
from device.settings import StoreSettings
from device.storage.store import DeviceStore
from saccade import folder, wire
from saccade.errors import SaccadeError
from saccade.skills.bank import Bank
from tests.support import (
    arrived,
    assert_one_line,
    column,
    invoke,
    keyframe,
    skill,
    uplink,
)


async def send(bridge, store, *ids):
    async with bridge.up(), bridge.link() as link:
        for id in ids:
            store.add_keyframe(keyframe(id), b"")
            assert await uplink(link, store).drain()


async def test_a_restored_bridge_gets_its_keyframes_again(bridge, store, tmp_path):
    stolen = bridge.devices.pair("stolen")
    await send(bridge, store, "a", "b")
    old = bridge.wearer.bank()
    backup.back_up(bridge.data, tmp_path / "monday")
    bridge.devices.revoke("stolen")
    bridge.wearer.change_bank(lambda _: Bank([skill("newer")]), "test")
    await send(bridge, store, "c", "d", "e")
    with backup.sole_use(bridge.data), pytest.raises(SaccadeError, match="stop it first"):
        backup.restore(tmp_path / "monday", bridge.data, reapply_erasures)
    aside = backup.restore(tmp_path / "monday", bridge.data, reapply_erasures)
    assert (aside / "wearers/ada.db").exists()
    assert sorted(arrived(bridge)) == ["a", "b"]
    await send(bridge, store, "f", "g")
    assert sorted(arrived(bridge)) == list("abcdefg")
    assert store.counts()["records_sent_again"] == 4
    assert column(store.database.path, "SELECT version FROM bank_versions")[-1] == old.version
    with closing(DeviceRegistry(bridge.data)) as devices:
        assert devices.find(stolen) is None


async def test_a_newer_backup_after_an_older_one_gets_its_keyframes_again(bridge, store, tmp_path):
    await send(bridge, store, "a")
    backup.back_up(bridge.data, tmp_path / "monday")
    await send(bridge, store, *"bcdef")
    backup.back_up(bridge.data, tmp_path / "tuesday")
    aside = backup.restore(tmp_path / "monday", bridge.data, reapply_erasures)
    shutil.rmtree(aside)
    await send(bridge, store, "g")
    backup.restore(tmp_path / "tuesday", bridge.data, reapply_erasures)
    await send(bridge, store, "h")
    assert sorted(arrived(bridge)) == list("abcdefgh")


async def test_a_copied_card_and_then_a_restored_bridge_lose_no_keyframe(bridge, store, tmp_path):
    await send(bridge, store, "a")
    shutil.copytree(store.database.path.parent, tmp_path / "copy")
    await send(bridge, store, *"bcde")
    backup.back_up(bridge.data, tmp_path / "monday")
    copy = DeviceStore(StoreSettings(folder=tmp_path / "copy"))
    with closing(copy.database):
        await send(bridge, copy, "f", "g")
        backup.restore(tmp_path / "monday", bridge.data, reapply_erasures)
        await send(bridge, copy, "h")
    assert sorted(arrived(bridge)) == list("abcdefgh")


def test_a_damaged_backup_replaces_nothing(bridge, tmp_path):
    backup.back_up(bridge.data, tmp_path / "monday")
    (tmp_path / "monday/wearers/ada.db").write_bytes(b"garbage" * 999)
    with pytest.raises(SaccadeError, match="cannot copy"):
        backup.restore(tmp_path / "monday", bridge.data, reapply_erasures)
    assert not list(bridge.data.glob("replaced-*"))


NAMES = ("ada", "bo", "cy")


def write(data, number, names=NAMES):
    """Put a number in each wearer's database and workspace."""
    with closing(WearerRegistry(data, StorageSettings())) as wearers:
        for wearer in map(wearers.get, names):
            wearer.ledger("agent").set_own_cap(number)
            wearer.workspace.folder.write("note.md", b"%d" % number)


def read(data, name):
    (cap,) = column(data / f"wearers/{name}.db", "SELECT dollars FROM caps")
    return cap, int((data / f"workspaces/{name}/note.md").read_text())


def command(data, *words):
    return invoke("saccade-bridge", *words, "--data", data)


@pytest.fixture
def data(tmp_path):
    with closing(DeviceRegistry(tmp_path / "data")) as devices:
        for name in NAMES:
            devices.pair(name)
    write(tmp_path / "data", 1)
    return tmp_path / "data"


@pytest.mark.slow
@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda _: b"garbage" * 999, lambda whole: whole[:8192].ljust(len(whole), b"?")],
    ids=["emptied", "overwritten", "bad pages"],
)
def test_a_damaged_wearer_is_left_out_of_a_backup_and_left_alone_by_its_restore(
    data, tmp_path, damage
):
    whole = (path := data / "wearers/bo.db").read_bytes()
    path.write_bytes(damage(whole))
    assert_one_line(command(data, "backup", monday := tmp_path / "monday"), "out wearers/bo.db")
    assert sorted(each.name for each in monday.glob("wearers/*")) == ["ada.db", "cy.db"]
    path.write_bytes(whole)
    write(data, 2, [*NAMES, "newcomer"])
    result = command(data, "restore", monday)
    assert (result.returncode, "kept as they were: bo, newcomer" in result.stderr) == (0, True)
    assert [read(data, name) for name in (*NAMES, "newcomer")] == [(1, 1), (2, 2), (1, 1), (2, 2)]

    shutil.rmtree(data)
    assert "left out wearers/bo.db" in command(data, "restore", monday).stderr
    assert (read(data, "cy"), (data / "workspaces/bo/note.md").read_text()) == ((1, 1), "1")


@pytest.mark.slow
def test_one_wearer_is_restored_while_the_others_keep_what_is_newer(data, tmp_path):
    command(data, "backup", monday := tmp_path / "monday")
    write(data, 2)
    (data / "wearers/bo.db").write_bytes(b"")
    assert_one_line(command(data, "restore", monday, "--wearer", "di"), "does not hold di")
    assert command(data, "restore", monday, "--wearer", "Bo").returncode == 0
    assert [read(data, name) for name in NAMES] == [(2, 2), (1, 1), (2, 2)]


@pytest.mark.slow
def test_damaged_pairings_and_a_workspace_that_cannot_be_copied_stop_nothing_else(
    data, tmp_path, monkeypatch
):
    pairings = (data / "devices.db").read_bytes()
    (data / "devices.db").write_bytes(b"")
    monkeypatch.setattr(folder, "MAX_ENTRIES", 1)
    (data / "workspaces/bo/one-too-many.md").touch()
    result = command(data, "backup", monday := tmp_path / "monday")
    assert_one_line(result, "leaves out devices.db, workspaces/bo", "wearers copied: 3")
    (data / "devices.db").write_bytes(pairings)
    write(data, 2)
    assert command(data, "restore", monday).returncode == 0
    assert [read(data, name) for name in NAMES] == [(1, 1), (1, 2), (1, 1)]
    assert command(data, "devices").stdout.split()[::2] == [*NAMES]


def test_an_upload_that_a_restored_bridge_did_not_count_is_sent_again(store):
    store.add_keyframe(keyframe("a"), b"")
    store.apply_receipt(wire.Receipt(stored=["a"], refused={}, bank="b", utc=1, resend_from=0))
    assert [record.id for record in store.batch(1e6)] == ["a"]
