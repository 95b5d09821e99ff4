import asyncio

import pytest

from cloud_bridge.jobs.budget import CapReached
from cloud_bridge.learning.skills.audit import SkillAudit
from cloud_bridge.models.base import ModelError
from cloud_bridge.seeds import seed_bank
from device.sync.skill_cache import SkillCache
from saccade.gate import GateSettings
from tests.fakes.model_server import refusal
from tests.fakes.pupil import HARMFUL, HELPFUL, Pupil
from tests.fakes.school import skills
from tests.fakes.talk import Talk
from tests.support import assert_one_line, until, uplink


async def test_fifteen_failures_teach_a_skill_that_reaches_the_device(bridge, model, store):
    model.script, seeds = Pupil(HARMFUL, HELPFUL), seed_bank()
    async with bridge.up(questions_per_minute=100), bridge.link() as link:
        say, cache = Talk(link, model), SkillCache(link, store.database, GateSettings())
        for number in range(10):
            await say(f"Which animal is number {number}?")
            await say("That's right.")
        for number in range(15):
            assert not model.script.briefs
            assert await say(f"What is in carton {number}?") == "Soup."
            await say("No, it's oat milk.")
        await until(lambda: HELPFUL["name"] in bridge.wearer.bank().skills)
        await uplink(link, store).drain()
        assert {*(await cache.current()).skills} - {*seeds.skills} == {HELPFUL["name"]}
        assert await say("Which drink does this carton hold?", id="next") == "Oat milk."
        assert bridge.wearer.turns.get("next").answer.skills[0] == HELPFUL["name"]
        outcomes = [
            (each["name"], each["status"]) for each in SkillAudit(bridge.wearer).proposals()
        ]
        assert outcomes == [(HARMFUL["name"], "rejected"), (HELPFUL["name"], "added")]
        change = bridge.wearer.bank_history.versions()[-1]
        assert "0 worse of 10 questions replayed" in change.reason
        assert len(set(change.evidence)) == 25

        assert_one_line(
            await asyncio.to_thread(skills, bridge, "approve", HARMFUL["name"]), "worse"
        )
        await asyncio.to_thread(skills, bridge, "rollback")
        await uplink(link, store).drain()
        for bank in (bridge.wearer.bank(), await cache.current()):
            assert (bank.version, bank.skills) == (seeds.version, seeds.skills)


async def test_a_round_goes_on_after_its_cap_a_failure_and_a_restart(school, bridge, model):
    school.confirm()
    school.fail()
    with pytest.raises(CapReached):
        await school.step(daily_calls=5)
    assert len(model.requests) == 5
    pupil, model.script = model.script, lambda body: refusal(404, "gone")
    with pytest.raises(ModelError):
        await school.step()
    model.script = pupil
    async with bridge.up():
        await until(lambda: HELPFUL["name"] in bridge.wearer.bank().skills)
    assert len(pupil.briefs) == 1
