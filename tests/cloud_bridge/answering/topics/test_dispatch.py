"""What a small model is not asked, and a bridge that lacks a specialist."""

import pytest

from cloud_bridge.perception.specialists import Specialist
from saccade.ocr.text import TextLine


@pytest.mark.parametrize(
    ("topic", "question"),
    [
        ("other", "Is this safe to eat?"),
        ("other", "What is the capital of Peru?"),
        ("identify", "What flavour is this?"),
        ("identify", "What's in this can?"),
        ("product", "What product is this?"),
    ],
)
@pytest.mark.slow
async def test_a_small_model_is_asked_only_what_it_is_fit_for(small, topic, question):
    assert (await small.ask(topic, question, small.picture())).startswith("I can't")
    assert small.prompts == []


async def test_a_thing_is_named_by_its_look_and_its_largest_print(small):
    lines = [TextLine("OAT MILK", size=3), *(TextLine(f"small print {n}") for n in "abc")]
    small.reply = "This is a carton."
    said = await small.ask("identify", "What is this?", small.picture(*lines))
    assert said.startswith("This is a carton. The largest print says: OAT MILK")


async def test_a_small_model_speaks_to_the_wearer_and_not_as_them(small):
    small.reply = "I'm walking, with a wall in front of me."
    said = await small.ask("scene", "What am I doing?", small.picture())
    assert said == "You are walking, with a wall in front of you."


def without_a_reader(bench):
    bench.specialists.reader = Specialist("text reader", "ocr", lambda: False, lambda: bench)


async def test_a_missing_specialist_is_named_with_the_way_to_add_it(small):
    without_a_reader(small)
    for _ in range(2):
        said = await small.ask("read", "Read this", small.picture("EXIT"))
        assert said.startswith("The bridge has no text reader. To add it, install")
    assert small.prompts == []


async def test_a_capable_model_then_guesses_and_the_news_is_given_once(capable):
    without_a_reader(capable)
    first, second = [await capable.ask("read", "Read this", capable.picture()) for _ in range(2)]
    assert second == "I can't check what follows, so take it as a guess. It is a cat."
    assert first.startswith("The bridge has no text reader.")
    assert first.endswith(second)


async def test_a_specialist_that_cannot_be_downloaded_is_tried_again(small):
    outcomes = [OSError("no network"), None]

    def load():
        if error := outcomes.pop(0):
            raise error
        return small

    small.specialists.detector = Specialist("object detector", "local", lambda: True, load)
    asked = "find", "Where are my keys?", None, "keys"
    assert (await small.ask(*asked)).startswith("My object detector is not working.")
    assert await small.ask(*asked) == "I haven't seen your keys, as far as I can tell."


async def test_a_reply_that_loops_for_ever_is_ended(small):
    async def stream(prompt):
        while True:
            yield "It is a box. "

    small.stream = stream
    said = await small.ask("scene", "What is here?", small.picture())
    assert said == "It is a box. The answer broke off there, so it is not complete."
