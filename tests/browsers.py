"""Debian's Chromium and Firefox behind one small interface. Both take any certificate.

Playwright drives only its own build of Firefox, so that one goes through Mozilla's Marionette.
"""

import asyncio
import json
import shutil
import subprocess
from contextlib import asynccontextmanager

from marionette_driver import By, Wait
from marionette_driver.errors import JavascriptException
from marionette_driver.marionette import Marionette
from playwright.async_api import async_playwright

from tests.support import free_port

TAP_TWICE = """
    const button = [...document.querySelectorAll("button")].find(it => it.innerText == {!r});
    button.click();
    setTimeout(() => button.click(), 200);
"""


class Chromium:
    def __init__(self, page):
        self._page = page
        self.goto, self.reload, self.run = page.goto, page.reload, page.evaluate

    async def back(self):
        await self._page.go_back(wait_until="commit")  # one from the cache has no load event
        await self._page.wait_for_function("document.readyState == 'complete'")

    async def type(self, id, text):
        await self._page.fill(f"#{id}", text)

    async def press(self, words):
        async with self._page.expect_navigation():
            await self._page.locator("a, button").get_by_text(words, exact=True).click()

    async def tap_twice(self, words):
        async with self._page.expect_event("load"):  # the first tap's navigation is dropped
            await self.run(f"() => {{{TAP_TWICE.format(words)}}}")


class Firefox:
    def __init__(self, driver):
        self._driver = driver

    async def goto(self, url):
        await asyncio.to_thread(self._driver.navigate, url)

    async def reload(self):
        await self._leave(self._driver.refresh)

    async def run(self, expression):
        return await asyncio.to_thread(self._driver.execute_script, f"return {expression}")

    async def back(self):
        await asyncio.to_thread(self._driver.go_back)

    async def type(self, id, text):
        def replace():
            field = self._driver.find_element(By.ID, id)
            field.clear()
            field.send_keys(text)

        await asyncio.to_thread(replace)

    async def press(self, words):
        path = f"//*[self::a or self::button][normalize-space()='{words}']"
        await self._leave(lambda: self._driver.find_element(By.XPATH, path).click())

    async def tap_twice(self, words):
        await self._leave(lambda: self._driver.execute_script(TAP_TWICE.format(words)))

    async def _leave(self, act):
        """Do something, and wait for the page that it leads to."""
        arrived = "return !document.body.dataset.left && document.readyState == 'complete'"

        def leave():
            self._driver.execute_script("document.body.dataset.left = 'yes'")
            act()
            wait = Wait(self._driver, timeout=30, ignored_exceptions=JavascriptException)
            wait.until(lambda driver: driver.execute_script(arrived))

        await asyncio.to_thread(leave)


@asynccontextmanager
async def chromium(folder):
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield Chromium(await browser.new_page(ignore_https_errors=True))
        await browser.close()


@asynccontextmanager
async def firefox(folder):
    """Marionette's own launcher forks, which can hang a process that has other threads."""
    port, profile = free_port(), folder / "firefox"
    prefs = {
        "marionette.port": port,
        "dom.confirm_repost.testing.always_accept": True,  # "Resend" on a reload
    }

    def start():
        profile.mkdir()
        lines = (f'user_pref("{name}", {json.dumps(value)});' for name, value in prefs.items())
        (profile / "user.js").write_text("\n".join(lines))
        command = ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", profile]
        with (folder / "firefox.log").open("w") as log:
            return subprocess.Popen(command, stdout=log, stderr=log)

    process = await asyncio.to_thread(start)
    try:
        driver = await asyncio.to_thread(Marionette, port=port)
        await asyncio.to_thread(driver.raise_for_port, 120)
        await asyncio.to_thread(driver.start_session, {"acceptInsecureCerts": True})
        yield Firefox(driver)
        await asyncio.to_thread(driver.delete_session)
    finally:
        process.kill()
        await asyncio.to_thread(process.wait)
