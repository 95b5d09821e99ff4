"""Today's bridge with glasses that know more than it does, and with glasses that know less."""

from typing import Literal

import msgpack
import pytest

from cloud_bridge.core.intent import Intent
from cloud_bridge.intents.recognizer import IntentRecognizer
from cloud_bridge.pipeline.handlers.agent import AgentHandler
from saccade import wire
from tests.compatibility.support import TOKENS, converse, post
from tests.fakes.model_server import refusal
from tests.support import arrived, keyframe, question


class Chime(wire.Message):
    """A reply that a later bridge might send."""

    kind: Literal["chime"] = "chime"


@pytest.fixture
async def served(bridge, monkeypatch):
    monkeypatch.setitem(TOKENS, "glasses", bridge.token)
    async with bridge.up():
        yield bridge


def ask(**keys):
    asked = question("q").model_dump()
    return msgpack.packb({"now": asked["at"], "question": asked, "obeys": True, **keys})


def kinds(replies):
    return [reply["kind"] for reply in replies]


async def test_a_record_of_an_unknown_kind_is_refused_and_holds_up_no_other(served):
    known = keyframe("k").model_dump() | {"depth": [1, 2]}
    records = [{"kind": "heartbeat", "id": "h", "rate": 61}, known]
    upload = {"now": known["at"], "records": records, "battery": 0.5}
    receipt = await post(served, "/v1/records", msgpack.packb(upload))
    assert (receipt["stored"], [*receipt["refused"]], arrived(served)) == (["k"], ["h"], ["k"])


async def test_a_message_of_an_unknown_kind_is_skipped_before_and_after_the_ask(served, model):
    model.transcript, gaze = "What does this label say?", msgpack.packb({"kind": "gaze", "id": 5})
    replies = await converse(served, gaze, ask(renders=True, mood="calm"), gaze)
    assert kinds(replies)[:2] == ["received", "heard"]
    assert kinds(replies)[-3:] == ["sentence", "sentence", "done"]


@pytest.mark.parametrize(("keys", "gets_it"), [({}, False), ({"commands": []}, True)])
async def test_a_new_kind_of_reply_goes_only_to_glasses_that_skip_unknown_ones(
    served, monkeypatch, keys, gets_it
):
    async def chimes():
        yield Chime()

    async def spoken(self, *arguments):
        return chimes()

    monkeypatch.setattr(AgentHandler, "spoken", spoken)
    replies = kinds(await converse(served, ask(**keys)))
    assert ("chime" in replies, replies[-1]) == (gets_it, "done")


@pytest.mark.parametrize(
    ("action", "keys", "has_it"),
    [
        ("louder", {}, True),
        ("torch_on", {}, False),
        ("torch_on", {"commands": ["torch_on"]}, True),
        ("louder", {"commands": ["torch_on"]}, False),
    ],
)
async def test_a_command_goes_only_to_glasses_that_have_it_and_others_hear_why(
    served, model, monkeypatch, action, keys, has_it
):
    monkeypatch.setattr(IntentRecognizer, "recognize", lambda *_: Intent("command", action))
    for _ in range(2):  # the second is answered from the record
        replies = await converse(served, ask(**keys))
        sent = [reply["order"]["action"] for reply in replies if reply.get("order")]
        assert sent == ([action] if has_it else [])
        assert has_it or "can't do that" in replies[-1]["spoken"]
    assert not model.requests


@pytest.mark.parametrize(
    ("keys", "action"), [({}, "pause"), ({"commands": ["shut_down"]}, "shut_down")]
)
async def test_glasses_that_cannot_shut_down_stop_watching(served, model, keys, action):
    model.transcript = "Shut down."
    replies = await converse(served, ask(**keys))
    assert [reply["order"]["action"] for reply in replies if reply.get("order")] == [action]


def test_the_lists_for_released_glasses_have_not_grown():
    assert len(wire.FIRST_REPLIES) == 7
    assert " ".join(sorted(wire.FIRST_COMMANDS)) == (
        "erase faster louder pause quieter repeat slower stop usage watch"
    )


async def test_a_check_for_commands_is_not_told_how_a_stored_turn_failed(served, model):
    model.script = lambda body: refusal(404, "gone")
    assert kinds(await converse(served, ask()))[-1] == "failed"
    assert kinds(await converse(served, ask(screened=True))) == ["received", "done"]
    assert kinds(await converse(served, ask()))[-1] == "failed"
