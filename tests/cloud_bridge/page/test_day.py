from saccade import wire
from tests.support import seen


async def test_the_day_leads_to_every_keyframe_and_to_other_days(owner):
    frames = [seen(f"k{n}", 5 + n / 100, n) for n in range(30)]
    await owner.link.upload([*frames, seen("old", 90_000)])
    day = await owner.get("/")
    assert len(day.links(r"/keyframes/k\d+")) < 30
    hours = [await owner.get(link) for link in day.links(r"/hours/\d+")]
    assert len({link for page in (day, *hours) for link in page.links(r"/keyframes/k\d+")}) == 30
    assert (await owner.get("/keyframes/k3/picture")).body == frames[3].picture
    (earlier,) = day.links(r"/\?day=.*")
    assert (await owner.get(earlier)).links("/keyframes/[^/]*") == ["/keyframes/old"]
    found = await owner.get("/search", q="in the last ten minutes")
    assert found.links(r"/keyframes/k\d+")
    assert not found.links("/keyframes/old")
    for path in (
        "/?day=soon",
        "/?day=9999-12-31",
        "/hours/x",
        "/keyframes/none",
        "/answers?page=-1",
    ):
        assert (await owner.get(path)).status == 404


async def test_a_keyframes_minute_is_unambiguous_and_any_time_can_be_sought(owner):
    await owner.link.upload([seen("k", 5)], status=wire.DeviceStatus(time_zone="Asia/Kolkata"))
    (link,) = (await owner.get("/keyframes/k")).links(r"/delete\?.*")
    assert link.endswith("%2B0530")
    assert "1 keyframe" in (await owner.send("GET", link)).text
    for words in ("in the last 999999 days", "100000 weeks ago"):
        assert (await owner.get("/search", q=words)).status == 200
