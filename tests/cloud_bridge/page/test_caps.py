from saccade import wire
from tests.support import seen


async def test_spending_stands_beside_a_stream_and_stops_at_the_owners_cap(owner, bridge, model):
    await owner.link.upload([seen("k", 5)], status=wire.DeviceStatus(watched_s=3600))
    await owner.post("/spending", questions=" $0.002", daily_mb="50 MB")
    assert await owner.say("What is it?") == "It is a cat. It is asleep."
    assert (await owner.say("And now?"), len(model.requests)) == ("", 1)
    text = (await owner.get("/spending")).text
    assert "$0.0024 in 1 call $0.0020, reached" in text
    assert "unknown" not in text.partition("The stream is")[0]
    assert bridge.wearer.bank().gate == {"daily_mb": 50}
    for bad in ({"index": "9"}, {"agent": "1,5"}, {"agent": "nan"}, {"daily_mb": "-1"}):
        assert (await owner.post("/spending", bad)).status == 400
    assert bridge.wearer.ledger("questions").own_cap() == 0.002


async def test_a_data_cap_is_confirmed_and_so_is_its_arrival(owner):
    await owner.link.upload([], status=wire.DeviceStatus())
    page = await owner.submit(await owner.form("/spending", "Save"), daily_mb="50")
    assert "Your cap on mobile data is 50 MB a day . ada has not confirmed it" in page.text
    await owner.link.upload([], status=wire.DeviceStatus(daily_mb=50))
    assert "ada has it" in (page := await owner.get("/spending")).text
    assert "no cap on mobile data" in (await owner.submit(page.form("Save"), daily_mb="")).text
