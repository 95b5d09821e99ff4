import re
from datetime import datetime

from cloud_bridge.core.turn_record import TurnRecord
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


async def test_the_day_leads_to_every_answer_of_an_hour(owner, bridge):
    for number in range(130):
        asked_at = datetime(2026, 3, 2, 10, 0).timestamp() + number
        bridge.wearer.turns.add(TurnRecord(id=f"q{number}", device="ada", asked_at=asked_at))
    pages = [await owner.get("/", day="2026-03-02")]
    assert "All 130 questions" in pages[0].text
    pages += [await owner.get(link) for link in pages[0].links(r"/hours/\d+")]
    pages += [await owner.get(link) for link in pages[1].links(r".*\?page=1")]
    assert len({link for page in pages for link in page.links(r"/answers/q\d+")}) == 130


async def test_pages_name_the_time_zone_and_say_what_a_picture_is(owner):
    assert re.search(r"Times are in \S+ \(now UTC[+-]\d\d:\d\d\)", (await owner.get("/")).text)
    await owner.link.upload([seen("k", 5)], status=wire.DeviceStatus(time_zone="Asia/Kolkata"))
    for path in ("/", "/keyframes/k", "/answers", "/data"):
        assert "Asia/Kolkata (now UTC+05:30)" in (await owner.get(path)).text
    for path in ("/", "/keyframes/k"):
        (alt,) = re.findall('alt="(.*?)"', (await owner.get(path)).html)
        assert re.fullmatch(r"The wearer's view, \w+day \d+ \w+, \d\d:\d\d", alt)
