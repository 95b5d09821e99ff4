"""What a question is taken to be about."""

from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge.core.intent import DialogueState, Intent, Subject, Topic
from cloud_bridge.intents.recognizer import IntentRecognizer


@pytest.fixture(scope="module")
def exact():
    return IntentRecognizer(None)


@pytest.mark.parametrize(
    ("question", "subject"),
    [
        ("Hi, can you tell me what this says please, thanks", Subject("read")),
        ("What did that sign say?", Subject("read", past=True)),
        ("When does it expire?", Subject("text")),
        ("What product is this?", Subject("product")),
        ("What's in this QR code?", Subject("code")),
        ("I was wondering what this is.", Subject("identify")),
        ("Where did I leave my blue mug?", Subject("find", "blue mug", past=True)),
        ("Help me find my mug.", Subject("guide", "mug")),
        ("What am I looking at?", Subject("scene")),
        ("How many cups can you see?", Subject("count")),
        ("Spell the name.", Subject("spell", "name")),
        ("Spell that word, please.", Subject("spell")),
        ("Is this safe to eat?", Subject("other")),
        ("", Subject("other")),
    ],
)
def test_exact_sentences_need_no_embedder(exact, question, subject):
    assert exact.subject(question) == subject


@pytest.mark.parametrize(
    ("topic", "questions"),
    {
        "read": ["There's a card in the window, what's it say?"],
        "text": ["How many of these tablets should I take?"],
        "identify": ["Is this the tomato or the lentil soup?"],
        "find": ["Where's the colander?"],
        "scene": ["Is the kitchen light on?"],
        "count": ["How many spoons are there?"],
        "other": ["Where is Lisbon?", "How many weeks are in a year?", "Who is this?"],
    }.items(),
)
def test_other_wordings_are_classified(recognizer, topic, questions):
    assert {recognizer.subject(each).topic for each in questions} == {topic}


@pytest.mark.parametrize(
    ("question", "thing"),
    [
        ("I was in the hall, where did I put my cup of tea?", "cup of tea"),
        ("Where in my bedroom did I leave the watering can?", "watering can"),
        ("I've lost my left glove. Have you seen it?", "left glove"),
        ("Have you seen my passport anywhere today?", "passport"),
        ("Guide my hand to the glass.", "glass"),
        ("Where did I put it?", ""),
    ],
)
def test_the_thing_is_named_without_its_place_or_time(recognizer, question, thing):
    assert recognizer.subject(question).thing == thing


@pytest.mark.parametrize(
    ("question", "past"),
    [
        ("What colour was the car?", True),
        ("Read the sign we passed.", True),
        ("Did I lock the door?", True),
        ("When was this made?", False),
        ("I was cooking, what's on the hob?", False),
        ("Who was Napoleon?", False),
    ],
)
def test_past_means_seen_earlier(recognizer, question, past):
    assert recognizer.subject(question).past == past


@pytest.mark.parametrize(
    ("words", "topic"),
    [
        ("Continue.", "continue"),
        ("Okay, go on please.", "continue"),
        ("Resume reading.", "continue"),
        ("Pick up where you left off.", "continue"),
        ("Hang on, go back.", "back"),
        ("Start again.", "restart"),
        ("Take me back to the beginning.", "restart"),
        ("How do you spell that?", "spell"),
        ("Take me to the lift.", "guide"),
    ],
)
def test_a_move_is_a_question_and_no_command(recognizer, words, topic):
    assert (recognizer.recognize(words).kind, recognizer.subject(words).topic) == ("ask", topic)


def test_words_like_a_move_keep_their_meaning(meant):
    assert {meant(each).name for each in ("Resume.", "Continue recording.")} == {"watch"}
    assert meant("Say that again.") == Intent("command", "repeat")
    assert meant("Go on.", DialogueState("confirmation")) == Intent("files", "confirm")
    assert meant("The next one.", DialogueState("details", "add")).kind == "files"
    assert meant("Take me to the toilet and stop recording.").kind == "privacy"


def test_without_an_embedder_an_unknown_wording_is_a_question(exact):
    assert exact.recognize("Stop recording.").kind == "privacy"
    assert exact.recognize("Make the hallway brighter.") == Intent("ask")


@pytest.mark.slow
@given(st.lists(st.sampled_from(["where is", "my", "the", "of", "spell", "mug", ",", "?", "7"])))
def test_any_words_have_a_topic_and_a_thing_is_made_of_them(exact, parts):
    subject = exact.subject(" ".join(parts))
    assert subject.topic in get_args(Topic)
    assert set(subject.thing.split()) <= set(parts)
