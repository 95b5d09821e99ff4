"""The real bridge over real sockets, through the device's own bridge client."""

import pytest

from device.sync.skill_cache import SkillCache
from device.sync.uploader import Uploader
from device.system.faults import FaultReporter
from saccade import wire
from saccade.gate import GateSettings
from saccade.skills.bank import Bank
from tests.support import ask, question, skill


@pytest.mark.realtime
async def test_a_slow_model_does_not_look_like_a_dead_link(bridge, model):
    model.delay_s = 3
    async with bridge.up(), bridge.link(timeout_s=1.5) as link:
        assert (await ask(link, question("q")))[-1] == wire.Done()


async def test_the_skill_cache_follows_the_bank_by_changes_only(bridge, store):
    async with bridge.up(), bridge.link() as link:
        cache = SkillCache(link, store.database, GateSettings())
        uploader = Uploader(link, store, cache, FaultReporter(print))
        await uploader.drain()
        seeds = await cache.current()
        assert len(seeds.skills) == 12
        kept = [each for each in seeds.skills.values() if each.name != "read-text"]
        bank = bridge.wearer.change_bank(lambda _: Bank([*kept, skill("new")]), "test")
        changes = await link.bank_changes(seeds.version)
        assert (len(changes.added), changes.removed) == (1, ["read-text"])
        uploader.hurry()
        await uploader.drain()
        assert (await cache.current()).skills == bank.skills
