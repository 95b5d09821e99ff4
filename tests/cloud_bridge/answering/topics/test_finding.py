"""Where a thing was seen, and guidance towards it."""

from cloud_bridge.answering.topics import finding
from cloud_bridge.perception.objects import Sighting
from saccade.views.drawing import Box

KEYS = "Where did I leave my keys?"


def at(x, y=0.5, sure=True, place="on the table"):
    return Sighting(Box(x - 0.05, y - 0.05, x + 0.05, y + 0.05), 0.5, sure, place)


async def test_a_thing_that_no_picture_shows_is_not_placed(capable):
    capable.saw(60)
    capable.reply = "I can't see them. Try the hall."
    assert (
        await capable.ask("find", KEYS, capable.picture(), "keys")
        == "I haven't seen your keys, as far as I can tell."
    )
    capable.complete = False
    assert (await capable.ask("find", KEYS, None, "keys")).endswith("some of my pictures.")


async def test_a_capable_model_may_guess_at_what_the_detector_missed(capable):
    capable.saw(60)
    capable.reply = "They are by the sink."
    assert await capable.ask("find", KEYS, None, "keys") == (
        "I haven't seen your keys, as far as I can tell. "
        "I can't check what follows, so take it as a guess. "
        "They are by the sink."
    )
    assert capable.answer.frames == ["k60"]


async def test_a_sighting_says_when_and_where(small):
    small.saw(60)
    small.saw(600, sighting=at(0.5))
    said = await small.ask("find", KEYS, small.picture(), "keys", past=True)
    assert (said, small.answer.frames) == (
        "I saw your keys 10 minutes ago, on the table.",
        ["k600"],
    )


async def test_a_model_that_names_the_place_sees_only_the_picture_with_the_thing(capable):
    capable.saw(60)
    capable.saw(600, sighting=at(0.5, sure=False))
    capable.reply = "They are by the sink."
    said = await capable.ask("find", KEYS, capable.picture(), "keys")
    assert said == "I saw what may be your keys 10 minutes ago. They are by the sink."
    assert [each.caption for each in capable.prompts[0].pictures] == [capable.keyframes[1].caption]


async def test_a_thing_in_view_comes_before_an_earlier_sighting(small):
    small.saw(600, sighting=at(0.5))
    said = await small.ask("find", "Where's the mug?", small.picture(sighting=at(0.9)), "mug")
    assert said == "I can see the mug at 1 o'clock, on the table."


async def test_guidance_goes_on_until_the_thing_is_centred(small):
    seen = [None, at(0.1, 0.9), at(0.1, 0.9), None, at(0.8), at(0.55), at(0.9)]
    small.next_pictures = [small.picture(sighting=each) for each in seen]
    await small.ask("guide", "Help me find my mug", small.picture(), "mug", camera=small)
    assert small.answer.sentences == [
        "I'm looking for your mug.",
        "Nothing yet. Turn slowly.",
        "It's at 11 o'clock, low down. Look to the left and lower.",
        "I have lost sight of it. Turn back slowly.",
        "It's at 1 o'clock. Look to the right.",
        "I can see your mug straight ahead, on the table.",
    ]


async def test_guidance_ends_with_its_time_or_with_the_pictures(small, monkeypatch):
    asked = "guide", "Help me find my mug", small.picture(), "mug"
    assert (await small.ask(*asked, camera=small)).endswith("so I have stopped looking.")
    monkeypatch.setattr(finding, "GUIDE_S", 0)
    assert "I couldn't guide you to your mug" in await small.ask(*asked, camera=small)
    assert await small.ask(*asked) == "I haven't seen your mug, as far as I can tell."
