"""Saccade's own agent in the arena."""

import pytest

from tests.fakes.worker import doing, outcomes_in
from tests.support import assert_one_line


@pytest.mark.realtime
@pytest.mark.models
def test_the_agents_tools_do_not_reach_the_checkers(arena, model, pantry):
    names = [str(pantry / "spec/questions.json"), "../../arena.db", "sessions/kitchen.jsonl"]
    model.script = doing([("read_file", {"path": name}) for name in names])
    arena(pantry)
    *refused, chat_log = outcomes_in(model.requests[-1])
    assert all(each.startswith("Refused") for each in refused)
    assert "up to its minimum" in chat_log


def test_the_embedded_model_says_that_it_cannot(saccade):
    assert_one_line(saccade("arena"), "cannot use tools")
