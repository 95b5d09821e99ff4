"""A model's numbers and quotations, with and without evidence."""

import pytest

GUESS = "I can't check what follows, so take it as a guess."


async def test_a_small_model_s_invention_is_withheld(small):
    small.reply = 'It is a box. It says "Serial 1234567890". It is red.'
    assert await small.ask("scene", "What is here?", small.picture()) == "It is a box. It is red."
    small.reply = "The balance is $100."
    said = await small.ask("scene", "What is here?", small.picture("Balance"))
    assert said.startswith("I can't tell from this picture.")
    assert "100" not in said


async def test_a_capable_model_s_is_marked_once(capable):
    capable.reply = "It is a medicine. Take it every 2 weeks. It has 90 mg."
    said = await capable.ask("text", "How often?", capable.picture("every 24 hours"))
    assert said == f"It is a medicine. {GUESS} Take it every 2 weeks. It has 90 mg."


@pytest.mark.parametrize(
    ("topic", "question", "reply"),
    [
        ("scene", "What is here?", 'A sign says "Platform 12".'),
        ("count", "How many cups are there?", "There are 3 cups."),
        ("text", "What do the milk and the bread come to?", "Together they are 3.50."),
        ("other", "When was the battle of Hastings?", "It was in 1066."),
    ],
)
async def test_what_was_read_counted_summed_or_known_passes(capable, topic, question, reply):
    capable.reply = reply
    picture = capable.picture("Platform 12", "Milk\t1.20", "Bread\t2.30")
    assert await capable.ask(topic, question, picture) == reply


async def test_an_answer_with_no_such_claim_loads_no_specialist(small):
    await small.ask("scene", "What is in front of me?", small.picture("EXIT"))
    assert not (small.specialists.reader.loaded or small.specialists.detector.loaded)
