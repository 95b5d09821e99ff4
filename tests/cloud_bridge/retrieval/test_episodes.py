"""The summary of a day, from captions that a scripted model has written."""

from itertools import accumulate

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge.intents.recognizer import IntentRecognizer
from cloud_bridge.privacy.erasure import delete
from cloud_bridge.retrieval.describers import CaptionDescriber
from cloud_bridge.retrieval.episodes import change_points
from cloud_bridge.storage.index import IndexEntry
from tests.fakes.owner import signed_in
from tests.support import seen

KITCHEN, STREET = "a kitchen, cooking food", "a street, walking along a path"
DAY = [KITCHEN] * 5 + ["a kitchen, washing dishes"] * 4 + [STREET] * 6


@pytest.fixture
def say(bridge, request):
    bridge.index = {"method": "captions", "daily_calls": 0}
    return request.getfixturevalue("say")


async def test_each_line_has_its_times_and_its_keyframes_and_goes_with_them(
    bridge, model, say, ranker
):
    assert (
        await say("What did I do today?")
        == "I can't tell, since I have no pictures from that time."
    )
    await say.link.upload([seen(f"k{n}", 2 * (len(DAY) - n)) for n in range(len(DAY))])
    assert "but I can't tell what they show" in await say("Summarise my day.")
    entries = {f"k{n}": IndexEntry(ranker.embed(caption), caption) for n, caption in enumerate(DAY)}
    bridge.wearer.index.add(CaptionDescriber.space, entries)
    said = await say("What did I do today?", id="summary")
    assert said.count("M, in a kitchen.") == said.count("M, in a street, walking.") == 1
    assert said.index("kitchen") < said.index("street")
    assert not model.requests
    async with signed_in(bridge) as owner:
        first, _ = (await owner.get("/")).links("/episodes/.*")
        assert (await owner.get(first)).links(r"/keyframes/k\d+") == [
            f"/keyframes/k{n}" for n in range(9)
        ]
        street = bridge.wearer.timeline.refs(["k9", "k14"])
        delete(bridge.wearer, street[1].at.utc - 0.1, street[0].at.utc + 0.1)
        assert "street" not in (await owner.get("/")).text
    assert bridge.wearer.turns.get("summary").sentences == ["(Deleted.)"]


@given(st.lists(st.integers(3, 12), min_size=1, max_size=6), st.integers(0, 9))
def test_the_cuts_are_where_the_pictures_change(lengths, seed):
    rng = np.random.default_rng(seed)
    vectors = np.repeat(np.eye(64)[: len(lengths)], lengths, axis=0)
    vectors += rng.normal(0, 0.03, vectors.shape)
    vectors /= np.linalg.norm(vectors, axis=1)[:, None]
    assert change_points(vectors) == [0, *accumulate(lengths)]


def test_only_a_question_about_the_whole_of_a_time_gets_a_summary(ranker):
    subject = IntentRecognizer(ranker.embed).subject
    for words in ("What have I been up to this morning?", "Give me a quick rundown of my day."):
        assert subject(words).topic == "summary"
    for words in ("What did I eat today?", "What did I do at the shop?", "What did I do with it?"):
        assert subject(words).topic != "summary"
