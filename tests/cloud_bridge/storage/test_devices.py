import sqlite3
from contextlib import closing

import pytest

from cloud_bridge.storage import backup, devices
from cloud_bridge.storage.devices import Caller, DeviceRegistry, plain_name
from device.sync.client import LinkDown
from saccade.database import Database
from saccade.errors import SaccadeError
from tests.support import ask, question


def test_pairings_from_before_roles_open_and_restore_as_glasses(tmp_path):
    first = devices.Migrations("devices")
    first(name="m001_devices")(devices.m001_devices)
    Database(tmp_path / "old" / devices.FILE_NAME, first).close()
    with closing(sqlite3.connect(tmp_path / "old" / devices.FILE_NAME)) as db, db:
        db.execute("INSERT INTO devices VALUES ('ada', 'ada', ?, 0)", [devices._hash("token")])
    with closing(DeviceRegistry(tmp_path / "new")) as present:
        session = present.sign_in(key := present.owner_key("ada"))
    backup.restore(tmp_path / "old", tmp_path / "new", lambda *_: None)
    for folder in ("new", "old"):
        with closing(DeviceRegistry(tmp_path / folder)) as opened:
            assert opened.find("token") == Caller("ada", "ada", role="glasses")
            assert opened.signed_in(session) is None
            assert bool(opened.sign_in(key)) == (folder == "new")


async def test_a_token_is_stored_hashed_and_can_be_revoked(bridge):
    assert not any(bridge.token.encode() in f.read_bytes() for f in bridge.data.glob("*.db*"))
    with pytest.raises(SaccadeError, match="already paired"):
        bridge.devices.pair("Ada")
    async with bridge.up(), bridge.link() as link:
        await link.upload([])
        bridge.devices.revoke("ADA")
        with pytest.raises(LinkDown, match="refused the token"):
            await link.upload([])
        with pytest.raises(LinkDown, match="refused the token"):
            await ask(link, question("q"))


@pytest.mark.parametrize("name", ["../x", "", "a/b", ".", "x" * 99])
def test_a_name_cannot_leave_the_data_folder(bridge, name):
    with pytest.raises(SaccadeError, match="is no name"):
        bridge.devices.pair(name)


def test_a_name_may_have_marks():
    assert [plain_name(name) for name in ("राम", "Jose\u0301")] == ["राम", "josé"]
