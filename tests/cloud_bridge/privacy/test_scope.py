"""What a deletion takes from the turns that came after it, and what it leaves."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cloud_bridge.core.answer import NO_MODEL
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.learning.views.occasions import splits_for
from cloud_bridge.privacy import erasure, retention
from cloud_bridge.privacy.redaction import DELETED, redact
from cloud_bridge.storage.proposals import Proposal
from saccade.errors import SaccadeError
from tests.fakes.model_server import chat
from tests.fakes.talk import Talk
from tests.support import files_under, seen, skill, traces


@pytest.fixture
async def talk(bridge, model):
    async with bridge.up(), bridge.link() as link:
        talk = Talk(link, model)

        async def say(words, ago, reply="Fine."):
            model.script = lambda body: chat([reply])
            await talk(words, ago, after=f"q{talk.turns}")
            return f"q{talk.turns}"

        say.upload = link.upload
        yield say


def delete(bridge, from_ago, to_ago):
    """Delete a time range, and return what its preview said."""
    then = time.time() - from_ago, time.time() - to_ago
    scope = erasure.scope_of_deletion(bridge.wearer, *then)
    erasure.delete(bridge.wearer, *then)
    assert not erasure.scope_of_deletion(bridge.wearer, *then)
    return scope


async def test_a_later_answer_loses_only_the_picture_and_keeps_its_correction(bridge, talk):
    other, secret = seen("other", 90, 1), seen("secret", 70, 2)
    await talk.upload([other, secret])
    id = await talk("Was that there before?", 20, "A weasel.")
    await talk("No, it's a stoat.", 10)
    wearer = bridge.wearer
    assert "secret" in wearer.turns.get(id).answer.frames
    sent = [wearer.prompt_images.jpeg(id, 0, place) for place in range(3)]
    shown = next(each.jpeg for each in wearer.cases.evidence(id) if each.id == "secret")

    scope = delete(bridge, 80, 60)

    assert (scope.keyframes, scope.turns, scope.memories) == (["secret"], [], [])
    assert [(r.before.id, r.pictures, r.sentences) for r in scope.redactions] == [
        (id, {"secret"}, [])
    ]
    turn = wearer.turns.get(id)
    assert (turn.sentences, "secret" in turn.model_dump_json()) == (["A weasel."], False)
    assert [memory.kind for memory in wearer.memories.all()] == ["corrected"]
    assert wearer.cases.get(id).verdict == "wrong"
    still_sent = [wearer.prompt_images.jpeg(id, 0, place) for place in range(3)]
    assert still_sent == [*(each for each in sent if each != shown), None]
    assert not any(piece in files_under(bridge.data) for piece in traces(secret.picture))


async def test_follow_ups_lose_the_sentences_that_repeat_a_deleted_turn(bridge, talk):
    await talk("Where is the table?", 200, "The table is ahead.")
    await talk("What is the kumquat code?", 100, "It is marzipan, on the table.")
    first = await talk("Are you sure?", 60, "Yes, marzipan. I see a table.")
    second = await talk("What was it that I wanted?", 50, "You wanted the kumquat.")
    await talk("That's right.", 45)
    third = await talk("And what else?", 40, "Nothing but marzipan.")

    scope = delete(bridge, 110, 90)

    said = [bridge.wearer.turns.get(id).sentences for id in (first, second, third)]
    assert said == [[DELETED, "I see a table."], [DELETED], [DELETED]]
    assert [memory.kind for memory in scope.memories] == ["confirmed"]
    assert len(bridge.wearer.turns.latest(9)) == 5
    assert not any(word in files_under(bridge.data) for word in (b"marzipan", b"kumquat"))


async def test_a_later_correction_of_a_deleted_answer_keeps_only_its_own_words(bridge, talk):
    await talk("What is this kumquat?", 200, "Marzipan.")
    await talk("No, it's a stoat.", 10)

    scope = delete(bridge, 210, 190)

    [memory] = bridge.wearer.memories.all()
    assert (memory.question, "stoat" in memory.text, len(scope.corrections)) == ("", True, 1)
    assert not any(word in files_under(bridge.data) for word in (b"arzipan", b"kumquat"))


async def test_a_fact_outlasts_the_turn_that_agreed_with_it(bridge, talk):
    await talk("Remember that I like tea.", 100)
    await talk("That's right.", 50)
    delete(bridge, 60, 40)
    assert [memory.text for memory in bridge.wearer.memories.all()] == ["I like tea"]


async def test_a_deletion_in_several_pieces_takes_what_its_preview_said(bridge, talk, monkeypatch):
    monkeypatch.setattr("cloud_bridge.privacy.scope._PIECE_TURNS", 1)
    await talk("What is on the label?", 100, "Marzipan.")
    await talk("What else?", 95, "The marzipan code is 4711.")
    later = await talk("Are you sure?", 60, "It is 4711.")

    [redaction] = delete(bridge, 110, 90).redactions

    assert bridge.wearer.turns.get(later).sentences == redaction.after.sentences == [DELETED]


async def test_a_proposal_goes_with_the_correction_that_it_was_written_from(bridge, talk):
    id = await talk("Was that there before?", 200, "A weasel.")
    await talk("No, it's a stoat.", 100)
    files = skill("tell-stoats", body="1. A stoat has a black tip.").files
    bridge.wearer.proposals.put(Proposal(files=files, status="refused", reason="", sources=[id]))

    assert len(delete(bridge, 110, 90).proposals) == 1
    assert b"stoat" not in files_under(bridge.data)


async def test_a_picture_goes_from_a_later_answer_after_its_keyframe_has_expired(bridge, talk):
    secret = seen("secret", 70, 2)
    await talk.upload([secret])
    id = await talk("Was that there before?", 20, "A weasel.")
    retention.expire(bridge.wearer, time.time() - 50)

    scope = delete(bridge, 80, 60)

    assert [(each.before.id, each.pictures) for each in scope.redactions] == [(id, {"secret"})]
    assert not any(piece in files_under(bridge.data) for piece in traces(secret.picture))


async def test_a_question_that_lost_its_pictures_is_left_out_of_view_evolution(bridge, talk):
    id = await talk("Was that there before?", 20, "A weasel.")
    await talk("No, it's a stoat.", 10)
    wearer, answerer = bridge.wearer, bridge.models.answerer
    wearer.originals.add(id, b"original")
    wearer.cases.redact(wearer.cases.get(id), DELETED, wearer.turns.get(id).pictures)
    hot = next(iter(answerer.ranker.rank(wearer.bank(), "What is that?")))
    with pytest.raises(SaccadeError, match="and has 0"):
        splits_for(wearer, wearer.bank(), hot, answerer)


async def test_the_reply_to_feedback_on_another_turn_stays(bridge, talk):
    await talk("Remember that I like tea.", 100)
    await talk("What is that?", 60, "A weasel.")
    await talk("No, it's a stoat.", 50)
    assert delete(bridge, 110, 90).redactions == []


IDS = st.lists(st.sampled_from("abcd"), unique=True)
WORDS = st.sampled_from(["tea", "rice", "plum", "fig"])


@settings(max_examples=50)
@given(IDS, IDS, IDS, st.lists(st.lists(WORDS, min_size=1).map(" ".join)), st.sets(WORDS))
@pytest.mark.slow
def test_a_redacted_turn_has_nothing_erased_and_all_the_rest(frames, sources, gone, said, words):
    answer = NO_MODEL.model_copy(update={"sentences": said, "frames": frames})
    turn = TurnRecord(
        id="t", device="d", asked_at=0, pictures=frames, sources=sources, answer=answer
    )
    after = redact(turn, {*gone}, words).after
    about_them = {*sources} & {*gone} or (frames and {*frames} <= {*gone})
    kept = [] if about_them else [each for each in said if words.isdisjoint(each.split())]
    assert [each for each in after.sentences if each != DELETED] == kept
    assert after.pictures == after.answer.frames == [id for id in frames if id not in gone]
    assert redact(after, {*gone}, words).after == after
