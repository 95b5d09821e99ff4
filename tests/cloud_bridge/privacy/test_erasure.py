"""Erasure on the bridge."""

import time
from contextlib import closing
from unittest.mock import Mock

import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cloud_bridge.privacy import erasure as bridge_erasure
from cloud_bridge.seeds import seed_bank
from cloud_bridge.settings import StorageSettings
from cloud_bridge.storage import backup
from cloud_bridge.storage.erasures import owner_erasure
from cloud_bridge.storage.index import IndexEntry
from cloud_bridge.storage.wearers import Wearer
from device.system import clock
from saccade import wire
from saccade.reserve import keep_reserve
from saccade.skills.bank import Bank
from saccade.skills.skill import parse_skill
from tests.device.support import at, erasure
from tests.fakes.disk import fill, small_disk
from tests.support import (
    arrived,
    files_under,
    keyframe,
    traces,
    uplink,
)


@pytest.mark.parametrize("disk_survived", [True, False])
async def test_an_erasure_is_applied_again_after_a_restore(bridge, store, tmp_path, disk_survived):
    now = clock.device_time()
    secret = keyframe("secret", at=now)
    async with bridge.up(), bridge.link() as link:
        store.add_keyframe(secret, b"")
        await uplink(link, store).drain()
        backup.back_up(bridge.data, tmp_path / "monday")
        store.erase(erasure(now.t + 1, 60, now.boot))
        await uplink(link, store).drain()
    bridge.wearers.close()
    if not disk_survived:
        for path in bridge.data.glob("wearers/*"):
            path.unlink()
    backup.restore(tmp_path / "monday", bridge.data, bridge_erasure.reapply_erasures)
    assert arrived(bridge) == ([] if disk_survived else ["secret"])
    async with bridge.up(), bridge.link() as link:
        await uplink(link, store).drain()
        await link.upload([secret])
    assert arrived(bridge) == []
    assert not any(piece in files_under(bridge.data) for piece in traces(secret.picture))


@settings(max_examples=15)
@given(st.integers(0, 1000), st.integers(0, 150), st.integers(1, 150))
@pytest.mark.slow
def test_exactly_the_time_range_goes_and_leaves_no_bytes(tmp_path_factory, seed, start, length):
    folder, chance = tmp_path_factory.mktemp("erased"), np.random.default_rng(seed)
    frames = [
        wire.Keyframe(
            id=f"k{t}", at=at(t), novelty=0, picture=chance.bytes(chance.integers(200, 9000))
        )
        for t in chance.permutation(200).tolist()
    ]
    with closing(Wearer(folder / "wearers/ada.db", StorageSettings())) as wearer:
        wearer.timeline.anchor(at(0), 1000)
        for each in frames:
            wearer.timeline.add("d", at(0), [each], {})
            wearer.index.add("s", {each.id: IndexEntry(np.ones(4), each.picture[:8].hex() + "q")})
        bridge_erasure.erase(wearer, erasure(start + length, length))
        left = files_under(folder)
        for each in frames:
            kept = not start <= each.at.t <= start + length
            assert (wearer.timeline.picture(each.id) is not None) == kept
            found = [*traces(each.picture), each.picture[2:8].hex().encode()]
            assert any(piece in left for piece in found) == kept


def filled(folder, count, size=20):
    """A wearer with an indexed keyframe for each second from 1000 on."""
    wearer, chance = Wearer(folder / "wearers/ada.db", StorageSettings()), np.random.default_rng(0)
    frames = [
        wire.Keyframe(id=f"k{t}", at=at(t), novelty=0, picture=chance.bytes(size))
        for t in range(count)
    ]
    wearer.timeline.anchor(at(0), 1000)
    wearer.timeline.add("d", at(0), frames, {})
    wearer.index.add("s", {f.id: IndexEntry(np.ones(4), f.picture[:20].hex()) for f in frames})
    return wearer


@pytest.mark.slow
def test_a_small_deletion_writes_little_of_a_large_store(tmp_path):
    with closing(filled(tmp_path, 20_000)) as wearer:
        wearer.database.scrub()
        before = psutil.Process().io_counters().write_chars
        bridge_erasure.delete(wearer, 1100, 1112)
        assert psutil.Process().io_counters().write_chars - before < 500_000


def test_an_erasure_that_a_crash_broke_off_is_finished(tmp_path, monkeypatch):
    with closing(filled(tmp_path, 500)) as wearer, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        monkeypatch.setattr(wearer.database, "let_others_in", Mock(side_effect=KeyboardInterrupt))
        bridge_erasure.delete(wearer, 1010, 2000)
    with closing(Wearer(tmp_path / "wearers/ada.db", StorageSettings())) as wearer:
        assert wearer.timeline.count(0, 2000) > 10
        bridge_erasure.finish_erasures(wearer)
        assert (wearer.timeline.count(0, 2000), wearer.unfinished_erasures.ids()) == (10, [])


@pytest.mark.slow
@pytest.mark.parametrize("everything", [False, True])
def test_a_full_disk_does_not_stop_an_erasure(tmp_path, everything):
    with small_disk(tmp_path / "disk", 100) as disk, closing(filled(disk, 5000, 8000)) as wearer:
        secret = wearer.timeline.picture("k4000")
        wearer.bank()
        wearer.database.scrub()
        keep_reserve(disk)
        for start in (5000, 1100):  # the reserve must come back
            fill(disk)
            if everything:
                bridge_erasure.delete_everything(wearer)
            else:
                bridge_erasure.delete(wearer, start, 6000)
        assert wearer.timeline.count(0, 9000) == (0 if everything else 100)
        assert not any(piece in files_under(disk / "wearers") for piece in traces(secret)[::5])


def test_deleting_everything_again_spares_what_is_newer(tmp_path):
    with closing(filled(tmp_path, 3)) as wearer:

        def make(name):
            wearer.workspace.folder.write(f"notes/{name}.md", b"tea")
            skill = parse_skill({"SKILL.md": f"---\nname: {name}\ndescription: Tea\n---\n1. Brew."})
            wearer.change_bank(lambda bank: Bank([*bank.skills.values(), skill], bank.gate), name)
            time.sleep(0.02)  # a file's time is coarser than the clock

        wearer.workspace.prepare()
        make("older")
        deletion = owner_erasure(0, time.time())
        time.sleep(0.02)
        make("newer")
        for _ in range(2):
            bridge_erasure.apply_deletion(wearer, deletion, whole=True)
            assert [*wearer.workspace.folder.sizes()] == ["notes/newer.md"]
            assert wearer.bank().skills.keys() - seed_bank().skills.keys() == {"newer"}
        assert b"older" not in files_under(tmp_path)


def test_what_a_restore_sets_aside_gets_the_backups_erasures(tmp_path):
    with closing(filled(tmp_path / "restored", 3)) as wearer:
        bridge_erasure.delete(wearer, 1000, 1001)
    filled(tmp_path / "before", 3).close()
    bridge_erasure.reapply_erasures(tmp_path / "before", tmp_path / "restored")
    with closing(Wearer(tmp_path / "before/wearers/ada.db", StorageSettings())) as wearer:
        assert wearer.timeline.count(0, 2000) == 1
