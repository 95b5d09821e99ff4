"""What counts as a remark, and what as the right answer."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge.intents.feedback import FeedbackIntent, parse_feedback
from cloud_bridge.learning.scorers import anls, chosen_option, gist
from cloud_bridge.learning.statistics import compare, wilson

REMARKS = {
    "That's wrong.": FeedbackIntent("wrong"),
    "No, that's not right.": FeedbackIntent("wrong"),
    "Hey Jarvis, that is incorrect": FeedbackIntent("wrong"),
    "No, it's oat milk.": FeedbackIntent("wrong", "it's oat milk"),
    "No it\u2019s oat milk": FeedbackIntent("wrong", "it's oat milk"),
    "Now it's hot chocolate.": FeedbackIntent("wrong", "it's hot chocolate"),
    "Now it's closer.": FeedbackIntent("statement", "it's closer"),
    "That's wrong, it was the blue one.": FeedbackIntent("wrong", "it was the blue one"),
    "That's not milk, it's juice.": FeedbackIntent("wrong", "it's juice"),
    "No, it's not milk.": FeedbackIntent("wrong"),
    "Actually, there are three.": FeedbackIntent("wrong", "there are three"),
    "That's wrong. What does the lid say?": FeedbackIntent(
        "wrong", question="What does the lid say?"
    ),
    "That's right.": FeedbackIntent("right"),
    "Yes, that's correct, thanks.": FeedbackIntent("right"),
    "It's oat milk.": FeedbackIntent("statement", "It's oat milk"),
    "Remember that I'm allergic to peanuts.": FeedbackIntent("remember", "I'm allergic to peanuts"),
    "Please remember I parked on level 3": FeedbackIntent("remember", "I parked on level 3"),
    "Don't forget that my bus is the 42.": FeedbackIntent("remember", "my bus is the 42"),
    "Forget that.": FeedbackIntent("forget"),
    "Forget that I'm allergic to peanuts.": FeedbackIntent("forget", "I'm allergic to peanuts"),
}
QUESTIONS = [
    "What's wrong with this plant?",
    "Is that right?",
    "That's right?",
    "Is this the right bus?",
    "Do you remember where I left my keys?",
    "Remember where I parked?",
    "Did I forget that umbrella?",
    "No parking, is that what it says?",
    "No thanks.",
    "Now it's green, can I cross?",
    "Right, what is this?",
    "That's right next to what?",
    "Wrong way signs, are there any?",
    "Notice anything?",
]


@pytest.mark.parametrize(("said", "remark"), REMARKS.items())
def test_a_remark_is_understood(said, remark):
    assert parse_feedback(said) == remark
    assert (
        parse_feedback(said.upper()).kind
        == parse_feedback(f" um, {said.lower()} ").kind
        == remark.kind
    )


@pytest.mark.parametrize("said", QUESTIONS)
def test_a_question_is_no_remark(said):
    assert parse_feedback(said) is None


WORDS = st.sampled_from(" ".join([*REMARKS, *QUESTIONS]).split())


@given(st.lists(WORDS | st.text(max_size=4), max_size=12).map(" ".join))
def test_no_word_is_put_in_the_wearers_mouth(said):
    remark = parse_feedback(said) or FeedbackIntent("right")
    letters = "".join(filter(str.isalnum, said))
    assert all("".join(filter(str.isalnum, t)) in letters for t in (remark.text, remark.question))


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        *[
            (form, 1)
            for form in ("B", "b.", "(B)", "Answer: B", "B. open the tap", "Open the tap.")
        ],
        ("A person is there, so the answer is C.", 2),
        ("A cup.", None),
        ("Either (A) or (B)", None),
        ("E", None),
        ("", None),
    ],
)
def test_the_chosen_option(reply, choice):
    assert chosen_option(reply, ["take cup", "open the tap", "wash up"]) == choice


@pytest.mark.parametrize(
    ("reply", "reference", "same"),
    [
        ("That is a carton of oat milk.", "it's oat milk", True),
        ("That is soy milk.", "it's oat milk", False),
        ("It is not oat milk.", "it's oat milk", False),
        ("I count 3 apples.", "there are three", True),
        ("The price is 4.50.", "the price is 4.05", False),
    ],
)
def test_a_spoken_answer_is_scored_by_its_gist(reply, reference, same):
    assert gist(reply, reference) is same


def test_the_statistics_give_textbook_values():
    assert anls("Tesco.", "tesko") == 0.8
    assert wilson(5, 10) == pytest.approx((0.2366, 0.7634), abs=1e-4)
    pairs = compare([0] * 8 + [1] * 12, [1] * 8 + [0] + [1] * 11, [*map(str, range(20))])
    assert (pairs.repairs, pairs.regressions, pairs.gain) == (8, 1, 0.35)
    assert pairs.p == pytest.approx(20 / 512)
    assert 0 < pairs.interval[0] < 0.35 < pairs.interval[1]
