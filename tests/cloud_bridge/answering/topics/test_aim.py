"""What a wearer hears of a photo that cannot answer, and the photos that follow."""

import pytest

CANNOT = "I can't tell from this picture."


@pytest.mark.parametrize("topic", ["read", "text", "code", "product", "identify", "scene", "count"])
@pytest.mark.parametrize("follows_instructions", [False, True])
async def test_no_model_is_asked_about_the_dark(small, topic, follows_instructions):
    small.capabilities.follows_instructions = follows_instructions
    said = await small.ask(topic, "What is it?", small.picture(spoilt="dark"))
    assert (said, small.prompts) == (f"{CANNOT} It's too dark. Try turning on a light.", [])


async def test_a_better_photo_is_taken_once_the_wearer_has_moved(small):
    small.next_pictures = [small.picture("EXIT")]
    said = await small.ask("read", "Read this", small.picture(spoilt="dark"), camera=small)
    assert said == f"{CANNOT} It's too dark. Try turning on a light. EXIT"
    assert small.waits == [5]


async def test_the_model_is_shown_the_new_photo(small):
    small.next_pictures = [new := small.picture()]
    await small.ask("scene", "What is in front of me?", small.picture(spoilt="dark"), camera=small)
    assert small.inquiry.query.evidence[0].picture == new
    assert len(small.prompts) == 1


async def test_it_gives_up_after_two_more_photos(small):
    blurred = small.picture(spoilt="blurred")
    small.next_pictures = [blurred] * 5
    said = await small.ask("read", "Read this", blurred, camera=small)
    assert (said.count(CANNOT), said.count("blurred"), small.waits) == (1, 3, [0, 0])


@pytest.mark.parametrize(
    ("cut", "advice"),
    [
        (("right",), "The text is cut off on the right. Look a little to the right."),
        (("left", "right"), "on the left and on the right. It's too close. Hold it further away."),
    ],
)
async def test_what_shows_is_read_if_the_wearer_does_not_move(small, cut, advice):
    label = small.picture("Take one every", cut=cut, cuts_lines=True)
    said = await small.ask("read", "Read this", label, camera=small)
    assert said.endswith(f"{advice} This is the part that I can see. Take one every")


async def test_blur_is_mentioned_only_when_it_stands_in_the_way(small):
    assert await small.ask("read", "Read this", small.picture("EXIT", spoilt="blurred")) == "EXIT"
    blurred = small.picture(spoilt="blurred")
    assert await small.ask("scene", "What room is this?", blurred) == "It is a cat."
    assert "blurred" in await small.ask("identify", "What is this?", blurred)


async def test_a_capable_model_that_cannot_tell_is_followed_by_advice(capable):
    blurred = capable.picture(spoilt="blurred")
    assert await capable.ask("identify", "What is this?", blurred) == "It is a cat."
    capable.reply = "I can't make it out."
    assert "The picture is blurred." in await capable.ask("identify", "What is this?", blurred)
    assert "blurred" not in await capable.ask("other", "Who won the cup in 1820?", blurred)
