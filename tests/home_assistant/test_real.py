"""Real speech to the real programs, and on to a real Home Assistant with its demo devices.

scripts/test-home-assistant runs it.
"""

import os
from pathlib import Path

import httpx2
import pytest
import yaml

from tests.e2e.conftest import pulseaudio  # noqa: F401
from tests.fakes.worn_programs import Programs
from tests.support import free_port, wait_until

ENVIRONMENT = os.environ.get("SACCADE_HOME_ASSISTANT")


def automation(programs, token):
    """The settings that docs/integrations.md gives, for when the ceiling lights go off."""
    notify = {"platform": "rest", "name": "glasses", "method": "POST_JSON"}
    notify |= {
        "resource": f"{programs.url}/v1/announce",
        "headers": {"Authorization": f"Bearer {token}"},
    }
    trigger = {"trigger": "state", "entity_id": "light.ceiling_lights", "to": "off"}
    action = {"action": "notify.glasses", "data": {"message": "The ceiling lights went out."}}
    return {"notify": [notify], "automation": [{"triggers": [trigger], "actions": [action]}]}


@pytest.mark.skipif(not ENVIRONMENT, reason="scripts/test-home-assistant runs this")
@pytest.mark.models
@pytest.mark.realtime
@pytest.mark.timeout(900)
@pytest.mark.usefixtures("pulseaudio")
def test_speech_works_the_home_and_the_home_speaks(tmp_path, start):
    programs, port, folder = Programs(tmp_path, start), free_port(), tmp_path / "home"
    settings = {"http": {"server_host": "127.0.0.1", "server_port": port}}
    settings |= dict.fromkeys(("api", "websocket_api", "conversation", "demo"))
    settings |= automation(programs, programs.pair("house", "--wearer", "ada", "--announce"))
    folder.mkdir()
    (folder / "configuration.yaml").write_text(yaml.safe_dump(settings))
    env = os.environ | {"PATH": f"{ENVIRONMENT}/bin:{os.environ['PATH']}", "PYTHONPATH": ""}
    start(f"{ENVIRONMENT}/bin/python", Path(__file__).with_name("serve.py"), folder, env=env)
    token = wait_until(lambda: (folder / "token").exists() and (folder / "token").read_text(), 600)
    url = f"http://127.0.0.1:{port}"
    home = httpx2.Client(base_url=f"{url}/api", headers={"Authorization": f"Bearer {token}"})

    def states():
        found = {each["entity_id"]: each["state"] for each in home.get("/states").json()}
        return {
            id: state for id, state in found.items() if id.startswith(("light", "lock", "media"))
        }

    programs.start_bridge(home_assistant={"url": url, "token": token}, index={"method": "none"})
    assert f"is at {url}" in programs.bridge.log.read_text()
    programs.start_device()
    before = states()
    assert (before["light.kitchen_lights"], before["lock.front_door"]) == ("on", "locked")

    assert (
        programs.say("Turn off the kitchen light.") == "Home Assistant says: Turned off the light."
    )
    assert states() == (dark := before | {"light.kitchen_lights": "off"})
    assert "not aware of any device" in programs.say("Turn off the aquarium pump.")
    for words in ("Turn off the front door.", "Unlock the front door."):
        assert programs.say(words, until="?").startswith("Shall I tell Home Assistant")
    assert states() == dark
    assert programs.say("Yes, please.") == "Home Assistant says: Unlocking."
    wait_until(lambda: states()["lock.front_door"] == "unlocked")

    home.post("/services/light/turn_off", json={"entity_id": "light.ceiling_lights"})
    wait_until(lambda: programs.said[-1] == "Message from house: The ceiling lights went out.")
