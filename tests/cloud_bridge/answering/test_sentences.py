import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge.answering.sentences import MAX_SENTENCE_CHARS, SentenceSplitter


def cut(pieces, max_words=500):
    cutter = SentenceSplitter(max_words)
    return [sentence for piece in pieces for sentence in cutter.feed(piece)] + cutter.finish()


@pytest.mark.parametrize(
    "sentences",
    [
        ["It costs $3.50.", "Dr. Lee signed it!", "Take 2.5 ml, e.g. with food."],
        ['It says "Stop."', "That is all."],
        ["Use by Dec. 12.", "No.", "It is No. 5."],
        ["There are 3.", "Two are red."],
    ],
)
def test_sentences_end_where_a_reader_would_stop(sentences):
    assert cut(" ".join(sentences)) == sentences


def test_markup_is_not_spoken_and_a_long_answer_stops():
    assert cut(["# Label\n\n- **Oat** milk\n---\n"]) == ["Label", "Oat milk"]
    assert cut(["One two three. "] * 50, max_words=5) == ["One two three."] * 2


@given(st.lists(st.text("aB3 .!\n\u3002", max_size=200), max_size=12))
def test_cutting_loses_no_word_and_ignores_how_the_stream_was_split(pieces):
    sentences = cut(pieces, max_words=10_000)
    assert sentences == cut(["".join(pieces)], max_words=10_000)
    assert [*filter(str.isalnum, "".join(sentences))] == [*filter(str.isalnum, "".join(pieces))]
    assert all(len(sentence) <= MAX_SENTENCE_CHARS + 1 for sentence in sentences)
