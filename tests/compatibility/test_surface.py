"""The released commands, flags, settings and Python names."""

import json

import pytest

from cloud_bridge.settings import BridgeSettings
from device.settings import DeviceSettings
from tests.compatibility.released import surface
from tests.compatibility.support import RELEASED, assert_holds
from tests.support import ROOT

SURFACE = json.loads((RELEASED / "surface.json").read_text())


def test_every_command_and_flag_is_still_there():
    today = surface.commands(ROOT)
    for words, released in SURFACE["commands"].items():
        assert words in today
        options, arguments = today[words]["options"], today[words]["arguments"]
        count = len(released["arguments"])
        assert_holds(options, released["options"], words)
        assert_holds(arguments[:count], released["arguments"], words)
        added = [each for flag, each in options.items() if flag not in released["options"]]
        assert not any(each["required"] for each in added + arguments[count:]), words


@pytest.mark.parametrize(
    ("file", "kind"), [("bridge.toml", BridgeSettings), ("device.toml", DeviceSettings)]
)
def test_every_settings_key_is_still_taken(file, kind):
    released = SURFACE["settings"][file]
    assert_holds(kind.model_validate(released).model_dump(mode="json", by_alias=True), released)


@pytest.mark.parametrize("name", SURFACE["python"])
def test_a_promised_python_name_is_used_as_before(name):
    today, released = surface.python_name(name), SURFACE["python"][name]
    assert_holds(today.get("members", {}), released.get("members", {}), name)
    for call, parameters in released.get("calls", {}).items():
        now = today["calls"][call]
        positional = [each for each in parameters if each[1] != "KEYWORD_ONLY"]
        assert now[: len(positional)] == positional, call
        assert all(each in now for each in parameters), call
        added = [each for each in now if each not in parameters]
        assert all(default or kind.startswith("VAR_") for _, kind, default in added), call
