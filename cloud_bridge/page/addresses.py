"""The making of the page's addresses, which a proxy may have put under a sub-path."""

from dataclasses import dataclass
from typing import Self
from urllib.parse import quote, urlencode, urlsplit

from aiohttp import web

from cloud_bridge.services import SERVICES


@dataclass(frozen=True)
class Addresses:
    """The maker of every link, form action and redirect. `root` is the sub-path, or empty.

    A proxy takes the sub-path off a request, so the routes never have it.
    """

    root: str

    @classmethod
    def of(cls, request: web.Request) -> Self:
        """The sub-path is that of `server.public_url`, unless the request went round the proxy."""
        public = urlsplit(request.app[SERVICES].settings.server.public_url or "")
        proxied = "X-Forwarded-For" in request.headers or request.host == public.netloc
        return cls(quote(public.path, safe="/%") if proxied else "")

    def __call__(self, route: str, /, *parts: object, **query: object) -> str:
        """The address of a route, with more parts of its path, and a query without empty values."""
        path = "/".join([route, *(quote(str(part), safe="", errors="replace") for part in parts)])
        given = urlencode({name: each for name, each in query.items() if each}, errors="replace")
        return self.root + path + (f"?{given}" if given else "")

    def redirect(self, route: str, /, *parts: object, **query: object) -> web.Response:
        return web.Response(status=303, headers={"Location": self(route, *parts, **query)})
