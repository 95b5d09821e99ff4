"""The context of a signed-in request, and the replies that any page may need."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import quote

from aiohttp import web

from cloud_bridge.core.images import media_type
from cloud_bridge.learning.feedback import FeedbackRecorder
from cloud_bridge.page.addresses import Addresses
from cloud_bridge.page.forms import StaleForm, digest_of
from cloud_bridge.page.rendering import CSRF, render
from cloud_bridge.page.sessions import FORM
from cloud_bridge.services import CALLER, SERVICES, WEARER, Services
from cloud_bridge.storage.device_status import LastContact
from cloud_bridge.storage.devices import Caller
from cloud_bridge.storage.wearers import Wearer
from saccade.errors import SaccadeError

T = TypeVar("T")

# An address names one of these, so that a link cannot put other words on the page.
_DONE = {
    "right": "Marked right.",
    "wrong": "Marked wrong.",
    "corrected": "The correction is remembered.",
    "unchanged": "It was marked so already, and nothing has changed.",
    "remembered": "Remembered.",
    "forgotten": "Forgotten. What was said stays under Answers until you delete that time.",
    "saved": "Saved.",
    "caps": "The caps are saved.",
    "rejected": "Turned down.",
    "removed": "Removed.",
    "bank": "The bank has changed. The glasses get it at their next contact.",
    "deleted": "Deleted. The glasses erase their copies at their next contact.",
    "exporting": "An export is being downloaded already.",
    "cancelled": "Cancelled.",
    "revoked": "Revoked.",
    "withdrawn": "Withdrawn. Glasses that have taken the release keep it.",
}


@dataclass
class PageContext:
    """A signed-in owner's request, as it is passed to a page's function on a thread.

    `fields` are those of the path, else the form, else the query. `origin` is where the browser
    takes the bridge to be. A page is `outdated` if its form has an old digest.
    """

    services: Services
    owner: Caller
    wearer: Wearer
    fields: Mapping[str, str]
    csrf: str
    origin: str
    url: Addresses
    refusal: SaccadeError | None = None
    outdated: bool = False

    @classmethod
    def of(cls, request: web.Request) -> "PageContext":
        fields = {**request.query, **request.get(FORM, {}), **request.match_info}
        scheme = request.headers.get("X-Forwarded-Proto", request.scheme)
        origin = request.headers.get("Origin", f"{scheme}://{request.host}")
        services, csrf, url = request.app[SERVICES], request[CSRF], Addresses.of(request)
        return cls(services, request[CALLER], request[WEARER], fields, csrf, origin, url)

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

    def contacts(self) -> dict[str, LastContact]:
        """The last contact with each device since it was paired, as a name can be used again.

        A pairing in the future was timed by a wrong clock, and says nothing.
        """
        paired, now = self.services.devices.pairing_times(self.owner.wearer), time.time()
        return {
            name: contact
            for name, contact in self.wearer.device_status.all().items()
            if name in paired and not contact.seen < paired[name] <= now
        }

    def number(self, name: str, default: int = 0) -> int:
        typed = self[name] or str(default)
        if not (typed.isascii() and typed.isdigit() and len(typed) <= 11):
            raise web.HTTPNotFound(text=f"{name} is not a number")
        return int(typed)

    def page_of(self, things: Sequence[T], each: int) -> tuple[Sequence[T], bool]:
        """Those on the page that was asked for, and whether there are more."""
        start = self.number("page") * each
        return things[start : start + each], len(things) > start + each

    def digest(self, shown: "Shown") -> str:
        """The digest for a page's form. Call it first, so that a race can only make it too old.

        One that came with the request stays until the owner has been told that it is stale.
        """
        now = shown.digest(self)
        digest = now if isinstance(self.refusal, StaleForm) else self["digest"] or now
        self.outdated = digest != now
        return digest

    def show(self, template: str, **values: Any) -> web.Response:
        stale = self.refusal if isinstance(self.refusal, StaleForm) else None
        return render(
            template,
            400 if self.refusal else 200,
            context=self,
            url=self.url,
            owner=self.owner,
            zone=self.zone,
            error=str(self.refusal or ""),
            stale=stale,
            done="" if self.refusal or self.outdated else _DONE.get(self["done"], ""),
            **values,
        )


@dataclass(frozen=True)
class Shown:
    """A thing that a page shows and a form acts on, as text that can be hashed and compared.

    `now` gives it as it is, and `typed` as the form would leave it, if the form says that.
    """

    name: str
    now: Callable[[PageContext], str]
    typed: Callable[[PageContext], str | None] = lambda _: None

    def digest(self, context: PageContext) -> str:
        return digest_of(self.now(context))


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
