"""Answers that stream, and answers that break off, through the real bridge."""

import asyncio

import pytest

from cloud_bridge.core.prompt import Usage
from cloud_bridge.models.hosted import HostedModel
from device.system import clock
from saccade import wire
from tests.fakes.model_server import chat, lost, refusal
from tests.fakes.worker import VAGUE, calling, steps_in
from tests.support import question

HALF = ["It is aspirin. ", "Take 1"]


@pytest.mark.parametrize(("words", "tools"), [("What is this?", False), (VAGUE, True)])
async def test_a_sentence_is_sent_while_the_model_is_still_writing(say, monkeypatch, words, tools):
    heard, say.model.transcript = asyncio.Event(), words

    async def stream(self, prompt):
        assert bool(prompt.tools) == tools
        yield "It is a cat. It"
        await heard.wait()
        yield " is asleep."
        yield Usage(1, None, None, None)

    async def messages():
        yield wire.Ask(now=clock.device_time(), question=question("q"))

    monkeypatch.setattr(HostedModel, "stream", stream)
    sentences = []
    async for reply in say.link.converse(messages(), None):
        if reply.kind == "sentence":
            sentences.append(reply.text)
            heard.set()
    assert sentences == ["It is a cat.", "It is asleep."]


@pytest.mark.parametrize("finish", ["length", "content_filter", None, "lost"])
async def test_half_a_dose_is_never_spoken_and_the_record_has_what_was(say, model, bridge, finish):
    model.script = lambda body: lost(HALF) if finish == "lost" else chat(HALF, finish)
    heard = await say("What is this?", id="q")
    whole, notice = bridge.wearer.turns.get("q").sentences
    assert (whole, "Take" in heard) == ("It is aspirin.", False)
    assert heard == f"{whole} {notice}"
    assert (await say("What is this?", id="q"), len(model.requests)) == (heard, 1)


async def test_what_was_said_before_a_failure_stays_on_the_record(say, model, bridge):
    first = calling(("clock", {}), says="It is a shop. Let me see")
    model.script = lambda body: refusal(401, "No.") if steps_in(body) else first
    assert await say(VAGUE) == "It is a shop."
    [record] = bridge.wearer.turns.latest(1)
    assert (record.sentences, record.failure.spoken) == (
        ["It is a shop."],
        "The model's key is wrong.",
    )
