"""Requests to the home, through the real bridge. tests/home_assistant/ has a real one to ask."""

import pytest
from aiohttp.test_utils import TestServer

from device.system import clock
from tests.fakes.home_assistant import TOKEN, HomeAssistant
from tests.fakes.talk import Talk
from tests.support import free_port

LIGHT = "Turn off the kitchen light."


@pytest.fixture
async def home(bridge):
    async with TestServer((home := HomeAssistant()).app) as server:
        home.settings = {"url": str(server.make_url("")), "token": TOKEN}
        bridge.integrations = {"home_assistant": home.settings}
        yield home


@pytest.fixture
def say(home, say):
    return say


async def test_its_own_reply_is_spoken_with_what_it_guessed(home, say, model):
    assert await say(LIGHT, id="light") == "Home Assistant says: Turned off the light."
    assert await say(LIGHT, id="light") == "Home Assistant says: Turned off the light."
    assert await say("Undo that.") == "I can't take back what Home Assistant did."
    assert await say("Turn off the aquarium.") == "Home Assistant says: Sorry, no such device."
    assert await say("Undo that.") == "That request changed nothing."
    assert (await say("Turn off the study lamp.")).endswith("It took that to mean Study.")
    assert home.worked == ["light.kitchen_lights", "media_player.study"]
    assert not model.requests


async def test_it_after_a_light_is_not_the_camera(home, say):
    await say(LIGHT)
    assert (await say("Turn it back on.")).startswith("Say which device")
    assert home.worked == ["light.kitchen_lights"]


async def test_a_lock_or_a_door_needs_a_yes_by_whatever_words(home, say):
    for words in (
        *("Unlock the front door", "Turn off the front door", "Turn off the celler"),
        *("Open the garage door", "Turn on the backdoor relay"),
    ):
        assert await say(f"{words}.") == f'Shall I tell Home Assistant "{words}"?'
        assert await say("No.") == "All right. I have changed nothing."
    assert home.worked == []
    await say("Unlock the front door.")
    assert await say("Yes, please.") == "Home Assistant says: Unlocking."
    assert home.worked == ["lock.front_door"]


async def test_a_request_that_waited_or_is_another_wearers_is_not_passed_on(
    bridge, home, say, model
):
    assert "have not passed it on" in await say(LIGHT, ago=min(600, clock.seconds()))
    async with bridge.link(token=bridge.devices.pair("bo")) as link:
        assert "no Home Assistant is set up for you" in await Talk(link, model)(LIGHT)
    assert home.worked == []


@pytest.mark.parametrize(
    ("fault", "logged", "said"),
    [
        ({"token": "wrong"}, "refused the token", "Home Assistant refused my token."),
        ({"url": "closed"}, "cannot reach", "I can't reach Home Assistant."),
        ({"url": "model"}, "is not Home Assistant", "I can't reach Home Assistant."),
    ],
)
async def test_a_fault_is_logged_at_the_start_and_spoken(
    bridge, home, model, caplog, fault, logged, said
):
    urls = {"closed": f"http://127.0.0.1:{free_port()}", "model": model.root}
    home.settings |= {key: urls.get(value, value) for key, value in fault.items()}
    async with bridge.up(), bridge.link() as link:
        assert logged in caplog.text
        await (say := Talk(link, model))(LIGHT)
    assert say.replies[-1].spoken == said


@pytest.mark.realtime
async def test_with_no_reply_it_cannot_tell(bridge, home, model):
    home.hangs, home.settings["timeout_s"] = True, 1
    async with bridge.up(), bridge.link() as link:
        assert "I can't tell whether that was done" in await Talk(link, model)(LIGHT)
