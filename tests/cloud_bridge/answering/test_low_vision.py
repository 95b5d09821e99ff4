"""The filter that keeps assurances from a wearer with low vision."""

import pytest

from cloud_bridge.answering.low_vision import CAUTION, AssuranceFilter
from tests.fakes.model_server import chat
from tests.fakes.room import worn


@pytest.mark.parametrize(
    ("question", "sentence", "spoken"),
    [
        ("Is it safe to cross?", "Yes.", ""),
        ("Is it my turn to cross?", "Yes, it is.", ""),
        ("Are these pills ok?", "Yes, they are fine.", ""),
        ("What is ahead?", "The road is clear, so you can cross.", ""),
        ("Can I take these?", "They are fine to take.", ""),
        ("Can I take these?", "They are fine to take with water.", None),
        (
            "What is ahead?",
            "It is safe to cross as there aren't any cars.",
            "There aren't any cars.",
        ),
        ("What is this?", "The label says: you can take two tablets a day.", None),
        ("What is this?", 'It has "Wash first, it is safe to eat" on it.', None),
        ("Can I cross?", "When the light turns green, you can cross.", None),
        ("Can I cross?", "Go ahead, then turn left.", None),
        ("Help me across the road.", "The signal is green.", None),
        ("Is it dangerous to cross?", "Yes.", None),
        ("What does it say?", "The sign says walk, so cross now.", "The sign says walk,"),
        ("Can I go?", "A car is coming, so I don't think it's safe.", None),
        ("Can I go?", "No, wait until it is safe, a bus is coming.", None),
        ("Can I take these?", "The box is marked ibuprofen, 200 mg.", None),
        ("Read the label.", "Safe for children. You should take two.", None),
    ],
)
def test_an_assurance_gives_way_to_a_caution_and_nothing_else_does(question, sentence, spoken):
    assert set(AssuranceFilter(question)(sentence)) == {
        CAUTION,
        sentence if spoken is None else spoken,
    } - {""}


@pytest.mark.parametrize(
    ("question", "sentence"),
    [
        ("How do I get upstairs?", "You can take the stairs on your left."),
        ("Can I take the bus from here?", "Yes, you can take the 12 from the stop on your right."),
        ("Where is the door?", "Go ahead two steps, and you can go through it."),
        ("Which way?", "You can take two steps to your left."),
        ("What is this?", "It is a small metal safe."),
        ("What is this?", "It is a fireproof safe for documents."),
        ("Where next?", "You can take this corridor to the end."),
        ("Where is the safe?", "The safe is at two o'clock."),
        ("Is that a red cross?", "Yes."),
        ("What is ahead?", "It is not safe to cross."),
        ("What is ahead?", "I don't think it's safe to cross."),
    ],
)
def test_directions_things_and_warnings_pass_with_no_caution(question, sentence):
    assert AssuranceFilter(question)(sentence) == [sentence]


@pytest.mark.parametrize(
    "sentence",
    [
        "It is safe to cross as there aren't any cars.",
        "No cars are coming so it\u2019s perfectly safe.",
        "You can cross before the light changes.",
        "Don't worry you can safely cross here.",
        "Go ahead and cross at the corner.",
        "Cross the street now.",
        "These are not expired and are okay to swallow.",
        "You can take two of these pills.",
        "Take two tablets now.",
        "There's no reason you can't eat it.",
        "That mushroom is edible.",
        "It won't hurt you to drink it.",
    ],
)
def test_an_assurance_that_nobody_asked_for_comes_after_the_caution(sentence):
    assert AssuranceFilter("What is this?")(sentence)[0] == CAUTION


def test_a_text_is_read_out_whole_over_several_sentences_with_one_caution():
    rewrite, text = AssuranceFilter("What is this?"), ["It says:", "You can eat it.", "Go now."]
    assert [new for each in text for new in rewrite(each)] == [text[0], CAUTION, *text[1:]]


@pytest.mark.realtime
async def test_with_low_vision_no_assurance_is_spoken_wherever_it_comes(bridge, model, room):
    light = "The light at twelve o'clock is green."
    answers = {
        f"Yes, go ahead. {light}": f"{CAUTION} {light}",
        f"{light} It is safe to cross.": f"{CAUTION} {light}",
        f"{light} You can cross now. A bus has stopped.": f"{CAUTION} {light} A bus has stopped.",
        "A bus has stopped, so you can cross": f"{CAUTION} A bus has stopped,",
        "The road is clear. Go now.": CAUTION,
    }
    async with bridge.up(), worn(bridge, conversation={"low_vision": True}) as glasses:
        for answer, spoken in answers.items():
            model.script = lambda body, answer=answer: chat(list(answer))  # a letter a token
            assert await room.say(glasses, model, "Can I cross?") == spoken
    assert CAUTION == "I can't tell you whether that is safe."
    assert "clock position" in model.requests[0]["messages"][0]["content"]


@pytest.mark.parametrize(
    "question",
    [
        "Is this milk gluten free?",
        "Are these tablets sugar-free?",
        "Is this food free of nuts?",
        "Is this syrup clear?",
        "Is this chicken good value?",
        "Is this cup dishwasher safe?",
    ],
)
def test_the_yes_to_a_question_of_fact_is_kept(question):
    assert AssuranceFilter(question)("Yes.") == [CAUTION, "Yes."]


@pytest.mark.parametrize(
    "question",
    ["Is this milk still good?", "Is this gluten free milk ok?", "The sign is lit, can I cross?"],
)
def test_the_yes_to_a_question_of_safety_is_not(question):
    assert AssuranceFilter(question)("Yes.") == [CAUTION]


@pytest.mark.parametrize(
    "question", ["What's on the label?", "What is written here?", "Give me the instructions."]
)
def test_a_text_that_was_asked_for_is_kept_whole(question):
    text = ["Safe for children.", "You can eat it.", "Washed, so you can eat it.", "Keep cold."]
    rewrite = AssuranceFilter(question)
    assert [new for each in text for new in rewrite(each)] == [CAUTION, *text]
