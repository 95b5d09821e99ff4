"""The evolver, with a scripted model. This shows its mechanics, and nothing of accuracy."""

import asyncio
import time

import pytest

from cloud_bridge.jobs.budget import CapReached
from cloud_bridge.seeds import seed_bank
from tests.fakes.pupil import HARMFUL, HELPFUL, Pupil
from tests.fakes.school import skills
from tests.support import assert_one_line, invoke, until, write_toml


@pytest.mark.parametrize(("confirmed", "corrected"), [(9, 0), (0, 10)])
async def test_with_too_few_questions_a_skill_waits_for_its_owner(
    school, bridge, confirmed, corrected
):
    school.confirm(confirmed)
    school.judged(corrected, "Which animal is {}?", "wrong", "A cat.")
    school.wearer.cases.tried(school.wearer.cases.failures(), used_up=True)
    school.fail()
    assert await school.step() == {HELPFUL["name"]: "untested"}
    assert school.wearer.bank().version == seed_bank().version
    assert "13 skills" in skills(bridge, "approve", "Tell cartons apart").stdout


async def test_an_owner_can_ask_to_approve_even_a_skill_that_has_passed(school, bridge):
    school.confirm()
    school.fail()
    assert await school.step(needs_approval=True) == {HELPFUL["name"]: "passed"}
    assert school.wearer.bank().version == seed_bank().version
    assert "13 skills" in skills(bridge, "approve", HELPFUL["name"]).stdout


@pytest.mark.parametrize(
    "reply", ["", "Sorry.", "[]", '[{"name": "dyn-001"}]', '[{"name": "a-b", "desc']
)
async def test_a_useless_reply_changes_nothing(school, reply):
    school.model.script.reply = reply
    school.fail()
    assert await school.step(approve_untested=True) == await school.step() == {}
    assert school.wearer.bank().version == seed_bank().version
    assert (len(school.wearer.cases.failures()), len(school.model.script.briefs)) == (15, 1)


def test_fewer_failures_wait_for_the_night_or_the_owner(school, bridge, monkeypatch):
    school.now = time.time()
    school.fail(2)
    with asyncio.Runner() as runner, monkeypatch.context() as patch:
        assert runner.run(school.step(nightly=True)) == {}
        patch.setattr(time, "time", lambda: school.now + 86_400)
        assert runner.run(school.step(nightly=True)) == {HELPFUL["name"]: "untested"}
    write_toml(bridge.data / "bridge.toml", model=bridge.service)
    assert_one_line(invoke("saccade-bridge", "evolve", "--data", bridge.data), "nothing to learn")
    school.fail(1)
    school.model.script = Pupil(HARMFUL)
    assert (
        "answer-hastily: untested"
        in invoke("saccade-bridge", "evolve", "--data", bridge.data).stdout
    )


async def test_the_cap_counts_dollars(school):
    school.wearer.ledger("evolver").end_call(school.wearer.ledger("evolver").begin_call(), 0.5)
    school.fail()
    with pytest.raises(CapReached, match=r"\$0.50"):
        await school.step()
    assert not school.model.requests


async def test_the_evolver_gives_way_to_a_wearer(school, model, monkeypatch):
    events, run_when_idle = [], school.foreground.run_when_idle

    async def logged(work):
        events.append("began")
        try:
            return await work()
        except asyncio.CancelledError:
            events.append("cancelled")
            raise

    monkeypatch.setattr(
        school.foreground, "run_when_idle", lambda work: run_when_idle(lambda: logged(work))
    )
    school.fail()
    model.delay_s = 60
    step = asyncio.create_task(school.step())
    await until(lambda: model.requests)
    with school.foreground.active():
        model.delay_s = 0
        await until(lambda: "cancelled" in events)
        assert events == ["began", "cancelled"]
        assert (len(model.requests), step.done()) == (1, False)
    assert await step == {HELPFUL["name"]: "untested"}
    assert events == ["began", "cancelled", "began"]
    assert model.requests[1] == model.requests[0]
