import asyncio

import pytest

from tests.fakes.model_server import refusal
from tests.support import ask, question


@pytest.mark.realtime
async def test_a_question_sent_again_is_answered_once(bridge, model):
    model.delay_s = 0.3
    async with bridge.up(), bridge.link() as link:
        first, second = await asyncio.gather(ask(link, question("q")), ask(link, question("q")))
        assert first == second == await ask(link, question("q"))
    assert len(model.requests) == 1


async def test_a_models_failure_is_spoken_and_recorded(bridge, model):
    model.script = lambda body: refusal(404, "no such model")
    async with bridge.up(), bridge.link() as link:
        failure = (await ask(link, question("q")))[-1]
    assert "no such model" in failure.cause
    assert failure.spoken == "The model could not answer."
    assert bridge.wearer.turns.get("q").failure == failure
