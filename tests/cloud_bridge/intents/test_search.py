import pytest

from cloud_bridge.intents.search import parse_search
from tests.support import LONDON, MONDAY


@pytest.mark.parametrize(
    "question",
    [
        "What is this?",
        "What just happened?",
        "What is today's special?",
        "Is this bus running today?",
        "What is on the left?",
        "Is it open on Monday?",
        "What is at 2 o'clock?",
    ],
)
def test_a_question_about_the_present_searches_nothing(question):
    assert parse_search(question, MONDAY, LONDON) is None


@pytest.mark.parametrize(
    ("question", "surely_past", "timed"),
    [
        ("Where is the door?", False, False),
        ("Has this milk been opened?", False, False),
        ("Where did I put the tickets for tonight?", True, False),
        ("Where did I see the night bus?", True, False),
        ("Show me the sign from this morning.", True, True),
    ],
)
def test_what_may_be_in_view_keeps_its_photo(question, surely_past, timed):
    sought = parse_search(question, MONDAY, LONDON)
    assert (sought.surely_past, bool(sought.time_range)) == (surely_past, timed)
