"""Sums that code works out."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge.answering.fields.answer import answer_from_text
from cloud_bridge.answering.fields.sums import work_out
from saccade.ocr.text import TextLine


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("What's twelve plus thirty?", "12 plus 30 is 42."),
        ("What is 1,200 x 3", "1200 times 3 is 3600."),
        ("What's 15% of $80?", "15 percent of 80 is 12."),
        ("Split 10 pounds between three people", "10 divided by 3 is about 3.33."),
        ("3 minus 4.5", "3 minus 4.5 is minus 1.50."),
        ("What is 1 divided by 8?", "1 divided by 8 is 0.1250."),
        ("What is 1 divided by 0?", None),
        ("What is 2 plus 3 times 4?", None),
        ("What's minus 2 plus 3?", None),
        ("What's -2 plus 3?", None),
        ("What is two plus three quarters?", None),
        ("Do I take 2 tablets?", None),
    ],
)
def test_one_step_is_worked_out_and_anything_more_is_left(question, said):
    assert work_out(question) == ([said] if said else [])


@given(st.integers(0, 10**10 - 1), st.integers(0, 10**10 - 1))
def test_whole_numbers_are_exact(a, b):
    assert work_out(f"{a} times {b}") == [f"{a} times {b} is {a * b}."]


def test_a_sum_may_use_the_total_only_if_that_was_read():
    lines = [TextLine(each) for each in ("Soup\t45.00", "TOTAL\t$45.00", "CASH\t45.00")]
    question, today = "Split this bill between three of us", date(2026, 1, 1)
    assert answer_from_text(question, lines, today, False) == [
        "The total is $45.00.",
        "45.00 divided by 3 is 15.",
    ]
    assert answer_from_text(question, lines[:1], today, True) == []
