"""Parsing SKILL.md."""

import contextlib

from hypothesis import given
from hypothesis import strategies as st

from saccade.errors import SaccadeError
from saccade.skills.skill import parse_skill


@given(st.lists(st.sampled_from([*"\n\n -:[]{}&*!'\"|>#\0a", "---\n", "name: ab", "description:"])))
def test_any_skill_file_is_a_skill_or_a_clear_error(pieces):
    with contextlib.suppress(SaccadeError):
        assert parse_skill({"SKILL.md": f"---\n{''.join(pieces)}\n---\n"}).description
