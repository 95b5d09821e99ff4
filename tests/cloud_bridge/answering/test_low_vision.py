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
        ("Can I take these?", "They are fine to take with water.", ""),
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
