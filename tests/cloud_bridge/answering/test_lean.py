"""The lean call and the full one, through the real bridge."""

import pytest

from cloud_bridge.answering.claims import NOT_DONE
from cloud_bridge.answering.lean import cannot_tell
from cloud_bridge.answering.low_vision import CAUTION
from tests.fakes.model_server import chat, pictures_in
from tests.fakes.talk import Talk
from tests.support import keyframe


def widths(body):
    return [picture.shape[1] for picture in pictures_in(body)]


async def test_a_question_about_the_view_gets_a_small_photo_and_one_skill(say, model):
    await say.link.upload([keyframe("k")])
    assert await say("What colour is this?") == "It is a cat. It is asleep."
    (body,) = model.requests
    instructions = body["messages"][0]["content"]
    assert (widths(body), "tools" in body) == ([512], False)
    assert (instructions.count("\n## "), "Other skills" in instructions) == (1, False)


async def test_a_model_that_cannot_tell_is_asked_again_with_everything(say, model, bridge):
    await say.link.upload([keyframe("k")])
    model.script = lambda body: chat(["It is red." if "tools" in body else "I can't tell. Sorry."])
    assert await say("What colour is this?", id="q") == "It is red."
    assert [*map(widths, model.requests)] == [[512], [160, 640]]
    record = bridge.wearer.turns.get("q")
    assert record.pictures == record.answer.frames == ["q", "k"]
    assert (record.answer.steps, record.answer.input_tokens) == (2, 1800)


@pytest.mark.parametrize("question", ["Is this red?", "Was the door red?"])
async def test_the_last_call_may_say_that_it_cannot_tell(say, model, question):
    model.script = lambda body: chat(["I can't tell."])
    assert (await say(question), len(model.requests)) == ("I can't tell.", 2)


async def test_the_owner_can_have_every_call_in_full(bridge, model):
    bridge.questions = {"lean": False}
    async with bridge.up(), bridge.link() as link:
        await Talk(link, model)("What colour is this?")
    assert [(widths(body), "tools" in body) for body in model.requests] == [([640], True)]


def test_a_no_is_an_answer_and_not_a_lack():
    lacks = [
        "I can\u2019t read it.",
        "The picture doesn't show a hob.",
        "It's too small.",
        NOT_DONE,
    ]
    answers = ["No, the light is not on.", "There are no steps.", "It isn't red.", CAUTION]
    assert all(map(cannot_tell, lacks))
    assert not any(map(cannot_tell, answers))
