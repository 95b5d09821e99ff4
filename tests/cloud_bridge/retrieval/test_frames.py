import time

import numpy as np
import pytest

from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.times import Moment
from cloud_bridge.retrieval.frames import FrameRetriever
from cloud_bridge.retrieval.search import IndexSearch
from cloud_bridge.storage.index import IndexEntry
from device.system import clock
from saccade import pictures, wire
from saccade.skills.bank import Bank
from tests.fakes.model_server import pictures_in, texts_in
from tests.support import ago, ask, keyframe, question, scene, skill
from workbench.day import store_previews


@pytest.fixture
def long_uptime(monkeypatch):
    monkeypatch.setattr(clock, "device_time", lambda: ago(0))


async def test_an_answer_has_the_photo_eight_keyframes_and_their_ages(bridge, model, long_uptime):
    model.transcript = "What just happened?"
    bridge.wearer.set_bank(Bank([skill("what-just-happened")]), "one with no interface")
    async with bridge.up(), bridge.link() as link:
        await link.upload([keyframe(f"k{i}", at=ago(300 - 10 * i)) for i in range(30)])
        replies = await ask(link, question("q", at=ago(0)))
    assert [r.kind for r in replies] == ["heard", "sentence", "sentence", "done"]
    assert [p.shape[1] for p in pictures_in(model.requests[0])] == [160] * 8 + [512]
    assert texts_in(model.requests[0])[0] == "Taken 4 minutes before the question:"
    *_, newest, photo, _now, asked = texts_in(model.requests[0])
    assert newest == "Taken 10 seconds before the question:"
    assert (photo, asked) == ("Taken as the question was asked:", "What just happened?")
    answer = bridge.wearer.turns.get("q").answer
    assert answer.frames == ["q", "k29", "k28", "k27", "k26", "k22", "k16", "k9", "k3"]
    assert (answer.skills[0], answer.input_tokens) == ("what-just-happened", 900)


async def test_a_late_question_sees_only_what_came_before_it(bridge, model, long_uptime):
    async with bridge.up(), bridge.link() as link:
        await link.upload([keyframe("before", at=ago(500)), keyframe("after", at=ago(5))])
        model.transcript = "What just happened?"
        await ask(link, question("q", at=ago(400)))
    turn = bridge.wearer.turns.get("q")
    assert turn.answer.frames == ["q", "before"]
    assert turn.asked_at == pytest.approx(time.time() - 400, abs=30)


async def test_a_time_from_a_boot_never_seen_is_called_uncertain(bridge, model, long_uptime):
    async with bridge.up(), bridge.link() as link:
        await link.upload([keyframe("k", at=wire.DeviceTime(boot="earlier", t=5))])
        model.transcript = "Was the door open?"
        await ask(link, question("q"))
    assert texts_in(model.requests[0])[0].startswith("Taken at an unknown time, at least 28 hours")


class WordsOnly:
    """A describer whose vectors are all alike, so that an entry's words alone find it."""

    space = "words"

    def embed(self, topic):
        return np.ones(8, np.float32)


@pytest.fixture
def fewest(bridge):
    """The ids of a question's pictures, from twenty keyframes of which the fourth has a door."""
    previews = {float(n): pictures.encode(scene(n, (160, 120)), "jpeg", 80) for n in range(20)}
    store_previews(bridge.wearer, previews, started=0)

    def choose(question, indexed=20):
        vector = WordsOnly().embed("")
        entries = {str(1000 * n): IndexEntry(vector, "door" * (n == 3)) for n in range(indexed)}
        bridge.wearer.index.add("words", entries)
        photo = Evidence("photo", previews[0], 0, fresh=True)
        retriever = FrameRetriever(bridge.wearer, IndexSearch(WordsOnly()), Moment(30), None, photo)
        found = retriever.fewest(question, retriever.search_for(question), 8)
        return [each.id for each in found.evidence]

    return choose


def test_a_question_gets_only_the_pictures_that_it_needs(fewest):
    assert fewest("What colour is this door?") == ["photo"]
    past = fewest("What colour was the door?")
    assert (past[0], len(past)) == ("3000", 3)
    assert fewest("Was the door shut?")[:-2] == ["photo", "3000"]
    assert fewest("Is the door shut?")[:-1] == ["photo", "3000"]
    assert len(fewest("What did I do after I shut the door?")) >= 8


def test_keyframes_that_are_not_indexed_get_their_share(fewest):
    assert len(fewest("What colour was the door?", indexed=0)) == 9
    chosen = fewest("What colour was the door?", indexed=10)
    assert [int(id) >= 10_000 for id in chosen] == [False] * 3 + [True] * 4
