"""Back, reloading and double taps, in real browsers, which each restore a form their own way."""

import re
import time

import pytest

from cloud_bridge.learning.skills.audit import SkillAudit
from cloud_bridge.storage.devices import DeviceRegistry
from tests.browsers import chromium, firefox
from tests.support import skill


@pytest.mark.browser
@pytest.mark.timeout(240)
@pytest.mark.parametrize("launch", [chromium, firefox])
async def test_back_and_resubmission_lose_and_double_nothing(bridge, launch, tmp_path, monkeypatch):
    async with bridge.up(), launch(tmp_path) as browser:
        await browser.goto(f"{bridge.url}/sign-in?key={bridge.devices.owner_key('ada')}")
        await browser.press("Sign in")
        await edit_after_back(bridge, browser)
        await pair_twice(bridge, browser, monkeypatch)


async def text_of(browser):
    return await browser.run("document.querySelector('main').innerText")


async def edit_after_back(bridge, browser):
    wearer, folder = bridge.wearer, bridge.wearer.workspace.folder
    folder.write("a.md", b"first")
    SkillAudit(wearer).add([skill("tea")])
    for path, field, button, (first, newer, mine), write, read in [
        (
            *("/file?name=a.md", "text", "Save", ("tea", "jam", "gin")),
            lambda text: folder.write("a.md", text.encode()),
            lambda: folder.read("a.md").decode(),
        ),
        (
            *("/skills/tea", "steps", "Save", ("Brew.", "Stir.", "Pour.")),
            lambda text: SkillAudit(wearer).add([skill("tea", body=text)]),
            lambda: wearer.bank().skills["tea"].body,
        ),
        (
            *("/spending", "agent", "Save the caps", ("0.1", "0.2", "0.3")),
            lambda text: wearer.ledger("agent").set_own_cap(float(text)),
            lambda: str(wearer.ledger("agent").own_cap()),
        ),
    ]:
        await browser.goto(bridge.url + path)
        await browser.type(field, first)
        await browser.press(button)
        assert read() == first
        write(newer)
        await browser.back()
        await browser.type(field, mine)
        await browser.press(button)
        assert read() == newer, path
        await browser.reload()  # which sends the refused form again
        assert read() == newer, path
        difference = await browser.run("document.querySelector('pre').innerText")
        assert re.search(rf"^-.*{newer}$.*^\+.*{mine}$", difference, re.M | re.S), difference
        assert await browser.run(f"document.getElementById('{field}').value") == mine
        await browser.press(button)
        assert read() == mine


async def pair_twice(bridge, browser, monkeypatch):
    def slowly(*arguments, pair=DeviceRegistry.pair, **options):
        time.sleep(0.6)  # so that the second tap comes before the first one's reply
        return pair(*arguments, **options)

    monkeypatch.setattr(DeviceRegistry, "pair", slowly)
    await browser.goto(f"{bridge.url}/devices")
    await browser.type("name", "spare")
    await browser.tap_twice("Pair")
    shown = await text_of(browser)
    assert bridge.devices.find(shown.split('token = "')[1].split('"')[0]).name == "spare"
    await browser.reload()
    assert await text_of(browser) == shown
