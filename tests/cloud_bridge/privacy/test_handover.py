"""The bridge's guard against glasses that do not know whose their store is."""

import pytest

from cloud_bridge.privacy.handover import REFUSAL
from device.system import clock
from saccade import wire
from tests.device.support import at, erasure
from tests.fakes.direct_link import DirectLink
from tests.support import column, keyframe, question

ADAS, BOS = "a" * 12, "b" * 12  # the epochs of two runs of the glasses
STATUS = wire.DeviceStatus()


def cursor(mark):
    return wire.UploadCursor(store="store", mark=mark)


@pytest.mark.parametrize("name", ["glasses", "renamed"])
async def test_they_are_refused_what_is_older_than_their_pairing_and_told_to_erase_it(
    bare_bridge, fake_time, name
):
    devices, sent = bare_bridge.devices, keyframe(f"{ADAS}-1")
    await DirectLink(bare_bridge, devices.pair("glasses", "ada")).upload([sent], cursor(0))
    devices.revoke("glasses")
    older = [sent, keyframe("waiting"), keyframe("offline", at=at(5)), erasure(9, 5)]
    fake_time.wait(60)
    link = DirectLink(bare_bridge, devices.pair(name, "bo"))
    fake_time.wait(60)
    adas = [*older, keyframe(f"{ADAS}-2")]  # the last is from before they were started again
    await link.upload([])  # as the doctor does
    receipt = await link.upload([keyframe(f"{BOS}-1"), *adas], cursor(1), status=STATUS)
    assert receipt.refused == dict.fromkeys([each.id for each in adas], REFUSAL)
    (deletion,) = receipt.forget
    assert (deletion.start, deletion.end) == (0, fake_time.utc - 60)

    done = wire.DeviceStatus(forgotten=[deletion.id])
    assert (await link.upload([], cursor(0), status=done)).forget == []
    offline = keyframe(f"{'c' * 12}-1", at=at(5, "later"))
    await link.upload([offline, adas[-1]], cursor(0), status=STATUS)
    assert bare_bridge.keyframes("bo") == [f"{BOS}-1", offline.id]
    assert bare_bridge.wearers.get("bo").erasures.all() == []


async def test_a_new_token_for_the_same_wearer_refuses_nothing(bare_bridge, fake_time):
    devices = bare_bridge.devices
    await DirectLink(bare_bridge, devices.pair("ada")).upload([keyframe(f"{ADAS}-1")], cursor(0))
    devices.revoke("ada")
    waiting = [keyframe(f"{ADAS}-2"), keyframe("offline", at=at(5))]
    fake_time.wait(60)
    link = DirectLink(bare_bridge, devices.pair("ada"))
    receipt = await link.upload(waiting, cursor(1), status=STATUS)
    assert (len(receipt.stored), receipt.forget) == (2, [])


@pytest.mark.slow
@pytest.mark.parametrize(("name", "wearer"), [("ada", "bo"), ("renamed", "bo"), ("ada", "ada")])
async def test_a_waiting_question_is_heard_only_for_its_own_wearer(bridge, model, name, wearer):
    async def send(link, asked, screened=False):
        async def messages():
            yield wire.Ask(now=clock.device_time(), question=asked, commands_only=screened)

        return [reply.kind async for reply in link.converse(messages())]

    waiting = question("waiting", at(5, "offline"))
    async with bridge.up():
        async with bridge.link() as link:
            await link.upload([keyframe("k")], cursor(0))
        bridge.devices.revoke("ada")
        async with bridge.link(token=bridge.devices.pair(name, wearer)) as link:
            if wearer == "bo":
                model.transcript = "Stop watching."
                assert await send(link, waiting, screened=True) == ["done"]
            model.transcript = "What is it?"
            await link.upload([], cursor(1), status=STATUS)
            assert (await send(link, waiting) == ["failed"]) == (wearer == "bo")
            assert "sentence" in await send(link, question("live"))
    answered = column(bridge.data / f"wearers/{wearer}.db", "SELECT id FROM answers")
    assert sorted(answered) == (["live"] if wearer == "bo" else ["live", "waiting"])
