"""A wearer's owner at the page, without a browser."""

import html
import re
from contextlib import asynccontextmanager
from dataclasses import dataclass
from html.parser import HTMLParser

import aiohttp

from tests.support import skill


@dataclass
class Shown:
    status: int
    path: str
    body: bytes
    headers: dict

    @property
    def html(self):
        return self.body.decode()

    @property
    def text(self):
        main = self.html.partition("<main")[2]
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", f"<{main}")).split())

    def field(self, name):
        return html.unescape(re.search(rf'name="{name}" value="([^"]*)"', self.html)[1])

    def form(self, button):
        """The first form that has a button with these first words."""
        forms = re.findall(r"<form.*?</form>", self.html, re.S)
        return Form(next(f for f in forms if re.search(f"<button[^>]*>{button}", f)), button)

    def links(self, pattern):
        found = map(html.unescape, re.findall(r'(?:href|src)="([^"]*)"', self.html))
        return [*dict.fromkeys(link for link in found if re.fullmatch(pattern, link))]


class Form(HTMLParser):
    """The address and the fields that a browser would send for a form, as it is first shown."""

    def __init__(self, markup, button):
        super().__init__()
        self.fields, self._button, self._open = {}, button, None
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self._open = given = {"tag": tag} | dict(attributes)
        if tag == "form":
            self.action = given["action"]
        elif tag == "input" and given.get("type") in ("checkbox", "radio"):
            if "checked" in given or "required" in given:
                self.fields[given["name"]] = given.get("value", "on")
        elif tag in ("input", "textarea"):
            self.fields[given["name"]] = given.get("value", "")

    def handle_data(self, text):
        given = self._open or {"tag": None}
        if given["tag"] == "textarea":
            self.fields[given["name"]] = text.removeprefix("\n")
        elif given["tag"] == "button" and "name" in given and text.startswith(self._button):
            self.fields[given["name"]] = given["value"]

    def handle_endtag(self, tag):
        self._open = None


class Owner:
    def __init__(self, client):
        self.client, self.csrf = client, ""

    async def send(self, method, path, **options):
        async with self.client.request(method, path, **options) as reply:
            return Shown(reply.status, reply.url.path, await reply.read(), reply.headers)

    async def get(self, path, **query):
        return await self.send("GET", path, params=query)

    async def post(self, path, fields=(), **more):
        return await self.send("POST", path, data={"csrf": self.csrf, **dict(fields), **more})

    async def form(self, path, button, **query):
        return (await self.get(path, **query)).form(button)

    async def submit(self, form, **typed):
        return await self.send("POST", form.action, data=form.fields | typed)


@asynccontextmanager
async def visitor(bridge, **options):
    jar = aiohttp.CookieJar(unsafe=True)
    async with aiohttp.ClientSession(bridge.url, cookie_jar=jar, **options) as client:
        yield Owner(client)


@asynccontextmanager
async def signed_in(bridge, wearer="ada", key=None):
    async with visitor(bridge) as owner:
        owner.key = key or bridge.devices.owner_key(wearer)
        owner.csrf = (await owner.post("/sign-in", key=owner.key)).field("csrf")
        yield owner


def skill_files(name, body="1. Do it."):
    return skill(name, body=body).files
