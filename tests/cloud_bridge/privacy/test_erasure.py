"""Erasure on the bridge."""

from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cloud_bridge.privacy import erasure as bridge_erasure
from cloud_bridge.settings import StorageSettings
from cloud_bridge.storage import backup
from cloud_bridge.storage.index import IndexEntry
from cloud_bridge.storage.wearers import Wearer
from device.system import clock
from saccade import wire
from tests.device.support import at, erasure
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
