import time

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.jobs.priority import ForegroundActivity
from cloud_bridge.models.choice import choose_model
from cloud_bridge.retrieval.describers import CaptionDescriber
from cloud_bridge.retrieval.indexer import Indexer
from cloud_bridge.settings import IndexSettings
from device.system import clock
from saccade import wire
from tests.fakes.model_server import chat, pictures_in, texts_in
from tests.fakes.talk import Talk
from tests.support import column, keyframe, until
from workbench import day


def captioner(body):
    if "tiles" not in texts_in(body)[-1]:
        return chat(["They are on the shelf."])
    things = {3: "keys on a shelf", 9: "keys on a shelf", 5: "a sign that says CLOSED"}
    return chat([f"{n}: {things.get(n, 'a plain wall')}\n" for n in range(1, 17)])


async def test_captions_find_the_latest_sighting_and_the_answer_says_when(
    bridge, model, monkeypatch
):
    monkeypatch.setattr(clock, "seconds", lambda real=clock.seconds: real() + 100_000)
    bridge.index, model.script, now = {"method": "captions"}, captioner, clock.device_time()
    frames = [
        keyframe(
            f"k{n}", 1 - n / 100, wire.DeviceTime(boot=now.boot, t=now.t - 3000 + 60 * n), seed=n
        )
        for n in range(1, 17)
    ]
    async with bridge.up(), bridge.link() as link:
        await link.upload(frames)
        await until(
            lambda: len(column(bridge.wearer.database.path, "SELECT id FROM entries")) == 16
        )
        assert [each.shape for each in pictures_in(model.requests[0])] == [(864, 1536, 3)]
        talk = Talk(link, model)
        said = await talk("Where did I leave my keys?")
        assert said.endswith("The best match that I have is from 41 minutes ago.")
        assert bridge.wearer.turns.get("q1").answer.frames[:3] == ["q1", "k9", "k3"]
        said = await talk("What did I see three days ago?")
        assert said.endswith("I have no pictures from that time.")


async def test_captions_stop_at_the_cap_and_leave_the_evolvers_alone(bridge, model, ranker):
    model.script, wearer = captioner, bridge.wearer
    day.store_previews(wearer, dict.fromkeys(range(100), keyframe("k").picture), time.time() - 200)
    answerer = Answerer(choose_model(bridge.settings().model), ranker, bridge.settings().answers)
    indexer = Indexer(
        CaptionDescriber(ranker.embed),
        answerer.model,
        IndexSettings(daily_calls=3),
        ForegroundActivity(),
    )
    assert [await indexer.step(wearer) for _ in range(2)] == [16, 0]  # this hour's share
    await day.index_all(wearer, indexer, 100)
    assert (len(model.requests), wearer.ledger("evolver").spent()[0]) == (3, 0)
