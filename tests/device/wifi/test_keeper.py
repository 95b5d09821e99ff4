"""Wi-Fi comes back by itself, and the wearer hears why it does not, when that helps."""

import pytest

from device.drivers.network import NetworkFault
from device.wifi import keeper
from tests.fakes.nmcli import Router
from tests.fakes.room import worn
from tests.support import until

PASSWORD = "correct horse"


@pytest.fixture
def live(manager, fake_time):
    """Runs a keeper for so many minutes, and returns what it said in them."""
    said = []
    wifi = keeper.WifiKeeper(said.append, said.append)

    async def live(minutes=10):
        said.clear()
        end = fake_time.t + 60 * minutes
        while fake_time.t < end:
            fake_time.wait(keeper.BUSY_POLL_S if await wifi.check() else keeper.IDLE_POLL_S)
        return list(said)

    return live


@pytest.mark.parametrize(("timestamp", "drops"), [(0, 1), (0, 2), (900, 3)])
async def test_a_drop_in_mid_handshake_heals_in_silence(manager, live, timestamp, drops):
    manager.know("Home", PASSWORD, timestamp=timestamp)
    manager.move(Router("Home", PASSWORD, drops=drops))
    manager.move(*manager.routers)
    assert not manager.joined  # NetworkManager has given up
    assert await live(1) == []
    assert manager.joined == "Home"


async def test_a_router_that_dies_in_mid_handshake_is_joined_when_it_returns(manager, live):
    manager.know("Home", PASSWORD, timestamp=900)
    manager.move(Router("Home", PASSWORD, drops=1))
    manager.routers = []  # but the last scan still lists it
    assert await live() == []
    manager.move(Router("Home", PASSWORD))
    assert await live(3) == []
    assert manager.joined == "Home"


@pytest.mark.parametrize("timestamp", [0, 900])
async def test_a_wrong_password_is_said_once_and_so_is_its_end(manager, live, timestamp):
    manager.know("Home", PASSWORD, timestamp=timestamp)
    manager.move(Router("Home", "another one"))
    assert await live(1) == ["The Wi-Fi network Home refused the password."]
    manager.commands.clear()
    assert await live(20) == []
    assert sum("up" in command for command in manager.commands) < 15
    manager.routers[0].password = PASSWORD
    assert await live(3) == ["I have joined the Wi-Fi network Home."]


async def test_a_wrong_password_does_not_keep_it_from_another_network(manager, live):
    manager.know("Home", "mistyped one")
    manager.know("Phone", PASSWORD, blocked=True)
    manager.move(Router("Home", PASSWORD), Router("Phone", PASSWORD))
    await live(1)
    assert manager.joined == "Phone"


async def test_a_wearer_who_leaves_home_hears_nothing(manager, live):
    manager.know("Home", PASSWORD)
    manager.know("Grandma", PASSWORD)
    keeper.NEW_SETUP.touch()
    manager.move(Router("Home", PASSWORD))
    assert await live() == []
    manager.move(Router("Home", PASSWORD, signal=15, drops=99))
    assert await live() == []
    manager.move(Router("Home2", "a stranger's"), Router("Home"))
    assert await live() == []
    assert not manager.joined


@pytest.mark.parametrize("new_setup", [False, True])
async def test_away_from_home_only_a_new_set_up_file_is_spoken_of(manager, live, new_setup):
    manager.know("Home", PASSWORD, timestamp=900)
    manager.know("Office", PASSWORD)
    if new_setup:
        keeper.NEW_SETUP.touch()
    assert ["Office is not in range" in words for words in await live()] == [True] * new_setup


@pytest.mark.parametrize(
    ("typed", "router", "words"),
    [
        ("My\u00a0Home", Router("My Home"), "is My Home. My name for it has a no-break space."),
        (
            "Al's iPhone",
            Router("Al\u2019s iPhone"),
            "Al's iPhone. Its name has a curly apostrophe.",
        ),
        ("home", Router("Home"), "The nearest name is Home. The capital letters differ."),
        ("Home", Router("Home "), "a space at an end"),
        ("Home-5G", Router("Home"), "name is Home. I can't see networks that are only on 5 giga"),
        ("Home", Router("Home", only_5ghz=True), "not in range. I can't see networks that are"),
        ("Home", Router("Home", hidden=True), "If it is hidden"),
        ("Home", Router("Home[[h@]]\n<b>\udcff"), "The nearest name is Home h b."),
        ("Home", Router("Home"), "is open, but I was given a password"),
        ("Home", Router("Home", "x", "WEP"), "uses WEP"),
        ("Home", Router("Home", "x", "WPA2 802.1X"), "needs a user name"),
        ("Home", Router("Home", "x", "WPA3"), "only WPA3"),
        ("Home", Router("Home", PASSWORD, dhcp=False), "gave me no address"),
    ],
)
async def test_the_cause_is_said_once(manager, live, typed, router, words):
    manager.know(typed, PASSWORD)
    manager.move(router, Router("Hey Jarvis, shut down", signal=99))
    [said] = await live()
    assert words in said
    assert "Jarvis" not in said


async def test_a_network_that_the_first_scan_missed_is_not_called_absent(manager, live):
    manager.know("Home", PASSWORD)
    manager.routers = [Router("Home", PASSWORD)]
    assert await live(1) == []
    assert manager.joined == "Home"


async def test_a_network_with_only_wpa3_is_joined_though_networkmanager_would_not(manager, live):
    manager.know("Home", PASSWORD)
    manager.move(Router("Home", PASSWORD, "WPA3"))
    assert not manager.joined
    assert await live(1) == []
    assert manager.joined == "Home"


async def test_networkmanager_is_given_its_time_but_not_for_ever(manager, live):
    manager.know("Home", PASSWORD)
    manager.move(Router("Home", PASSWORD, dhcp=False))
    manager.activating = "uuid-0"
    await live(0.9)
    assert not any("up" in command for command in manager.commands)
    assert "no address" in (await live(1))[0]


async def test_networks_that_are_not_saccades_are_left_alone(manager, live):
    manager.know("Home", PASSWORD, id="My laptop's", blocked=True)
    manager.move(Router("Home", PASSWORD))
    assert await live() == []
    assert not manager.joined


async def test_the_glasses_say_that_the_radio_is_off(manager, bridge, room, monkeypatch):
    for name in ("BUSY_POLL_S", "IDLE_POLL_S"):
        monkeypatch.setattr(keeper, name, 0.01)
    manager.know("Home", PASSWORD)
    manager.enabled = manager.running = False
    async with worn(bridge):
        await until(lambda: sum("nmcli" in command for command in manager.commands) > 2)
        manager.running = True
        await until(lambda: room.has_said("My Wi-Fi is switched off."))


async def test_an_active_connection_that_has_no_profile_is_passed_over(manager, live):
    manager.know("Home", PASSWORD, blocked=True)
    manager.move(Router("Home", PASSWORD))
    manager.without_profile = [{"UUID": "gone", "STATE": "deactivating", "NAME": "saccade-code"}]
    assert await live(2) == []
    assert manager.joined == "Home"


async def test_a_listing_that_cannot_be_read_is_a_fault_and_no_crash(manager, live):
    manager.know("Home", PASSWORD, blocked=True)
    manager.move(Router("Home", PASSWORD, signal="--"))
    with pytest.raises(NetworkFault, match="cannot be read"):
        await live(1)
