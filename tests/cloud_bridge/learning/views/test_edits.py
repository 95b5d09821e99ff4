import json

from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge.learning.views.edits import Refused, apply
from cloud_bridge.learning.views.model_proposer import read_edit
from tests.fakes.lit_rooms import START


@given(
    st.dictionaries(
        st.sampled_from(["skill", "select", "layout", "settings", "rationale", "contract"]),
        st.recursive(
            st.none() | st.floats() | st.integers() | st.text(st.characters(), max_size=9),
            lambda parts: st.dictionaries(st.sampled_from(["focus", "grid", "view_ops"]), parts),
            max_leaves=4,
        ),
    )
)
def test_any_proposal_makes_a_skill_or_is_refused(fields):
    try:
        made = apply(read_edit(json.dumps(fields), None, True), START)
    except Refused:
        return
    assert made.name == START.name
