"""Which recognised words are said."""

import pytest

from saccade.ocr.doubt import if_any_is_text, row_text, sure_text
from saccade.ocr.text import UNCLEAR, TextLine


def seen(text, doubtful=""):
    return [(each, 0.5 if each in doubtful else 0.99) for each in text]


@pytest.mark.parametrize(
    ("text", "doubtful", "cut", "said"),
    [
        ("Total due 4.50", "", (), "Total due 4.50"),
        ("Total due 4.50", "u", (), "Total due 4.50"),
        ("Total due 4.50", "5", (), f"Total due {UNCLEAR}"),
        ("Total due 4.50", "Total", (), UNCLEAR),
        ("2 in every 2", "", ("end",), f"2 in every {UNCLEAR}"),
        ("2 in every 2", "", ("start",), f"{UNCLEAR} in every 2"),
        ("2 in every 2", "", ("all",), f"{UNCLEAR} in every {UNCLEAR}"),
        ("", "", ("start", "end"), ""),
        ("x", "x", (), ""),
        ("\u4e00", "", (), ""),
        ("a\x1b\uff11", "", (), "a 1"),
    ],
)
def test_doubtful_words_are_withheld(text, doubtful, cut, said):
    assert sure_text(seen(text, doubtful), cut) == said


def test_a_row_is_text_or_unreadable_or_nothing():
    assert row_text([["Tea", UNCLEAR, UNCLEAR], [""], ["2.00"]]) == f"Tea {UNCLEAR}\t2.00"
    assert row_text([[UNCLEAR], ["-"]]) == ""
    assert row_text([["-----"], [""]]) is None


def test_stray_letters_are_kept_only_beside_real_text():
    stray = [TextLine("", 0.4), TextLine("ol", 0.9)]
    assert [*if_any_is_text(stray)] == []
    lines = [*stray, TextLine("EXIT", 0.9), *stray]
    assert [*if_any_is_text(lines)] == lines
