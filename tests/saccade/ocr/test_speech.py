"""The sentences that are spoken of read text."""

import random
import re

import pytest

from saccade.ocr import speech
from saccade.ocr.text import UNCLEAR, TextLine, TextRegion
from saccade.views.drawing import WHOLE


def full(text, **fields):
    return TextLine(text, wrapped=True, **fields)


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        (
            [full("Dr. Lee is in. She will see"), TextLine("you at 9.30. Be early.")],
            ["Dr. Lee is in.", "She will see you at 9.30.", "Be early."],
        ),
        ([full("Keep it refrig-"), TextLine("erated")], ["Keep it refrigerated"]),
        ([TextLine("Notice"), TextLine("the lift is shut")], ["Notice", "the lift is shut"]),
        ([full("1. two eggs"), full("2. milk")], ["1. two eggs", "2. milk"]),
        ([full("Tea\t2\t3.00"), full("Total:\t3.00")], ["Tea, 2, 3.00", "Total: 3.00"]),
        ([TextLine(f"Pay {UNCLEAR} now")], ["Pay (unclear) now"]),
        ([TextLine("A"), TextLine(""), TextLine(""), TextLine("B")], ["A", speech.UNREADABLE, "B"]),
        (
            [full(f"every {UNCLEAR}", cut=("end",)), full("ith food", cut=("start",))],
            ["every (cut off)", "(cut off) ith food"],
        ),
    ],
)
def test_lines_become_sentences(lines, said):
    assert [*speech.sentences(lines)] == said


def test_a_sentence_is_given_before_the_next_line_is_read():
    lines = iter([full("It is here. Come and"), TextLine("get it.")])
    assert next(speech.sentences(lines)) == "It is here."
    assert next(lines).text == "get it."


def test_text_with_no_stops_is_split_for_speaking():
    said = [*speech.sentences([full("word " * 12)] * 30)]
    assert max(map(len, said)) <= speech.MAX_SENTENCE + len(" word")


def test_no_word_is_lost_added_or_moved():
    rng = random.Random(0)
    words = ["Tea", "and", "Mr.", "4.50", "end.", "Why?", "1.", "-", "(a)", "\t", "Fee:", "x,"]
    for _ in range(100):
        texts = ["a " * rng.randrange(2) + " ".join(rng.sample(words, 5)) for _ in range(5)]
        said = [*speech.sentences(TextLine(text, wrapped=rng.random() < 0.7) for text in texts)]
        assert all(said)
        assert re.findall(r"\w+", " ".join(said)) == re.findall(r"\w+", " ".join(texts))


def test_the_sides_that_cut_the_text_are_named():
    assert speech.cut_off(TextRegion(WHOLE, 20)) is None
    assert speech.cut_off(TextRegion(WHOLE, 20, ("top", "right", "left"))) == (
        "The text is cut off on the left, on the right and at the top."
    )


def test_a_cut_is_told_of_only_if_there_is_text():
    region = TextRegion(WHOLE, 20, ("right",))
    said = [*speech.reading(region, [TextLine("EXIT")])]
    assert said == ["The text is cut off on the right.", "EXIT"]
    assert [*speech.reading(region, [])] == [*speech.reading(None, [])] == [speech.NO_TEXT]
