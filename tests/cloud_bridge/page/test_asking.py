"""Asking and searching on the page: about a keyframe, an earlier day, or a thing."""

import time
from datetime import date, datetime, timedelta

import pytest

from cloud_bridge.answering.policy import SmallModelPolicy
from cloud_bridge.retrieval.describers import CaptionDescriber
from cloud_bridge.retrieval.indexer import Indexer
from cloud_bridge.storage.index import IndexEntry
from device.system import clock
from saccade.preview import preview
from tests.fakes.owner import signed_in
from tests.support import held_label, seen

EARLIER = date.today() - timedelta(days=4)


def since(hour):
    return time.time() - datetime(*EARLIER.timetuple()[:3], hour).timestamp()


@pytest.fixture
async def owner(bridge, ranker, monkeypatch):
    """One with an index of a mug on two days, and of many later things."""

    async def nothing_to_index(*_):
        return 0

    monkeypatch.setattr(clock, "seconds", lambda real=clock.seconds: real() + 1_000_000)
    monkeypatch.setattr(Indexer, "step", nothing_to_index)
    bridge.index = {"method": "captions"}
    sights = {
        "breakfast": (since(8), "a mug on a table"),
        "lunch": (since(13), "a bowl of soup"),
        "mug": (90_000, "a mug on a shelf"),
        **{f"k{n}": (n + 1, "a plain wall") for n in range(110)},
    }
    async with bridge.up(), bridge.link() as link, signed_in(bridge) as owner:
        frames = [seen(id, ago, n % 5) for n, (id, (ago, _)) in enumerate(sights.items())]
        for start in range(0, len(frames), 30):
            await link.upload(frames[start : start + 30])
        entries = {id: IndexEntry(ranker.embed(words), words) for id, (_, words) in sights.items()}
        bridge.wearer.index.add(CaptionDescriber.space, entries)
        yield owner


async def frames_for(owner, bridge, page, question):
    answer = await owner.submit(await owner.form(page, "Ask"), question=question)
    return bridge.wearer.turns.get(answer.path.rpartition("/")[2]).answer.frames


async def test_a_question_on_a_keyframe_is_about_that_picture(owner, bridge):
    for question in ("What is this?", "Where is my mug?", "What did I see yesterday?"):
        assert await frames_for(owner, bridge, "/keyframes/lunch", question) == ["lunch"]
    blank = await owner.submit(await owner.form("/keyframes/lunch", "Ask"), question=" ")
    assert (blank.status, blank.form("Ask").fields["keyframe"]) == (400, "lunch")


async def test_a_question_on_an_earlier_day_is_about_that_day(owner, bridge):
    for question, frames in {
        "What did I do?": {"breakfast", "lunch"},
        "Where is my mug?": {"breakfast"},
        "What did I eat at lunch?": {"lunch"},
        "What was there this morning?": {"breakfast"},
        "What did I see 25 hours ago?": {"mug"},
    }.items():
        assert {*await frames_for(owner, bridge, f"/?day={EARLIER}", question)} == frames, question


@pytest.mark.parametrize("small", [False, True])
async def test_a_typed_question_of_where_a_thing_is_searches_the_index(owner, bridge, small):
    if small:
        bridge.models.answerer.policy = SmallModelPolicy(bridge.settings().answers)
    for question in ("where is my mug?", "Where's the mug?", "wheres my mug"):
        frames = await frames_for(owner, bridge, f"/?day={date.today()}", question)
        assert frames[0] in ("mug", "breakfast"), question


async def test_a_search_whose_model_has_not_loaded_says_so(owner, bridge, monkeypatch):
    with monkeypatch.context() as loading:
        loading.setattr(CaptionDescriber, "embed", lambda *_: None)
        text = (await owner.get("/search", q="mug")).text
        assert ("still loading" in text, "Nothing was found" in text) == (True, False)
        assert "still loading" in (await owner.post("/ask", question="where is my mug?")).text
    assert (await owner.get("/search", q="mug")).links("/keyframes/(mug|breakfast)")


@pytest.mark.models
async def test_the_text_reader_reads_the_keyframe_that_is_asked_about(bridge):
    bridge.perception = {"enabled": True}
    async with bridge.up(), bridge.link() as link, signed_in(bridge) as owner:
        for id in ("GATE", "EXIT"):
            label = held_label((f"{id} NUMBER SEVEN",) * 2, at=(170, 110))[60:420, 100:560]
            await link.upload([seen(id, 1).model_copy(update={"picture": preview(label)})])
        form = await owner.form("/keyframes/GATE", "Ask")
        text = (await owner.submit(form, question="Read this.")).text.upper()
    assert ("GATE NUMBER" in text, "EXIT" in text) == (True, False)
