import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge.core.times import Moment
from cloud_bridge.retrieval.keyframes import choose_keyframes, mostly_recent
from cloud_bridge.storage.timeline import KeyframeRef


@given(st.integers(0, 300), st.integers(0, 8))
def test_the_choice_of_keyframes_is_distinct_and_newest_first(length, count):
    chosen = mostly_recent(range(length), count)
    assert len(chosen) == min(length, count)
    assert chosen == sorted(set(chosen), reverse=True)
    assert chosen[:1] in ([], [length - 1])


@given(st.lists(st.integers(0, 11), min_size=1, max_size=60), st.integers(1, 8))
def test_keyframes_cover_the_scenes_with_the_latest_picture_of_each(looks, count):
    views = [row.tobytes() for row in np.eye(13, dtype="<f2")]
    seen = [KeyframeRef(str(t), Moment(t), views[view]) for t, view in enumerate(looks)]
    chosen = choose_keyframes("Where are my keys?", seen, len(looks), views[12], count)
    latest = {each.descriptor: each for each in seen}
    assert len({each.id for each in chosen}) == min(count, len(looks))
    assert len({each.descriptor for each in chosen}) == min(count, len(latest))
    assert all(latest[each.descriptor] in chosen for each in chosen)
