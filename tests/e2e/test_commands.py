"""`saccade-bridge` and `saccade-device`, as someone at a terminal meets them."""

import asyncio
import json
import tomllib

import pytest

from saccade import sound
from tests import support
from tests.support import SAMPLE, assert_one_line, invoke, run, write_toml


def test_a_wrong_setting_gets_one_line(tmp_path):
    config = write_toml(tmp_path / "x.toml", server={"port": "eighty"})
    assert_one_line(invoke("saccade-bridge", "serve", "--config", config), "server.port")
    assert_one_line(invoke("saccade-device", "run", "--config", config), "bridge: missing")
    assert_one_line(invoke("saccade-device", "run"), "device.toml: no such file")


@pytest.mark.models
@pytest.mark.realtime
async def test_a_wrong_token_gets_one_line(bridge, tmp_path):
    (tmp_path / "q.wav").write_bytes(sound.to_wav(support.spoken_question()))
    config = write_toml(
        tmp_path / "device.toml",
        bridge={"url": bridge.url, "token": "wrong"},
        camera={"file": SAMPLE / "scene.mp4"},
        microphone={"file": "q.wav"},
        speaker={"device": "none"},
    )
    async with bridge.up():
        result = await asyncio.to_thread(run, "saccade-device", "run", "--config", config)
        doctor = await asyncio.to_thread(run, "saccade-device", "doctor", "--config", config)
    assert_one_line(result, "refused the token")
    assert [line.split()[1] for line in doctor.stdout.splitlines() if "FAIL" in line] == ["bridge"]
    assert "1 questions waiting" in doctor.stdout


def test_pairing_prints_settings_and_skills_can_be_imported(tmp_path):
    assert tomllib.loads(invoke("saccade-bridge", "pair", "Ada's glasses").stdout)["bridge"][
        "token"
    ]
    assert invoke("saccade-bridge", "devices").stdout.split() == ["adas-glasses"] * 2
    (tmp_path / "SKILL.md").write_text(support.skill("pets").files["SKILL.md"])
    assert "13 skills" in invoke("saccade-bridge", "skills", "import", tmp_path).stdout
    listed = json.loads(invoke("saccade-bridge", "skills", "--json").stdout)["skills"]
    assert ("pets", "Does a thing.") in [(each["name"], each["description"]) for each in listed]
    assert_one_line(invoke("saccade-bridge", "revoke", "bo"), "no device is named bo")
