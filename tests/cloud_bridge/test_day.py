"""Remembering the day: spoken times, the index, and the pictures that a question gets."""

import json
import time
from datetime import datetime
from zoneinfo import ZoneInfo

import cv2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.core.times import time_in_words
from cloud_bridge.intents.search import parse_search
from cloud_bridge.intents.times import parse_time_range
from cloud_bridge.jobs.priority import ForegroundActivity
from cloud_bridge.models.choice import choose_model
from cloud_bridge.retrieval.describers import CaptionDescriber
from cloud_bridge.retrieval.indexer import Indexer
from cloud_bridge.settings import IndexSettings
from device.system import clock
from saccade import wire
from tests.fakes.model_server import chat, pictures_in, texts_in
from tests.fakes.talk import Talk
from tests.support import column, held_label, keyframe, run, scene, until, write_video
from workbench import day

LONDON = ZoneInfo("Europe/London")
NOW = datetime(
    2026, 3, 30, 15, 0, tzinfo=LONDON
).timestamp()  # a Monday; the clocks changed on Sunday


@pytest.mark.parametrize(
    ("words", "start", "end"),
    [
        ("just now", "30 14:58", "30 15:00"),
        ("ten minutes ago", "30 14:45", "30 14:55"),
        ("half an hour ago", "30 14:15", "30 14:45"),
        ("in the last twenty-five minutes", "30 14:35", "30 15:00"),
        ("This Morning", "30 04:00", "30 12:00"),
        ("today", "30 00:00", "30 15:00"),
        ("at lunchtime", "30 11:30", "30 14:30"),
        ("yesterday", "29 00:00", "30 00:00"),
        ("yesterday afternoon", "29 12:00", "29 18:00"),
        ("the day before yesterday", "28 00:00", "29 00:00"),
        ("last night", "29 18:00", "30 04:00"),
        ("on Friday evening", "27 17:00", "28 00:00"),
        ("at lunch yesterday", "29 11:30", "29 14:30"),
        ("last night at 1", "30 00:30", "30 01:30"),
        ("yesterday at 5 in the morning", "29 04:30", "29 05:30"),
        ("two and a half hours ago", "30 11:15", "30 13:45"),
        ("an hour and a half ago", "30 12:45", "30 14:15"),
        ("this evening", "30 13:00", "30 15:00"),
        ("on Monday", "23 00:00", "24 00:00"),
        ("at 2 o'clock", "30 13:30", "30 14:30"),
        ("at 9:15", "30 08:45", "30 09:45"),
        ("at 8 p.m.", "29 19:30", "29 20:30"),
        ("yesterday morning at nine", "29 08:30", "29 09:30"),
    ],
)
def test_a_spoken_time_is_in_the_wearers_zone(words, start, end):
    sought = parse_search(f"What was on that sign {words}?", NOW, LONDON)
    times = [
        f"{datetime.fromtimestamp(t, LONDON):%d %H:%M}" for t in vars(sought.time_range).values()
    ]
    assert (times, sought.words) == ([start, end], ["sign"])


@pytest.mark.parametrize(
    "question",
    [
        "What is this?",
        "What just happened?",
        "What is today's special?",
        "Is this bus running today?",
        "What is on the left?",
        "Is it open on Monday?",
        "What is at 2 o'clock?",
    ],
)
def test_a_question_about_the_present_searches_nothing(question):
    assert parse_search(question, NOW, LONDON) is None


@pytest.mark.parametrize(
    ("question", "surely_past", "timed"),
    [
        ("Where is the door?", False, False),
        ("Has this milk been opened?", False, False),
        ("Where did I put the tickets for tonight?", True, False),
        ("Where did I see the night bus?", True, False),
        ("Show me the sign from this morning.", True, True),
    ],
)
def test_what_may_be_in_view_keeps_its_photo(question, surely_past, timed):
    sought = parse_search(question, NOW, LONDON)
    assert (sought.surely_past, bool(sought.time_range)) == (surely_past, timed)


PIECES = (
    "at 0 7 13 99 999999 :30 pm last night this morning on monday a few weeks ago the past noon"
)


@given(st.lists(st.sampled_from(PIECES.split()), max_size=8), st.floats(1.7e9, 1.9e9))
def test_any_words_give_a_stretch_in_the_past_or_none(words, now):
    stretch, _ = parse_time_range(" ".join(words), now, LONDON)
    assert stretch is None or stretch.start <= stretch.end <= now


def test_a_time_is_said_as_people_say_it():
    said = [time_in_words(NOW - ago, NOW, LONDON) for ago in (300, 7200, 86_400, 3 * 86_400, 9e5)]
    assert said == [
        "5 minutes ago",
        "today at 1:00 PM",
        "yesterday at 3:00 PM",
        "on Friday at 2:00 PM",
        "10 days ago at 4:00 AM",
    ]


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


@pytest.mark.timeout(600)
def test_ask_finds_a_word_early_in_a_long_video_and_a_thing_by_its_look(model, tmp_path):
    cat = cv2.resize(data.chelsea()[..., ::-1], (640, 480))
    label = held_label(("GATE B7", "KOWALSKI") * 3, at=(170, 110))[:480, :640]
    views = [scene(0), cat, label, *map(scene, range(1, 9))]
    video = write_video(tmp_path / "day.mp4", [view for view in views for _ in range(12)])
    config = tmp_path / "bridge.toml"
    config.write_text("[answers]\nkeyframes = 4")
    options = ("--model", "scripted", "--base-url", model.url, "--json", "--config", config)
    result = run("saccade", "ask", video, "Did I see the cat or Kowalski?", *options)
    reply = json.loads(result.stdout)
    assert {1, 2} <= {int(t // 3) for t in reply["frames"]}
    assert reply["answer"].endswith("seconds ago.")
