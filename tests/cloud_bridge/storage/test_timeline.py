from cloud_bridge.settings import StorageSettings
from cloud_bridge.storage.wearers import Wearer
from tests.support import ago, keyframe


def test_a_full_timeline_forgets_its_oldest(tmp_path):
    size = len(keyframe("k").picture)
    wearer = Wearer(tmp_path / "w.db", StorageSettings(keyframes_mb=3.5 * size / 1e6))
    wearer.timeline.anchor(ago(0), 1e9)
    wearer.timeline.add("d", ago(0), [keyframe(f"k{i}", at=ago(i)) for i in range(6)], {})
    assert [each.id for each in wearer.timeline.before(1e9, 9)] == ["k2", "k1", "k0"]


def test_a_slow_first_upload_does_not_put_its_keyframes_after_a_later_question(bridge):
    timeline = bridge.wearer.timeline
    timeline.anchor(ago(10), 1e9 - 10 + 25)
    timeline.add("d", ago(10), [keyframe("k", at=ago(12))], {})
    timeline.anchor(ago(-20), 1e9 + 20)
    (seen,) = timeline.before(timeline.locate(ago(0), ago(-20)).utc, 9)
    assert seen.at.utc == 1e9 - 12
