"""Retention on the bridge."""

import time

from cloud_bridge.privacy import retention
from device.system import clock
from tests.device.support import at
from tests.fakes.talk import Talk
from tests.support import arrived, keyframe


async def test_the_bridge_lets_old_pictures_and_answers_go_but_not_what_it_was_taught(
    bridge, model
):
    async with bridge.up(), bridge.link() as link:
        await link.upload([keyframe("old")])
        talk = Talk(link, model)
        await talk("What is that?")
        await talk("Remember that I like tea.")
        between = time.time()
        await link.upload([keyframe("new", at=at(clock.seconds() + 5, clock.device_time().boot))])
    retention.expire(bridge.wearer, between + 2)
    assert (arrived(bridge), bridge.wearer.turns.latest(9)) == (["new"], [])
    assert (bridge.wearer.cases.get("q1"), len(bridge.wearer.memories.all())) == (None, 1)
