"""Backing the bridge up, and restoring it."""

from contextlib import closing

import pytest

from cloud_bridge.privacy.erasure import reapply_erasures
from cloud_bridge.storage import backup
from cloud_bridge.storage.devices import DeviceRegistry
from saccade.errors import SaccadeError
from saccade.skills.bank import Bank
from tests.support import (
    arrived,
    column,
    keyframe,
    skill,
    uplink,
)


async def test_a_restored_bridge_gets_its_keyframes_again(bridge, store, tmp_path):
    async def send(*ids):
        async with bridge.up(), bridge.link() as link:
            for id in ids:
                store.add_keyframe(keyframe(id), b"")
                assert await uplink(link, store).drain()

    stolen = bridge.devices.pair("stolen")
    await send("a", "b")
    old = bridge.wearer.bank()
    backup.back_up(bridge.data, tmp_path / "monday")
    bridge.devices.revoke("stolen")
    bridge.wearer.change_bank(lambda _: Bank([skill("newer")]), "test")
    await send("c", "d", "e")
    with backup.sole_use(bridge.data), pytest.raises(SaccadeError, match="stop it first"):
        backup.restore(tmp_path / "monday", bridge.data, reapply_erasures)
    aside = backup.restore(tmp_path / "monday", bridge.data, reapply_erasures)
    assert (aside / "wearers/ada.db").exists()
    assert sorted(arrived(bridge)) == ["a", "b"]
    await send("f", "g")
    assert sorted(arrived(bridge)) == list("abcdefg")
    assert store.counts()["records_sent_again"] == 4
    assert column(store.database.path, "SELECT version FROM bank_versions")[-1] == old.version
    with closing(DeviceRegistry(bridge.data)) as devices:
        assert devices.find(stolen) is None


def test_a_damaged_backup_replaces_nothing(bridge, tmp_path):
    backup.back_up(bridge.data, tmp_path / "monday")
    (tmp_path / "monday/wearers/ada.db").write_bytes(b"garbage" * 999)
    with pytest.raises(SaccadeError, match="cannot copy"):
        backup.restore(tmp_path / "monday", bridge.data, reapply_erasures)
    assert not list(bridge.data.glob("replaced-*"))
