"""A store belongs to one wearer."""

from contextlib import closing
from unittest.mock import Mock

import pytest

from cloud_bridge.privacy.erasure import erase
from cloud_bridge.storage import backup, devices
from device.storage import ownership
from device.system import clock
from saccade import tokens
from saccade.skills.bank import Bank
from tests.device.support import erasure
from tests.fakes.direct_link import BareBridge, DirectLink, ReleasedBridgeLink, running
from tests.fakes.room import worn
from tests.support import column, files_under, question, skill, until

pytestmark = pytest.mark.slow

SECRET = b"what only Ada saw"
TOLD = (
    "These glasses have a new wearer, so I have erased what they held, "
    "including 1 picture and 1 question that had not been sent."
)


@pytest.fixture
def card(tmp_path):
    return tmp_path / "card"


@pytest.fixture
def untagged(monkeypatch):
    """Tokens as the first release issued them."""
    monkeypatch.setattr(devices, "new_token", lambda wearer=None: tokens.new_token())


async def worn_by_ada(bridge, card, fake_time, link=DirectLink):
    """Returns a keyframe that was sent and one that waits. A question and an erasure wait too."""
    token = bridge.devices.pair("glasses", "ada")
    bridge.wearers.get("ada").change_bank(lambda _: Bank([skill("adas-habit")]), "test")
    async with running(bridge, token, card, link=link) as glasses:
        sent = glasses.see(SECRET)
        assert await glasses.sync()
        bridge.devices.revoke("glasses")
        fake_time.wait(600)
        now = clock.device_time()
        glasses.store.erase(erasure(now.t, 60, now.boot))
        fake_time.wait(1)
        glasses.store.add_question(question(glasses.store.new_id()))
        waiting = glasses.see(SECRET)
    fake_time.wait(1)
    return sent, waiting


def assert_nothing_of_adas(glasses, card, *others):
    assert {record.id for each in glasses.link.sent for record in each.records} == {*others}
    assert glasses.store.waiting_questions() == []
    assert not [each for each in (SECRET, b"adas-habit") if each in files_under(card)]


@pytest.mark.parametrize("name", ["glasses", "renamed"])
async def test_nothing_of_the_last_wearers_is_sent_or_kept(bare_bridge, card, fake_time, name):
    await worn_by_ada(bare_bridge, card, fake_time)
    (card / "corrupt-0001").mkdir()
    (card / "corrupt-0001/device.db").write_bytes(SECRET)
    token = bare_bridge.devices.pair(name, "bo")
    async with running(bare_bridge, token, card) as glasses:
        assert_nothing_of_adas(glasses, card)  # before any request
        own = glasses.see()
    fake_time.reboot()
    for said in ([TOLD], []):
        async with running(bare_bridge, token, card) as glasses:
            assert await glasses.sync()
            assert glasses.said == said
    assert bare_bridge.keyframes("bo") == [own]
    assert bare_bridge.wearers.get("bo").erasures.all() == []


@pytest.mark.parametrize("change", ["token", "name", "address", "restored", "rebuilt", "typo"])
async def test_the_same_wearer_loses_nothing(bare_bridge, card, fake_time, tmp_path, change):
    backup.back_up(bare_bridge.data, tmp_path / "monday")
    both = await worn_by_ada(bare_bridge, card, fake_time)
    if change == "restored":
        bare_bridge.restore(tmp_path / "monday", disk_lost=True)
    with closing(BareBridge(tmp_path / "rebuilt")) as rebuilt:
        bridge = rebuilt if change == "rebuilt" else bare_bridge
        token = bridge.devices.pair("renamed" if change == "name" else "glasses", "ada")
        if change == "typo":
            mistyped = f"sac_{'1' if token[4] == '0' else '0'}{token[5:]}"
            async with running(bridge, mistyped, card) as glasses:
                assert not await glasses.sync()
        moved = {"url": "https://moved.example"} if change == "address" else {}
        async with running(bridge, token, card, **moved) as glasses:
            assert await glasses.sync()
            assert (glasses.said, len(glasses.store.waiting_questions())) == ([], 1)
            assert [glasses.store.original(id) for id in both] == [SECRET, SECRET]
        assert bridge.keyframes("ada") == sorted(both)


async def test_a_namesake_on_another_bridge_gets_nothing(bare_bridge, card, fake_time, tmp_path):
    await worn_by_ada(bare_bridge, card, fake_time)
    with closing(BareBridge(tmp_path / "other")) as other:
        token = other.devices.pair("glasses", "ada")
        async with running(other, token, card, url="https://other.example") as glasses:
            assert await glasses.sync()
            assert_nothing_of_adas(glasses, card)


@pytest.mark.parametrize("wearer", ["ada", "bo"])
async def test_a_bridge_whose_tokens_name_nobody_is_asked_first(
    bare_bridge, card, fake_time, untagged, monkeypatch, wearer
):
    monkeypatch.setattr(devices.DeviceRegistry, "set_handover", lambda *_: None)
    adas = await worn_by_ada(bare_bridge, card, fake_time, ReleasedBridgeLink)
    token = bare_bridge.devices.pair("glasses", wearer)
    async with running(bare_bridge, token, card) as glasses:
        own = glasses.see()
        assert (glasses.store.batch(1e9), glasses.store.waiting_questions()) == ([], [])
    fake_time.reboot()
    async with running(bare_bridge, token, card, link=ReleasedBridgeLink) as glasses:
        assert await glasses.sync()
        assert glasses.said == ([TOLD] if wearer == "bo" else [])
        if wearer == "bo":
            assert_nothing_of_adas(glasses, card, own)
    assert bare_bridge.keyframes(wearer) == sorted([own, *adas] if wearer == "ada" else [own])


@pytest.mark.parametrize("name", ["glasses", "renamed"])
async def test_the_bridge_says_whose_a_store_of_the_first_release_is(
    bare_bridge, card, fake_time, name
):
    await worn_by_ada(bare_bridge, card, fake_time)
    (card / ownership.FILE_NAME).unlink()
    async with running(bare_bridge, bare_bridge.devices.pair(name, "bo"), card) as glasses:
        own = glasses.see()
        assert await glasses.sync()
        assert (glasses.said, SECRET in files_under(card)) == ([TOLD], False)
    assert bare_bridge.keyframes("bo") == [own]
    assert bare_bridge.wearers.get("bo").erasures.all() == []


async def test_a_store_that_cannot_be_erased_is_not_opened(
    bare_bridge, card, fake_time, monkeypatch
):
    await worn_by_ada(bare_bridge, card, fake_time)
    token = bare_bridge.devices.pair("glasses", "bo")
    now = clock.device_time()
    erase(bare_bridge.wearers.get("bo"), erasure(now.t - 5, 1, now.boot))
    with monkeypatch.context() as patch:
        patch.setattr("pathlib.Path.unlink", Mock(side_effect=OSError("read-only file system")))
        async with running(bare_bridge, token, card) as glasses:
            own = glasses.see()
            assert await glasses.sync()
    async with running(bare_bridge, token, card) as glasses:
        assert_nothing_of_adas(glasses, card)
    assert bare_bridge.keyframes("bo") == [own]


@pytest.mark.realtime
async def test_the_new_wearer_hears_of_it_and_no_answer_of_the_last(bridge, room, model, card):
    async with worn(bridge, store={"folder": card}) as glasses:  # with the bridge down
        await until(lambda: glasses.store.counts().get("keyframes_stored"))
        glasses.store.add_question(question(glasses.store.new_id()))
    adas = column(card / "device.db", "SELECT id FROM outbox")
    bridge.token, room.said = bridge.devices.pair("bo"), []
    async with bridge.up(), worn(bridge, store={"folder": card}) as glasses:
        await until(lambda: glasses.store.counts().get("keyframes_stored"))
        await glasses.uploader.emptied()
        await room.say(glasses, model, "Repeat.")
    assert room.said == [TOLD, "I have nothing to repeat."]
    assert column(bridge.data / "wearers/bo.db", "SELECT id FROM keyframes")
    assert not [id for id in adas if id.encode() in files_under(bridge.data)]
