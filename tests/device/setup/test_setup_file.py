"""The parser of the set-up file."""

from hypothesis import given
from hypothesis import strategies as st

from device.setup import setup_file
from saccade.errors import SaccadeError


@given(st.lists(st.sampled_from(["[a]", "[A ]", "[", "x", "=", ":", "token", "'", " ", "\n", "#"])))
def test_any_text_parses_or_is_refused_with_a_reason(pieces):
    try:
        tables = setup_file.parse("".join(pieces))
    except SaccadeError as error:
        tables, reason = {}, str(error)
        assert "line" in reason or "twice" in reason
    assert all(value and "\n" not in value for table in tables.values() for value in table.values())
