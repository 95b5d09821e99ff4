"""The bridge's settings."""

from cloud_bridge.settings import BridgeSettings


def test_by_default_the_bridge_listens_only_on_loopback():
    assert BridgeSettings().server.host == "127.0.0.1"
