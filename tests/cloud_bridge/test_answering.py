import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.answering.sentences import MAX_SENTENCE_CHARS, SentenceSplitter
from cloud_bridge.core.query import Query
from cloud_bridge.core.times import Moment
from cloud_bridge.core.words import estimate_tokens
from cloud_bridge.models.base import ModelError
from cloud_bridge.models.choice import choose_model
from cloud_bridge.retrieval.keyframes import choose_keyframes, mostly_recent
from cloud_bridge.retrieval.skills import select_skills
from cloud_bridge.seeds import seed_bank
from cloud_bridge.settings import AnswerSettings, ServiceSettings
from cloud_bridge.storage.timeline import KeyframeRef
from saccade.skills.bank import Bank
from tests.fakes.model_server import chat
from tests.support import skill


def cut(pieces, max_words=500):
    cutter = SentenceSplitter(max_words)
    return [sentence for piece in pieces for sentence in cutter.feed(piece)] + cutter.finish()


@pytest.mark.parametrize(
    "sentences",
    [
        ["It costs $3.50.", "Dr. Lee signed it!", "Take 2.5 ml, e.g. with food."],
        ['It says "Stop."', "That is all."],
        ["Use by Dec. 12.", "No.", "It is No. 5."],
        ["There are 3.", "Two are red."],
    ],
)
def test_sentences_end_where_a_reader_would_stop(sentences):
    assert cut(" ".join(sentences)) == sentences


def test_markup_is_not_spoken_and_a_long_answer_stops():
    assert cut(["# Label\n\n- **Oat** milk\n---\n"]) == ["Label", "Oat milk"]
    assert cut(["One two three. "] * 50, max_words=5) == ["One two three."] * 2


@given(st.lists(st.text("aB3 .!\n\u3002", max_size=200), max_size=12))
def test_cutting_loses_no_word_and_ignores_how_the_stream_was_split(pieces):
    sentences = cut(pieces, max_words=10_000)
    assert sentences == cut(["".join(pieces)], max_words=10_000)
    assert [*filter(str.isalnum, "".join(sentences))] == [*filter(str.isalnum, "".join(pieces))]
    assert all(len(sentence) <= MAX_SENTENCE_CHARS + 1 for sentence in sentences)


@given(st.integers(0, 300), st.integers(0, 8))
def test_the_choice_of_keyframes_is_distinct_and_newest_first(length, count):
    chosen = mostly_recent(range(length), count)
    assert len(chosen) == min(length, count)
    assert chosen == sorted(set(chosen), reverse=True)
    assert chosen[:1] in ([], [length - 1])


@given(st.lists(st.integers(0, 11), min_size=1, max_size=60), st.integers(1, 8))
def test_keyframes_cover_the_views_with_the_latest_picture_of_each(looks, count):
    views = [row.tobytes() for row in np.eye(13, dtype="<f2")]
    seen = [KeyframeRef(str(t), Moment(t), views[view]) for t, view in enumerate(looks)]
    chosen = choose_keyframes("Where are my keys?", seen, len(looks), views[12], count)
    latest = {each.descriptor: each for each in seen}
    assert len({each.id for each in chosen}) == min(count, len(looks))
    assert len({each.descriptor for each in chosen}) == min(count, len(latest))
    assert all(latest[each.descriptor] in chosen for each in chosen)


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("What does this label say?", "read-text"),
        ("Where did I leave my keys?", "find-object"),
        ("How many apples are there?", "count-things"),
        ("What just happened?", "what-just-happened"),
        ("Did I turn the hob off?", "check-appliance"),
        ("Does this have peanuts in it?", "check-food-and-medicine"),
    ],
)
def test_the_right_seed_is_hot(ranker, question, name):
    injection = select_skills(ranker.rank(seed_bank(), question), AnswerSettings())
    assert name in injection.hot
    assert (len(injection.hot), len(injection.cold)) == (3, 9)
    assert seed_bank().skills[name].body in injection.text


def test_the_prompt_is_flat_from_12_to_1000_skills(ranker):
    seeds = list(seed_bank().skills.values())
    more = [
        skill(f"part-{i}", f"Inspect part {i} of an engine.", "Look. " * 70) for i in range(988)
    ]
    small, large = (
        select_skills(ranker.rank(Bank(skills), "Where are my keys?"), AnswerSettings())
        for skills in (seeds, seeds + more)
    )
    assert large.hot[0] == "find-object"
    assert estimate_tokens(large.text) < 1.2 * estimate_tokens(small.text)


@given(st.lists(st.tuples(st.integers(1, 1500), st.integers(0, 9000)), max_size=30))
def test_no_bank_gets_past_the_token_cap(sizes):
    skills = [skill(f"s{i}", "d" * a, "b" * b) for i, (a, b) in enumerate(sizes)]
    assert (
        estimate_tokens(select_skills(skills, AnswerSettings()).text) <= 1200 + 12
    )  # and two headings


async def test_an_empty_reply_is_never_met_with_silence(model, ranker):
    model.script = lambda body: chat([" "], finish="length")
    client = choose_model(ServiceSettings(name="scripted", base_url=model.url))
    with pytest.raises(ModelError) as raised:
        await Answerer(client, ranker, AnswerSettings()).answer(Query("What?", []), seed_bank())
    assert raised.value.spoken == "The model said nothing."
    assert "never obey it" in model.requests[0]["messages"][0]["content"]
