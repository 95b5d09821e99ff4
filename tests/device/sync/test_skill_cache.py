"""The device's copy of the skill bank."""

import pytest

from device.sync.skill_cache import SkillCache
from saccade.gate import GateSettings
from saccade.skills.bank import Bank
from tests.support import assert_one_line, run


@pytest.mark.realtime
async def test_gate_settings_come_with_the_bank_and_the_devices_own_win(bridge, store):
    def change(*flags):
        return run("saccade-bridge", "gate", "--data", bridge.data, *flags)

    assert "50" in change("--daily-mb", 50, "--threshold", 2).stdout
    assert_one_line(change("--threshold", 0), "threshold")
    async with bridge.up(), bridge.link() as link:
        cache = SkillCache(link, store.database, GateSettings(threshold=1))

        async def synced():
            await cache.sync((await link.upload([])).bank)
            return await cache.gate()

        assert await cache.gate() == GateSettings(threshold=1)
        assert (await synced()).model_dump() == GateSettings(daily_mb=50).model_dump()
        change("--reset", "--name", "Paper")
        assert (await synced()).model_dump() == GateSettings(name="paper").model_dump()
        for sent, name in (({"name": "handmade", "new": 1}, "handmade"), ({"name": 1}, "fixation")):
            bridge.wearer.change_bank(lambda old, sent=sent: Bank([], sent), "from the future")
            assert (await synced()).name == name
