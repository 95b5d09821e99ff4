import pytest

from tests.compatibility.support import KEPT_DAYS, TOKENS, unzip


@pytest.fixture
def data(tmp_path):
    """A copy of the released bridge's data folder, in the place where `bridge` looks."""
    return unzip("bridge", tmp_path / "bridge")


@pytest.fixture
def upgraded(data, request):
    """Today's bridge on the released data. Its background work leaves that data alone."""
    bridge = request.getfixturevalue("bridge")
    usual = bridge.settings

    def settings(**server):
        found = usual(**server)
        storage = found.storage.model_copy(update={"days": KEPT_DAYS})
        evolver = found.evolver.model_copy(update={"enabled": False})
        return found.model_copy(update={"storage": storage, "evolver": evolver})

    bridge.settings, bridge.token = settings, TOKENS["glasses"]
    return bridge
