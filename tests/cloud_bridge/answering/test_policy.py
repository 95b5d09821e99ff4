"""The time of a sighting, which is said once."""

import pytest

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.core.query import Query
from cloud_bridge.models.base import Capabilities
from cloud_bridge.settings import AnswerSettings
from saccade.skills.bank import Bank
from tests.fakes.actor import in_turn

NOTE = "The best match that I have is from today at 9:40 AM."


async def answer(ranker, reply, small=False, question="Where are my keys?"):
    model = in_turn(reply)
    model.capabilities = Capabilities(4, follows_instructions=not small)
    query = Query(question, [], time_note=NOTE)
    return (await Answerer(model, ranker, AnswerSettings()).answer(query, Bank([]))).sentences


@pytest.mark.parametrize(
    "when",
    [
        *("at 10 AM", "at 9:40 AM", "at 9:40am", "at 9.40 a.m", "at 14:30", "around noon"),
        *("last night", "on Monday", "an hour ago", "20 minutes earlier", "at ten in the morning"),
    ],
)
async def test_an_answer_that_says_when_gets_no_note(ranker, when):
    assert await answer(ranker, f"On the shelf {when}.") == [f"On the shelf {when}."]


@pytest.mark.parametrize(
    "reply", ["On the shelf.", "On the shelf at two o'clock.", 'By the "Open 9 AM" sign.']
)
async def test_a_direction_or_a_time_in_print_does_not_say_when(ranker, reply):
    assert await answer(ranker, reply) == [reply, NOTE]


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        ("On the shelf.", ["On the shelf."]),
        ("On the shelf, 2 hours ago.", ["On the shelf."]),
        ("Yesterday at 10 AM, they were on the shelf.", ["They were on the shelf."]),
        ("On the shelf at 9:40 a.m.", ["On the shelf."]),
        ("41 minutes ago.", []),
        ("The sign said to come at 10 AM.", ["The sign said to come at 10 AM."]),
    ],
)
async def test_a_small_models_own_time_gives_way_to_the_true_one(ranker, reply, kept):
    assert await answer(ranker, reply, small=True) == [*kept, NOTE]
