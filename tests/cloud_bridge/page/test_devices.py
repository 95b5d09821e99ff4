import pytest

from cloud_bridge.seeds import seed_bank
from saccade import wire
from saccade.errors import SaccadeError
from tests.support import uplink


async def test_glasses_are_paired_seen_and_revoked(owner, bridge, store):
    paired = await owner.post("/devices", name="Ada's spare")
    token = paired.text.partition('token = "')[2].partition('"')[0]
    assert token not in (await owner.get("/devices")).html
    async with bridge.link(token=token) as link:
        await uplink(link, store).drain()
        await link.upload([], status=wire.DeviceStatus(outbox=7, bank=seed_bank().version))
    text = (await owner.get("/devices")).text.partition("adas-spare")[2]
    assert (
        f"7 records and 0 questions were waiting at its last upload Bank {seed_bank().version}"
        in text
    )
    assert (await owner.post("/devices", name="adas-spare")).status == 400
    await owner.post("/devices/adas-spare/revoke", sure="on")
    assert bridge.devices.find(token) is None


async def test_an_owner_cannot_lay_claim_to_a_newcomers_name(owner, bridge):
    await owner.post("/devices", name="bob")
    await owner.post("/devices/bob/revoke", sure="on")
    with pytest.raises(SaccadeError, match="paired on ada's page"):
        bridge.devices.pair("bob")
    assert bridge.devices.find(bridge.devices.pair("bob", "bob")).wearer == "bob"
