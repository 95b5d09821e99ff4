import pytest

from cloud_bridge.core.prompt import Prompt
from cloud_bridge.models import embedded
from cloud_bridge.models.base import CutOff
from tests.fakes.prompts import PICTURES


@pytest.mark.models
async def test_a_reply_that_meets_the_token_limit_is_marked(monkeypatch):
    model = embedded.EmbeddedModel(embedded.VISION)
    await model.load()

    async def is_cut_off(question):
        events = [event async for event in model.stream(Prompt("", PICTURES[:1], question))]
        return CutOff("length") in events

    assert not await is_cut_off("Is this a cat? Answer yes or no.")
    monkeypatch.setattr(embedded, "_OUTPUT_TOKENS", 2)
    assert await is_cut_off("Describe this picture in detail.")
