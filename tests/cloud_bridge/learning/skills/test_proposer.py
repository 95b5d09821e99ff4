import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge.learning.skills.proposer import MAX_PROPOSALS, read_reply
from tests.fakes.model_server import pictures_in, texts_in
from tests.fakes.pupil import HELPFUL


@pytest.mark.parametrize("mode", ["cat", "guide"])
async def test_the_writer_gets_every_failure_whole_with_its_frame_and_memories(school, mode):
    school.judged(1, "What is in that carton?", "right", "Apple juice.")
    school.judged(15, "What is in carton {}? " + "Look well. " * 100, "wrong", "it's oat milk")
    await school.step(mode=mode)
    (brief,) = school.model.script.briefs
    text = texts_in(brief)[-1]
    assert (brief["model"], len(pictures_in(brief))) == ("writer", 15)
    assert text.count("What is in carton") == text.count("oat milk") == 15
    assert (text.index("Apple juice") < text.index("# Failures")) == (mode == "guide")


FIELD = st.text(max_size=30) | st.none() | st.lists(st.text(max_size=5), max_size=2)


@given(
    st.text(max_size=40),
    st.lists(st.fixed_dictionaries(dict.fromkeys(HELPFUL, FIELD))),
    st.integers(0, 999),
)
def test_any_reply_is_read_without_a_fault(prose, others, cut):
    rest = json.dumps(others)[1:cut]
    found = read_reply(f"{prose}\n```json\n[{json.dumps(HELPFUL)}, {rest}")
    assert (found[0].name, found[0].body) == (HELPFUL["name"], HELPFUL["content"])
    assert len(found) <= MAX_PROPOSALS
