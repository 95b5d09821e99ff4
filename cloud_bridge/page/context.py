"""The context of a signed-in request, and the routes that pass it to a page's function."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

from aiohttp import web

from cloud_bridge.core.images import media_type
from cloud_bridge.learning.feedback import FeedbackRecorder
from cloud_bridge.page.rendering import CSRF, render
from cloud_bridge.page.sessions import FORM
from cloud_bridge.services import CALLER, SERVICES, WEARER, Services
from cloud_bridge.storage.devices import Caller
from cloud_bridge.storage.wearers import Wearer
from saccade.errors import SaccadeError

T = TypeVar("T")

# An address names one of these, so that a link cannot put other words on the page.
_DONE = {
    "right": "Marked right.",
    "wrong": "Marked wrong.",
    "corrected": "The correction is remembered.",
    "remembered": "Remembered.",
    "forgotten": "Forgotten. What was said stays under Answers until you delete that time.",
    "saved": "Saved.",
    "removed": "Removed.",
    "bank": "The bank has changed. The glasses get it at their next contact.",
    "deleted": "Deleted. The glasses erase their copies at their next contact.",
    "revoked": "Revoked.",
}


@dataclass
class PageContext:
    """A signed-in owner's request, as it is passed to a page's function on a thread.

    `fields` are those of the path, else the form, else the query.
    """

    services: Services
    owner: Caller
    wearer: Wearer
    fields: Mapping[str, str]
    csrf: str
    origin: str
    error: str = ""

    @classmethod
    def of(cls, request: web.Request) -> "PageContext":
        fields = {**request.query, **request.get(FORM, {}), **request.match_info}
        origin = request.headers.get("Origin", "")
        services, csrf = request.app[SERVICES], request[CSRF]
        return cls(services, request[CALLER], request[WEARER], fields, csrf, origin)

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "")

    @cached_property
    def zone(self) -> tzinfo | None:
        return self.wearer.device_status.zone() or self.services.settings.answers.zone

    @property
    def recorder(self) -> FeedbackRecorder:
        return FeedbackRecorder(self.wearer, self.services.models.answerer.ranker.embed)

    def devices(self) -> dict[str, Caller]:
        return {d.name: d for d in self.services.devices.all() if d.wearer == self.owner.wearer}

    def number(self, name: str, default: int = 0) -> int:
        typed = self[name] or str(default)
        if not (typed.isascii() and typed.isdigit() and len(typed) <= 11):
            raise web.HTTPNotFound(text=f"{name} is not a number")
        return int(typed)

    def page_of(self, things: Sequence[T], each: int) -> tuple[Sequence[T], bool]:
        """Those on the page that was asked for, and whether there are more."""
        start = self.number("page") * each
        return things[start : start + each], len(things) > start + each

    def show(self, template: str, **values: Any) -> web.Response:
        known = {"context": self, "owner": self.owner, "zone": self.zone, "error": self.error}
        done = "" if self.error else _DONE.get(self["done"], "")
        return render(template, 400 if self.error else 200, done=done, **known, **values)


PageHandler = Callable[[PageContext], web.Response]


class PageRoutes(web.RouteTableDef):
    """A route table for the functions that show a page or take its form, which may block."""

    def page(self, path: str) -> Callable[[PageHandler], PageHandler]:
        return self._add("GET", path, None)

    def action(self, path: str, on_error: PageHandler) -> Callable[[PageHandler], PageHandler]:
        """A refusal shows that view again, with its cause and with what was typed."""
        return self._add("POST", path, on_error)

    def _add(
        self, method: str, path: str, on_error: PageHandler | None
    ) -> Callable[[PageHandler], PageHandler]:
        def register(view: PageHandler) -> PageHandler:
            async def handle(request: web.Request) -> web.Response:
                context = PageContext.of(request)
                try:
                    return await asyncio.to_thread(view, context)
                except SaccadeError as error:
                    if on_error is None:
                        raise web.HTTPNotFound(text=str(error)) from error
                    return await asyncio.to_thread(on_error, replace(context, error=str(error)))
                finally:
                    if on_error:
                        context.services.feedback_received.set()

            self.route(method, path)(handle)
            return view

        return register


def go_to(path: str, **query: str) -> web.Response:
    address = f"{path}?{urlencode(query)}" if query else path
    return web.Response(status=303, headers={"Location": address})


def found(thing: T | None, name: str) -> T:
    if thing is None:
        raise web.HTTPNotFound(text=f"there is no such {name}: it may have been deleted")
    return thing


def picture(content: bytes | None) -> web.Response:
    content = found(content, "picture")
    return web.Response(body=content, content_type=media_type(content))


def attachment(name: str) -> dict[str, str]:
    """The header that makes a browser save a reply under this name."""
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
