"""What counts as feedback."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge.intents.feedback import FeedbackIntent, parse_feedback

FEEDBACK = {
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


@pytest.mark.parametrize(("said", "feedback"), FEEDBACK.items())
def test_feedback_is_understood(said, feedback):
    assert parse_feedback(said) == feedback
    assert (
        parse_feedback(said.upper()).kind
        == parse_feedback(f" um, {said.lower()} ").kind
        == feedback.kind
    )


@pytest.mark.parametrize("said", QUESTIONS)
def test_a_question_is_no_feedback(said):
    assert parse_feedback(said) is None


WORDS = st.sampled_from(" ".join([*FEEDBACK, *QUESTIONS]).split())


@given(st.lists(WORDS | st.text(max_size=4), max_size=12).map(" ".join))
def test_no_word_is_put_in_the_wearers_mouth(said):
    feedback = parse_feedback(said) or FeedbackIntent("right")
    letters = "".join(filter(str.isalnum, said))
    assert all(
        "".join(filter(str.isalnum, t)) in letters for t in (feedback.text, feedback.question)
    )
