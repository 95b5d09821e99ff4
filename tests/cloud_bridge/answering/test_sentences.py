import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge.answering.sentence_ends import MAX_SENTENCE_CHARS
from cloud_bridge.answering.sentences import (
    BROKE_OFF,
    BROKE_OFF_AT_ONCE,
    SentenceSplitter,
    splitter_for,
)
from cloud_bridge.answering.speech.spoken_form import spoken_form
from cloud_bridge.core.query import Query
from cloud_bridge.settings import AnswerSettings


def cut(pieces, max_words=500, broke_off=False):
    cutter = SentenceSplitter(max_words)
    return [sentence for piece in pieces for sentence in cutter.feed(piece)] + cutter.finish(
        broke_off
    )


@pytest.mark.parametrize(
    "sentences",
    [
        ["It costs $3.50.", "Dr. Lee signed it!", "Take 2.5 ml, e.g. with food."],
        ['It says "Stop."', "That is all."],
        ["Use by Dec. 12.", "No.", "It is No. 5."],
        ["There are 3.", "Two are red."],
        ["It expires Jun. 5.", "Max. 4 a day."],
        ["EXP. JUL. 2027.", "Min. 2 hours apart.", "Net Wt. 5 oz. (140 g)."],
        ["It opens Mon. Sept. 7.", "Approx. $5 each.", "Tel. 555-0100."],
        ["His name is Max.", "Keep it at -18\u00b0C.", "It holds 2 L.", "Shake it."],
    ],
)
def test_sentences_end_where_a_reader_would_stop(sentences):
    assert cut(" ".join(sentences)) == cut([" ".join(sentences)]) == sentences


def test_markup_is_not_spoken_and_a_long_answer_stops():
    assert cut(["# Label\n\n- **Oat** milk\n---\n"]) == ["Label", "Oat milk"]
    assert cut(["One two three. "] * 50, max_words=5) == [*["One two three."] * 2, BROKE_OFF]


@given(st.lists(st.text("aB3 .!\n\u3002", max_size=200), max_size=12))
def test_cutting_loses_no_word_and_ignores_how_the_stream_was_split(pieces):
    sentences = cut(pieces, max_words=10_000)
    assert sentences == cut(["".join(pieces)], max_words=10_000)
    assert [*filter(str.isalnum, "".join(sentences))] == [*filter(str.isalnum, "".join(pieces))]
    assert all(len(sentence) <= MAX_SENTENCE_CHARS + 1 for sentence in sentences)


@pytest.mark.parametrize(
    "unfinished", ["Take 1", "Take 2.", "Take two tablets every", "Max.", "Take one...", ""]
)
def test_a_reply_that_broke_off_loses_its_unfinished_sentence_and_says_so(unfinished):
    assert cut(f"It is aspirin. {unfinished}", broke_off=True) == ["It is aspirin.", BROKE_OFF]


def test_a_reply_that_broke_off_in_its_first_sentence_says_only_that():
    assert cut("Take 1", broke_off=True) == [BROKE_OFF_AT_ONCE]
    assert cut(" ", broke_off=True) == []


@pytest.mark.parametrize("rest", ["", " \n---\n", " <think>Done.</think>"])
def test_the_word_limit_is_not_mentioned_unless_words_were_dropped(rest):
    assert cut(f"Take two tablets a day with food.{rest}", max_words=5) == [
        "Take two tablets a day with food."
    ]


@pytest.mark.parametrize("padding", range(380, 400))
def test_a_long_sentence_is_not_cut_inside_a_dose_and_does_not_sound_whole(padding):
    text = f"{('word ' * 80)[:padding]} take 1 to 2 mg daily with water and never more."
    first, notice = cut(text, max_words=5)
    assert (first[-1], notice) == ("\u2026", BROKE_OFF)
    assert "1" not in first or "1 to 2 mg daily" in first


def test_each_filter_is_given_the_sentences_of_the_one_before():
    splitter = SentenceSplitter(50, [lambda s: ["Well.", s], lambda s: [s.upper()]])
    assert splitter.feed("A cat.\n") == ["WELL.", "A CAT."]


def test_a_benchmark_answer_loses_no_words_and_gains_none():
    text = 'Let me see.</think> {"name": "a", "args": 1} ' + "many words " * 1500 + "Take 1"
    splitter = splitter_for(Query("What?", [], brief=True), AnswerSettings())
    assert " ".join([*splitter.feed(text), *splitter.finish(broke_off=True)]) == text


@pytest.mark.parametrize(
    ("reply", "heard"),
    [
        ("Nuts: \u2705\nMilk: \u274c", "Nuts: check mark Milk: cross mark"),
        ("Nuts:\n\u2705\nVegan? \U0001f44e", "Nuts: check mark Vegan? thumbs down"),
        ("Freezer:\n- 18\u00b0C", "Freezer: dash 18 degrees Celsius"),
        ("- **18 degrees**\n- 18 to 20 C", "dash 18 degrees dash 18 to 20 C"),
        ("- -18\u00b0C\n- 2 Carrots", "minus 18 degrees Celsius 2 Carrots"),
    ],
)
def test_a_mark_or_a_dash_that_has_a_meaning_is_heard(reply, heard):
    assert " ".join(map(spoken_form, cut(reply))) == heard


@pytest.mark.parametrize(
    "call",
    [
        'search_day(keywords="keys")',
        "`search_day('keys :)')`",
        '[search_day(keywords="keys"), look()]',
        'print(api.search_day(keywords="My keys. Red"))',
        'search_day(\n    keywords="keys"\n)',
        '```python\nsearch_day(keywords="keys")\n```',
        'search_day(keywords="ke',
    ],
)
def test_a_python_call_alone_on_a_line_is_dropped(call):
    reply = f"Let me look.\n{call}\nOn the desk."
    assert cut(reply) == cut([reply]) == ["Let me look.", "On the desk."]
    assert cut(call) == []


@pytest.mark.parametrize(
    "lines",
    [
        ["The screen shows:", 'search_day(keywords="keys")', "set_speed(2)"],
        ["The code on the board is:", "set_speed(value=2)"],
        ["set_speed(2) sets the speed."],
        ["tablet(s)", "f(x) = 2", "sin(x)", "milk"],
    ],
)
def test_code_that_is_read_out_or_explained_is_kept(lines):
    assert cut("\n".join(lines)) == lines
