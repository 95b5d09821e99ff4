"""The checks that stop a form from acting twice, or on something that has since changed.

Each form carries `once`, a random id, and `digest`, a hash of the thing that it was shown with.
"""

import asyncio
import difflib
import hashlib
import time
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from aiohttp import web

from saccade.errors import SaccadeError

_FORMS_KEPT = 1000
_REPLY_KEPT_S = 600
_WAIT_S = 120


class StaleForm(SaccadeError):
    """The refusal of an old form. `difference` is what it would do to the thing as it now is."""

    def __init__(self, message: str, difference: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.difference = difference


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]


def difference(now: str, typed: str) -> list[str]:
    """A unified diff, without its two lines of file names."""
    return [*difflib.unified_diff(now.splitlines(), typed.splitlines(), lineterm="")][2:]


@dataclass(frozen=True)
class _Outcome:
    """The result of a form: its reply, and the digest of the thing that it acted on, afterwards."""

    form: str
    reply: web.Response
    digest: str
    at: float


@dataclass
class SentForms:
    """The forms of one owner that have acted, each known by a hash of all of its fields.

    Only the last one's reply is kept, and not for long, since it may hold a new token.
    """

    _acted: deque[str] = field(default_factory=lambda: deque(maxlen=_FORMS_KEPT))
    _last: _Outcome | None = None
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    @asynccontextmanager
    async def in_turn(self) -> AsyncIterator[None]:
        """Wait for the form before, which may be the first tap of two."""
        try:
            async with asyncio.timeout(_WAIT_S):
                await self._lock.acquire()
        except TimeoutError as error:
            raise web.HTTPServiceUnavailable(text="your last change is still being made") from error
        try:
            yield
        finally:
            self._lock.release()

    def has_acted(self, form: str) -> bool:
        return form in self._acted

    def add(self, form: str, reply: web.Response, digest: str) -> None:
        self._acted.append(form)
        self._last = _Outcome(form, reply, digest, time.monotonic())

    def reply_again(self, form: str, digest: str) -> web.Response | None:
        """The reply that this form had, if that is still true: nothing has been done since."""
        last = self._last
        if not last or (last.form, last.digest) != (form, digest):
            return None
        if time.monotonic() - last.at > _REPLY_KEPT_S:
            return None
        return web.Response(
            body=last.reply.body, status=last.reply.status, headers=_own(last.reply)
        )


def _own(reply: web.Response) -> dict[str, str]:
    """A reply's headers, without those that the server adds as it sends it."""
    return {key: reply.headers[key] for key in ("Location", "Content-Type") if key in reply.headers}


SENT_FORMS = web.AppKey("sent_forms", defaultdict[str, SentForms])
"""By wearer."""
