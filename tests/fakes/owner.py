"""A wearer's owner at the page, without a browser."""

import html
import re
from contextlib import asynccontextmanager
from dataclasses import dataclass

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

    def links(self, pattern):
        found = map(html.unescape, re.findall(r'(?:href|src)="([^"]*)"', self.html))
        return [*dict.fromkeys(link for link in found if re.fullmatch(pattern, link))]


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
