from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge.learning.examples import capped, split
from tests.fakes.lit_rooms import example


@given(st.lists(st.integers(0, 30), min_size=1), st.integers(0, 9), st.integers(0, 9))
def test_splits_and_caps_keep_sources_whole(groups, seed, cap):
    examples = [replace(example(0), id=str(i), group=str(g)) for i, g in enumerate(groups)]
    kept = capped(examples, cap, seed)
    assert {*kept} == {each for each in examples if each.group in {k.group for k in kept}}
    assert not cap or len(kept) <= cap or len({each.group for each in kept}) == 1
    if len({*groups}) >= 5:
        splits = split(examples, (0.6, 0.2, 0.2), seed)
        assert sorted(e.id for part in vars(splits).values() for e in part) == sorted(
            each.id for each in examples
        )
