"""Feedback and memory, through the real bridge."""

import pytest

from cloud_bridge.storage.turns import CONVERSATION_S
from device.system import clock
from tests.fakes.room import worn
from tests.fakes.talk import Talk
from tests.support import until


def verdicts(bridge):
    return {case.id: (case.verdict, case.references) for case in bridge.wearer.cases.judged()}


async def test_no_feedback_is_unknown_and_is_not_remembered(say, bridge):
    await say("What is this?", ago=CONVERSATION_S + 10)
    await say("What is this?")
    assert (verdicts(bridge), bridge.wearer.memories.all()) == ({}, [])
    assert "cat" not in say.prompt


async def test_a_correction_comes_back_as_something_from_then(say, bridge, model):
    await say("What is in this carton?", ago=7300)
    assert (
        await say("No, it's oat milk.", ago=7290, after="q1")
        == "Thanks, I'll remember: it's oat milk."
    )
    assert (verdicts(bridge), len(model.requests)) == ({"q1": ("wrong", ["it's oat milk"])}, 1)
    await say("What does the carton have in it?")
    assert "2 hours ago" in say.prompt
    assert '''corrected the answer to "it's oat milk"''' in say.prompt
    assert "no evidence of what is in view now" in say.prompt
    assert "oat" not in model.requests[-1]["messages"][0]["content"]
    await say("Which bus is coming?")
    assert "oat" not in say.prompt


async def test_the_right_answer_may_follow_and_the_last_word_stands(say, bridge):
    await say("What is this?")
    assert "tell me" in await say("That's wrong.")
    assert verdicts(bridge) == {"q1": ("wrong", [])}
    await say("It's a dog.")
    assert verdicts(bridge) == {"q1": ("wrong", ["It's a dog"])}
    await say("No, it's a fox.")
    assert [memory.text for memory in bridge.wearer.memories.all()] == ["it's a fox"]


@pytest.mark.parametrize("after", ["q1", None])
async def test_late_feedback_finds_the_answer_that_it_was_about(say, bridge, after):
    await say("What is this?")
    spoken = clock.seconds()
    await say("What colour is it?")
    await say("That's right.", ago=clock.seconds() - spoken - 0.02, after=after)
    assert verdicts(bridge) == {"q1": ("right", ["It is a cat. It is asleep."])}


async def test_feedback_with_nothing_before_it_judges_nothing(say, bridge):
    assert await say("That's wrong.") == "I don't know which answer you mean."
    assert verdicts(bridge) == {}


async def test_the_allergy_reaches_can_i_eat_this_until_it_is_erased(say, bridge, model):
    await say("Remember that my bus is the 42.", ago=60)
    await say("Remember that I'm allergic to peanuts.")
    await say("Can I eat this?")
    assert "allergic to peanuts" in say.prompt
    async with bridge.link(token=bridge.devices.pair("bo")) as link:
        await Talk(link, model)("Can I eat this?")
    assert "peanuts" not in say.prompt
    for _ in range(2):  # sent again, it must not forget a second fact
        assert await say("Forget that.", id="f") == "I've forgotten: I'm allergic to peanuts."
    await say("Can I eat this?")
    assert "peanuts" not in say.prompt
    assert "bus is the 42" in say.prompt


@pytest.mark.parametrize(
    ("told", "undone"),
    [
        ("Remember that it is a lynx.", "That's wrong."),
        ("Remember that it is a lynx.", "Forget that it is a lynx."),
        ("No, it's a lynx.", "Forget that."),
    ],
)
async def test_what_is_erased_leaves_the_conversation_too(say, told, undone):
    for words in ("What is this?", told, undone, "What colour is it?", "Is it asleep?"):
        await say(words)
    assert "lynx" not in say.prompt
    assert "What colour is it?" in say.prompt


async def test_erasing_by_name_spares_a_similar_fact(say, bridge):
    await say("Remember that I'm allergic to peanuts.")
    assert "nothing like that" in await say("Forget that I'm allergic to cashews.")
    assert "forgotten" in await say("Forget about my peanut allergy.")


async def test_forget_that_may_overtake_its_fact(say, bridge):
    await say("Forget that.", ago=10)
    await say("Remember that my PIN is 1234.", ago=20)
    assert bridge.wearer.memories.all() == []


@pytest.mark.realtime
async def test_a_correction_spoken_offline_lands_after_a_restart(bridge, model, room):
    async with worn(bridge) as glasses:
        async with bridge.up():
            room.ask()
            await until(lambda: glasses.session.answered)
        model.transcript = "No, it's a dog."
        room.ask()
        await until(lambda: any("I'll keep your question" in each for each in room.said))
    async with bridge.up(), worn(bridge):
        await until(lambda: "Thanks, I'll remember: it's a dog." in room.said)
    assert "Earlier you said: No, it's a dog." in room.said
    assert [*verdicts(bridge).values()] == [("wrong", ["it's a dog"])]
