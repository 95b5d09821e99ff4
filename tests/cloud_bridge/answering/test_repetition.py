import itertools

import pytest

from cloud_bridge.answering.repetition import until_it_loops
from cloud_bridge.answering.sentences import BROKE_OFF, BROKE_OFF_AT_ONCE, splitter_for
from cloud_bridge.core.prompt import Usage
from cloud_bridge.core.query import Query
from cloud_bridge.models.base import CutOff
from cloud_bridge.settings import AnswerSettings


def heard(reply, size, broke_off=False):
    splitter = splitter_for(Query("What?", []), AnswerSettings(max_words=200))
    pieces = [reply[start : start + size] for start in range(0, len(reply), size)]
    return [each for piece in pieces for each in splitter.feed(piece)] + splitter.finish(broke_off)


@pytest.mark.parametrize("size", [1, 7, 10_000])
@pytest.mark.parametrize(
    ("reply", "sentences"),
    [
        ("It is a red mug. " * 30, ["It is a red mug.", BROKE_OFF]),
        (
            "A desk. " + "It is red. It is big. " * 9,
            ["A desk.", "It is red.", "It is big.", BROKE_OFF],
        ),
        ("It costs $5.00. " * 20, ["It costs $5.00.", BROKE_OFF]),
        ("I see a lamp, " + "a book, " * 90, ["I see a lamp, a book\u2026", BROKE_OFF]),
        ("The code is 1" + "0" * 300, [BROKE_OFF_AT_ONCE]),
        ("".join(f"{n}. A blue box\n" for n in range(1, 30)), ["1. A blue box", BROKE_OFF]),
    ],
    ids=["sentence", "pair", "price", "phrase", "digits", "numbered"],
)
def test_a_loop_is_said_once_and_ends_the_answer(reply, sentences, size):
    assert heard(reply, size) == sentences


@pytest.mark.parametrize(
    "sentences",
    [
        [*["Oat milk one litre 1.20"] * 5, "Total 6.00"],
        ["Morning:", "Take one tablet with water.", "Evening:", "Take one tablet with water."],
        [f"Shelf {n} has a row of books." for n in range(1, 15)],
        ["The row is red, blue, red, blue, red, blue, red, blue."],
        ["The account is 0000 0000 0000 0012."],
    ],
)
def test_an_honest_list_keeps_its_repeats(sentences):
    assert heard("\n".join(sentences), 3) == sentences


def test_repeats_that_run_into_the_limit_of_tokens_are_dropped():
    assert heard("It is a mug. " * 3 + "It is", 4, broke_off=True) == ["It is a mug.", BROKE_OFF]


async def test_a_stream_that_loops_is_closed_and_any_other_is_left_alone():
    closed = []

    async def stream(events):
        try:
            for event in events:
                yield event
        finally:
            closed.append(True)

    events = [each async for each in until_it_loops(stream(itertools.repeat("a box, ")), 1)]
    assert events == [*["a box, "] * 12, CutOff("repetition"), Usage(1, None, None, None)]
    assert closed
    honest = ["A box.", Usage(1, 9, 3, 0.0)]
    assert [each async for each in until_it_loops(stream(honest), 1)] == honest
