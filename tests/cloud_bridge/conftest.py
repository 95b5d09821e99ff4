import pytest

from device.system import clock
from tests.fakes.talk import Talk


@pytest.fixture
def files(bridge):
    bridge.wearer.workspace.prepare()
    return bridge.wearer.workspace.folder.root


@pytest.fixture
async def say(bridge, model, monkeypatch):
    seconds = clock.seconds
    monkeypatch.setattr(clock, "seconds", lambda: seconds() + 100_000)
    async with bridge.up(), bridge.link() as link:
        yield Talk(link, model)
