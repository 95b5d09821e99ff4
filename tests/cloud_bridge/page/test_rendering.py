"""The page in Debian's Chromium: by keyboard, at a phone's width, and against axe's rules."""

import shutil
import time

import pytest
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import async_playwright, expect

from cloud_bridge.core.calls import OutsideCall
from cloud_bridge.core.watch import StandingWatch, StoredAnnouncement, WatchTarget
from cloud_bridge.learning.skills.audit import SkillAudit
from cloud_bridge.storage.proposals import Proposal
from tests.fakes.model_server import chat
from tests.fakes.talk import Talk
from tests.support import keyframe, skill

MARKUP = "</textarea></title></pre>\"'><img id=markup src=x><script>alert(1)</script>{{7*7}}"
PAGES = [
    *("/", "/search?q=today", "/keyframes/k", "/answers", "/answers/q", "/skills", "/skills/odd"),
    *("/new-skill", "/proposals", "/versions", "/versions/2", "/memories", "/files", "/devices"),
    *("/file?name=a.md", "/spending", "/data", "/delete?from=2020-01-01T00:00&to=2090-01-01T00:00"),
    *("/reminders", "/calls", "/episodes/0/4000000000", "/nowhere", "/sign-in"),
]


@pytest.fixture
async def page(bridge):
    async with bridge.up(), async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = await browser.new_page(base_url=bridge.url, viewport={"width": 320, "height": 640})
        await page.goto("/")
        yield page
        await browser.close()


async def by_keyboard(page, role, name, typed=""):
    """Tab to what a screen reader would call that, type, and press Enter."""
    wanted = page.get_by_role(role, name=name).first if role else page.get_by_label(name)
    for _ in range(60):
        await page.keyboard.press("Tab")
        if await wanted.evaluate("it => it === document.activeElement"):
            await page.keyboard.type(typed)
            async with page.expect_navigation():
                await page.keyboard.press("Enter")
            return
    pytest.fail(f"the keyboard does not reach {name}")


def add_things_to_say_and_a_call(wearer):
    now, target = time.time(), WatchTarget(MARKUP, MARKUP, is_text=True)
    times = {"at": keyframe("k").at, "utc": now, "certain": True, "expires": now + 600}
    wearer.watches.add(StandingWatch(id="w", target=target, errand=MARKUP, **times))
    wearer.announcements.add(
        StoredAnnouncement(id="a", text=MARKUP, made=now, expires=now + 600, sender="house")
    )
    call = OutsideCall(MARKUP, MARKUP, MARKUP, changes=True, outcome="done", result=MARKUP)
    wearer.turns.replace(wearer.turns.get("q").model_copy(update={"calls": [call]}))


@pytest.mark.browser
async def test_by_keyboard_alone_the_owner_signs_in_asks_and_corrects(bridge, page):
    async with bridge.link() as link:
        await link.upload([keyframe("k")])
    await by_keyboard(page, None, "Owner's key", bridge.devices.owner_key("ada"))
    await by_keyboard(page, "textbox", "Ask about the day", "What did I see?")
    await expect(page.get_by_text("It is a cat. It is asleep.")).to_be_visible()
    await expect(page.get_by_role("img")).to_have_js_property("naturalWidth", 160)
    await by_keyboard(page, "textbox", "The right answer", "a stoat")
    await expect(page.get_by_role("status")).to_be_focused()
    await by_keyboard(page, "link", "Memories")
    await expect(page.get_by_text("a stoat")).to_be_visible()
    await by_keyboard(page, "button", "Sign out")
    assert (await page.goto("/memories")).status == 401


@pytest.mark.browser
async def test_every_page_is_accessible_fits_a_phone_and_keeps_text_as_text(bridge, model, page):
    model.script = lambda body: chat([f"It is {MARKUP}."])
    SkillAudit(bridge.wearer).add([odd := skill("odd", f"A {MARKUP}", MARKUP)])
    bridge.wearer.proposals.put(
        Proposal(files=odd.files, status="passed", reason=MARKUP, sources=["q"])
    )
    for name in ("a.md", "<img id=markup>.md"):
        bridge.wearer.workspace.folder.write(name, MARKUP.encode())
    async with bridge.link() as link:
        await link.upload([keyframe("k")])
        await (say := Talk(link, model))(f"What is {MARKUP}?", id="q")
        await say(f"No, it's {MARKUP}.")
    add_things_to_say_and_a_call(bridge.wearer)
    await by_keyboard(page, None, "Owner's key", bridge.devices.owner_key("ada"))
    fetched, complaints, with_markup = [], [], 0
    page.on("request", lambda request: fetched.append(request.url))
    page.on("console", lambda message: complaints.append(message))
    for number, path in enumerate([*PAGES, f"/proposals/{odd.digest}"]):
        await page.emulate_media(color_scheme="dark" if number % 2 else "light")
        assert (await page.goto(path)).status == (404 if path == "/nowhere" else 200)
        assert await page.locator("#markup, script").count() == 0, path
        with_markup += "<script>alert(1)</script>{{7*7}}" in await page.text_content("main")
        assert await page.evaluate("document.documentElement.scrollWidth") == 320, path
        found = await Axe().run(page)
        assert found.violations_count == 0, path + found.generate_report()
    assert with_markup >= 12
    assert all(url.startswith(bridge.url) for url in fetched)
    assert [c.text for c in complaints if c.type == "error" and "404" not in c.text] == []
