"""Telling a new database from one that has been emptied."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from cloud_bridge.storage.devices import DeviceRegistry
from device.sync.client import LinkDown
from tests.support import assert_one_line, invoke, keyframe

KILLED_AS_IT_CONNECTS = """
import os, pathlib, signal, sqlite3, sys
from cloud_bridge.settings import StorageSettings
from cloud_bridge.storage.devices import DeviceRegistry
from cloud_bridge.storage.wearers import WearerRegistry
sqlite3.connect = lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)
data = pathlib.Path(sys.argv[1])
"""


async def test_an_emptied_wearer_is_refused_and_reported_while_others_are_served(bridge, caplog):
    token, emptied = bridge.devices.pair("bo"), bridge.data / "wearers/bo.db"
    emptied.touch()
    (log := emptied.with_name("bo.db-wal")).write_bytes(b"the last changes")
    async with bridge.up(), bridge.link() as ada, bridge.link(token=token) as bo:
        with pytest.raises(LinkDown, match="503"):
            await bo.upload([keyframe("k")])
        assert (await ada.upload([keyframe("k")])).stored == ["k"]
    assert "bo.db is empty" in caplog.text
    assert (emptied.read_bytes(), log.read_bytes()) == (b"", b"the last changes")


def test_emptied_pairings_are_refused_until_the_file_is_deleted(tmp_path):
    (tmp_path / "devices.db").touch()
    assert_one_line(invoke("saccade-bridge", "pair", "ada", "--data", tmp_path), "is empty")
    (tmp_path / "devices.db").unlink()
    assert invoke("saccade-bridge", "pair", "ada", "--data", tmp_path).returncode == 0


def test_the_log_of_a_deleted_database_is_not_applied_to_its_successor(tmp_path):
    with closing(DeviceRegistry(tmp_path)) as devices:
        devices.pair("ada")
        log = (tmp_path / "devices.db-wal").read_bytes()
    (tmp_path / "devices.db").unlink()
    (tmp_path / "devices.db-wal").write_bytes(log)
    with closing(DeviceRegistry(tmp_path)) as devices:
        assert devices.all() == []


@pytest.mark.realtime
@pytest.mark.parametrize(
    "making", ["DeviceRegistry(data)", "WearerRegistry(data, StorageSettings()).get('ada')"]
)
def test_a_kill_during_creation_leaves_no_empty_database(tmp_path, making):
    killed = subprocess.run([sys.executable, "-c", KILLED_AS_IT_CONNECTS + making, tmp_path])
    assert (killed.returncode, [*tmp_path.rglob("*.db")]) == (-signal.SIGKILL, [])
    for words in (["pair", "ada"], ["answers"]):
        assert invoke("saccade-bridge", *words, "--data", tmp_path).returncode == 0
    assert [*tmp_path.rglob("*.new*")] == []


def test_all_who_make_a_database_at_once_get_the_same_one(tmp_path):
    def pair(name):
        with closing(DeviceRegistry(tmp_path)) as devices:
            devices.pair(name)

    with ThreadPoolExecutor(4) as threads:
        [*threads.map(pair, "abcd")]
    with closing(DeviceRegistry(tmp_path)) as devices:
        assert devices.wearers() == [*"abcd"]
