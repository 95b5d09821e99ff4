"""Reasoning and tool calls that a model writes into its reply, through the sentence splitter."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge.answering.reasoning import ReasoningHabit
from cloud_bridge.answering.sentences import BROKE_OFF_AT_ONCE, THOUGHT_ALOUD, SentenceSplitter

CALL = '{"name": "search_day", "arguments": {"query": "My keys. A \\"}\\" sign"}}'
HIDDEN = [
    "<think>Maybe four. Or two.</think>",
    "<thinking>\nMaybe four.\n</thinking>\n",
    '<Reasoning effort="low">Maybe {"four.</Reasoning>',
    "[THINK]Maybe four.[/THINK]",
    "<|begin_of_thought|>Maybe four.<|end_of_thought|>",
    "<|channel|>analysis<|message|>Maybe four.<|end|><|channel|>final<|message|>",
    CALL,
    f"```json\n{CALL}\n```\n",
    f"\n[{CALL}]\n",
    f"<tool_call>\n{CALL}\n</tool_call>",
    '{"type": "function", "function": {"name": "clock", "parameters": {}}}',
    "{'tool': 'clock'}",
    '<function=search>{"query": "keys"}</function>',
    "```tool_code\nsearch(query='keys')\n```",
]


def said(pieces, habit=None, broke_off=False):
    splitter = SentenceSplitter(80, habit=habit)
    return [each for piece in pieces for each in splitter.feed(piece)] + splitter.finish(broke_off)


@pytest.mark.parametrize("hidden", HIDDEN)
def test_reasoning_and_tool_calls_are_dropped_wherever_they_come(hidden):
    for reply in (f"{hidden}A box. Take two.", f"A box. {hidden} Take two."):
        assert said(reply) == said([reply]) == ["A box.", "Take two."]


@pytest.mark.parametrize("unclosed", ["<think>Maybe four. Or", "<tool_call>{", CALL[:30]])
def test_what_is_never_closed_is_dropped(unclosed):
    assert said(f"A box. {unclosed}") == ["A box."]


@pytest.mark.parametrize(
    "reasoning",
    [
        "Okay, so the user wants the dose. Maybe four. Or two.",
        "Okay. Maybe four. Or two.",
        "Let me look at the label.\nMaybe four.\n",
        "We need to answer briefly. Maybe four. " * 30,
        "Hmm, a box. Maybe four.",
        "Maybe four",
    ],
)
def test_reasoning_with_no_opening_tag_is_dropped(reasoning):
    reply = f"{reasoning}</think>\n\nTake two."
    assert said(reply) == said([reply]) == ["Take two."]


def test_a_plain_answer_streams_and_one_that_only_read_like_reasoning_comes_at_the_end():
    assert SentenceSplitter(80).feed("It has <1 g of fat. It") == ["It has <1 g of fat."]
    assert said("Let me see. It is a box.") == ["Let me see.", "It is a box."]


def test_reasoning_that_broke_off_before_its_tag_is_not_said():
    assert said("The user wants the dose. Maybe four. Or", broke_off=True) == [BROKE_OFF_AT_ONCE]


def test_a_model_that_was_once_heard_reasoning_is_held_until_it_stops_doing_so():
    habit, reply = ReasoningHabit(), "Maybe four. Or two.</think>Take two."
    assert said(reply, habit) == ["Maybe four.", THOUGHT_ALOUD, "Take two."]
    assert said(reply, habit) == ["Take two."]
    assert SentenceSplitter(80, habit=habit).feed("Hm.</think>A box. It") == ["A box."]
    for _ in range(5):
        assert SentenceSplitter(80, habit=habit).feed("A box. It") == []
        assert said("A box. It is red.", habit) == ["A box.", "It is red."]
    assert SentenceSplitter(80, habit=habit).feed("A box. It") == ["A box."]


@pytest.mark.parametrize(
    "text",
    [
        'The screen shows {"answer": 42} and a button.',
        'The screen shows {"name": "f", "arguments": []}.',
        'The badge has {"name": "Ada"} on it.',
        "The set is {1, 2}, and a { is alone.",
        'There is {"half an object',
        "It says a <b and [think about it] <stop>",
        "It ends in <thin",
    ],
)
def test_text_that_is_read_out_survives(text):
    assert said(text) == said([text]) == [text]


PARTS = [*HIDDEN, "A box. ", "Jun. ", "5. ", "Max. ", "<", "[", "{", '"', "\n", "Let me see. "]


@given(st.lists(st.sampled_from(PARTS), max_size=8).map("".join), st.integers(1, 9), st.booleans())
def test_how_the_stream_is_split_changes_nothing(reply, size, broke_off):
    pieces = [reply[i : i + size] for i in range(0, len(reply), size)]
    assert said(pieces, broke_off=broke_off) == said([reply], broke_off=broke_off)
