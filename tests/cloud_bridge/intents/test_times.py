from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge.intents.search import parse_search
from cloud_bridge.intents.times import parse_time_range
from tests.support import LONDON, MONDAY


@pytest.mark.parametrize(
    ("words", "start", "end"),
    [
        ("just now", "30 14:58", "30 15:00"),
        ("ten minutes ago", "30 14:45", "30 14:55"),
        ("half an hour ago", "30 14:15", "30 14:45"),
        ("in the last twenty-five minutes", "30 14:35", "30 15:00"),
        ("This Morning", "30 04:00", "30 12:00"),
        ("today", "30 00:00", "30 15:00"),
        ("at lunchtime", "30 11:30", "30 14:30"),
        ("yesterday", "29 00:00", "30 00:00"),
        ("yesterday afternoon", "29 12:00", "29 18:00"),
        ("the day before yesterday", "28 00:00", "29 00:00"),
        ("last night", "29 18:00", "30 04:00"),
        ("on Friday evening", "27 17:00", "28 00:00"),
        ("at lunch yesterday", "29 11:30", "29 14:30"),
        ("last night at 1", "30 00:30", "30 01:30"),
        ("yesterday at 5 in the morning", "29 04:30", "29 05:30"),
        ("two and a half hours ago", "30 11:15", "30 13:45"),
        ("an hour and a half ago", "30 12:45", "30 14:15"),
        ("this evening", "30 13:00", "30 15:00"),
        ("on Monday", "23 00:00", "24 00:00"),
        ("at 2 o'clock", "30 13:30", "30 14:30"),
        ("at 9:15", "30 08:45", "30 09:45"),
        ("at 8 p.m.", "29 19:30", "29 20:30"),
        ("yesterday morning at nine", "29 08:30", "29 09:30"),
    ],
)
def test_a_spoken_time_is_in_the_wearers_zone(words, start, end):
    sought = parse_search(f"What was on that sign {words}?", MONDAY, LONDON)
    times = [
        f"{datetime.fromtimestamp(t, LONDON):%d %H:%M}" for t in vars(sought.time_range).values()
    ]
    assert (times, sought.words) == ([start, end], ["sign"])


PIECES = (
    "at 0 7 13 99 999999 :30 pm last night this morning on monday a few weeks ago the past noon"
)


@given(st.lists(st.sampled_from(PIECES.split()), max_size=8), st.floats(1.7e9, 1.9e9))
def test_any_words_give_a_time_range_in_the_past_or_none(words, now):
    time_range, _ = parse_time_range(" ".join(words), now, LONDON)
    assert time_range is None or time_range.start <= time_range.end <= now
