"""The export in dated folders."""

import io
import json
import re
import shutil
import zipfile
from contextlib import closing
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import sync_playwright

from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.learning.feedback import FeedbackRecorder
from cloud_bridge.privacy.export import dated_export, export
from cloud_bridge.settings import StorageSettings
from cloud_bridge.storage.wearers import Wearer
from saccade.wire import DeviceTime
from tests.compatibility.support import json_lines, members, unzip
from tests.fakes.owner import signed_in
from tests.support import LONDON, keyframe

MARKUP = '"><img src=x onerror="document.title=1"><script>document.title=1</script>{{ 7*7 }}'


@pytest.fixture
def wearer(tmp_path):
    data = unzip("bridge", tmp_path / "bridge")
    with closing(Wearer(data / "wearers/ada.db", StorageSettings())) as wearer:
        yield wearer


def unpacked(pieces):
    return members(io.BytesIO(b"".join(pieces)))


def see(wearer, id, utc, boot=None, seed=1):
    now = DeviceTime(boot=id, t=0)
    wearer.timeline.anchor(now, utc)
    frame = keyframe(id, at=DeviceTime(boot=boot or id, t=0), seed=seed)
    wearer.timeline.add("glasses", now, [frame], {})
    return frame.picture


@pytest.mark.slow
def test_it_holds_all_of_format_1_once(wearer):
    old, new = unpacked(export(wearer)), unpacked(dated_export(wearer, ZoneInfo("Asia/Tokyo")))
    paths = {row["name"]: row["path"] for row in json_lines(new.pop("records/pictures.jsonl"))}
    assert [json.loads(each.pop("export.json"))["format"] for each in (old, new)] == [1, 2]
    assert json_lines(new["records/answers.jsonl"])[0]["time"] == "2024-06-01T18:00:06+09:00"
    assert "2024-06-01/answers/18-00-06/photo.webp" in new
    for name, content in old.items():
        if name.endswith(".jsonl"):
            rows = json_lines(new.pop(f"records/{name}"))
            untimed = [{key: row[key] for key in row if key != "time"} for row in rows]
            assert untimed == json_lines(content)
        else:
            assert new.pop(paths.get(name, name)) == content
    assert all(re.match(r"2024-06-01/\w+/\d\d-\d\d-\d\d", path) for path in paths.values())
    assert sorted(new) == ["2024-06-01/index.html", "index.html"]


def test_pictures_are_named_by_the_wearers_own_day_and_never_alike(bridge):
    night = datetime(2026, 10, 25, 0, 30, tzinfo=LONDON).timestamp()  # the clocks go back at 2
    expected = {
        "2026-10-25/keyframes/00-30-00": see(bridge.wearer, "a", night, seed=1),
        "2026-10-25/keyframes/01-30-00": see(bridge.wearer, "b", night + 3600, seed=2),
        "2026-10-25/keyframes/01-30-00_2": see(bridge.wearer, "c", night + 7200, seed=3),
        "2026-10-24/keyframes/23-30-00-or-earlier": see(bridge.wearer, "d", night - 3600, "lost"),
        "undated/keyframes/e": see(bridge.wearer, "e", 1e15),
    }
    files = unpacked(dated_export(bridge.wearer, LONDON))
    assert {n.removesuffix(".webp"): b for n, b in files.items() if "keyframes/" in n} == expected
    hours = re.findall("<h2>(.*)</h2>", files["2026-10-25/index.html"].decode())
    assert hours == ["00:00 BST", "01:00 BST", "01:00 GMT"]


async def test_the_page_offers_it_first_and_a_program_still_gets_format_1(bridge):
    async with bridge.up(), signed_in(bridge) as owner:
        offered = (await owner.get("/data")).field("format")
        for fields, expected in (({"format": offered}, 2), ({"format": "1"}, 1), ({}, 1)):
            files = unpacked([(await owner.post("/export", fields)).body])
            assert json.loads(files["export.json"])["format"] == expected
        assert (await owner.post("/export", format="3")).status == 400


@pytest.mark.browser
def test_its_pages_open_offline_and_text_stays_text(wearer, ranker, tmp_path):
    at = wearer.turns.latest(1)[0].asked_at
    wearer.turns.add(TurnRecord(id="x", device="d", asked_at=at, question=MARKUP, response=MARKUP))
    FeedbackRecorder(wearer, ranker.embed).remember("f", MARKUP, at)
    for name in ("a #1?<b>.md", "page.html"):
        wearer.workspace.folder.write(name, b"Some tea.")
    with zipfile.ZipFile(io.BytesIO(b"".join(dated_export(wearer, LONDON)))) as archive:
        archive.extractall(folder := tmp_path / "export")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True, viewport={"width": 1200, "height": 9000})
        page.goto((folder / "index.html").as_uri())
        assert all(
            each in page.inner_text("main") for each in (MARKUP, "Europe/London", "page.html")
        )
        assert page.locator("script, img, a[href$='page.html']").count() == 0
        link = page.get_by_role("link", name="a #1?<b>.md").evaluate("link => link.href")
        assert link == (folder / "workspace/a #1?<b>.md").as_uri()
        page.get_by_role("link", name="Saturday 1 June 2024").click()
        page.wait_for_load_state()
        assert page.inner_text("main").count(MARKUP) == 2
        assert "10:00:06 What am I looking at?" in page.inner_text("main")
        widths = page.evaluate(
            "Promise.all([...document.images].map(i => i.decode().then(() => i.naturalWidth)))"
        )
        assert (len(widths) > 10, all(widths), page.locator("script").count()) == (True, True, 0)
