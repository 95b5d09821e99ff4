"""What an arm learns from its rounds."""

import json

import pytest

from tests.fakes.model_server import chat
from workbench.arena.scenarios import SAMPLE


@pytest.mark.realtime
@pytest.mark.models
def test_an_agent_that_does_nothing_scores_0_and_its_failures_become_skills(arena, model):
    skill = {"name": "finish-the-file", "description": "Write a file.", "content": "1. Save it."}
    model.script = lambda body: chat(["I did nothing." if "tools" in body else json.dumps([skill])])
    figures = arena(
        "--learning", "cat", "--bank", SAMPLE.parents[2] / "cloud_bridge/seeds/read-text"
    ).figures
    assert (figures["macro"], figures["micro"]) == (0, 0)
    assert ["tools" in body for body in model.requests] == [True] * 5 + [False] + [True] * 4
    lesson = json.dumps(model.requests.pop(5))
    assert "The works notice overrides" in lesson
    assert "The works notice overrides" not in json.dumps(model.requests)
    hot = ["## finish-the-file" in body["messages"][0]["content"] for body in model.requests]
    assert hot == [False] * 5 + [True] * 4
