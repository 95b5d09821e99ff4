import time

import pytest

from device.system import clock
from tests.fakes.owner import signed_in
from tests.fakes.talk import Talk


@pytest.fixture
async def owner(bridge, model, monkeypatch):
    booted = time.monotonic() - 100_000
    monkeypatch.setattr(clock, "seconds", lambda: time.monotonic() - booted)
    bridge.service["name"] = "gpt-4o"
    async with bridge.up(), bridge.link() as link, signed_in(bridge) as owner:
        owner.link, owner.say = link, Talk(link, model)
        yield owner
