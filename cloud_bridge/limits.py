"""The limits on a request's size and rate. Past one, it is refused at once or waits in line."""

import asyncio
import math
import time
from collections import Counter, OrderedDict, deque
from collections.abc import AsyncIterator, Callable, Hashable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from weakref import WeakValueDictionary

from aiohttp import web

from cloud_bridge.settings import ServerSettings
from cloud_bridge.storage.devices import Caller

BODY_DEADLINE_S = 100
POSTS_AT_ONCE = 16
EXPORTS_AT_ONCE = 1
UPLOADS_AT_ONCE = 50  # for the whole bridge; more would wait until their glasses had given up
LARGE_BODIES_AT_ONCE = 3
LINE_DEADLINE_S = 120
SIGN_INS_PER_MINUTE = 10
_CALLERS_KNOWN = 20_000


def _too_many(what: str, wait_s: float) -> web.HTTPTooManyRequests:
    seconds = str(max(math.ceil(wait_s), 1))
    return web.HTTPTooManyRequests(
        text=f"too many {what}: try again in {seconds} s\n", headers={"Retry-After": seconds}
    )


class RateLimit:
    """A limit of so many events in any minute, for each caller."""

    def __init__(self, what: str, most: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._what, self._most, self._clock = what, most, clock
        self._times: OrderedDict[Hashable, deque[float]] = OrderedDict()

    def count(self, caller: Hashable) -> None:
        now, times = self._clock(), self._times.setdefault(caller, deque())
        self._times.move_to_end(caller)
        if len(self._times) > _CALLERS_KNOWN:
            self._times.popitem(last=False)
        while times and now - times[0] >= 60:
            times.popleft()
        if len(times) >= self._most:
            raise _too_many(self._what, times[0] + 60 - now)
        times.append(now)


class ConcurrencyLimit:
    """A limit of so many operations at once, for each caller."""

    def __init__(self, what: str, most: int) -> None:
        self._what, self._most = what, most
        self._open: Counter[Hashable] = Counter()

    @contextmanager
    def hold(self, caller: Hashable) -> Iterator[None]:
        if self._open[caller] >= self._most:
            raise _too_many(f"{self._what} at once", 2)
        self._open[caller] += 1
        try:
            yield
        finally:
            self._open[caller] -= 1
            if not self._open[caller]:
                del self._open[caller]


class WaitingLine:
    """A limit of so many operations at once, and one for each wearer, past which they wait.

    So a wearer with a slow link holds up no other.
    """

    def __init__(self, what: str, most: int) -> None:
        self._what, self._places = what, asyncio.Semaphore(most)
        self._own = WeakValueDictionary[str, asyncio.Lock]()

    @asynccontextmanager
    async def place(self, wearer: str) -> AsyncIterator[None]:
        async with AsyncExitStack() as held:
            try:
                async with asyncio.timeout(LINE_DEADLINE_S):
                    await held.enter_async_context(self._own.setdefault(wearer, asyncio.Lock()))
                    await held.enter_async_context(self._places)
            except TimeoutError:
                raise _too_many(f"{self._what} at once", 10) from None
            yield


class Limits:
    """All of a bridge's limits on rate and concurrency."""

    def __init__(self, settings: ServerSettings, full: Callable[[], bool]) -> None:
        self.requests = RateLimit("requests", settings.requests_per_minute)
        self.sign_ins = RateLimit("tries to sign in", SIGN_INS_PER_MINUTE)
        self.posts = ConcurrencyLimit("requests", POSTS_AT_ONCE)
        self.exports = ConcurrencyLimit("exports", EXPORTS_AT_ONCE)
        self.uploads = ConcurrencyLimit("uploads", UPLOADS_AT_ONCE)
        self.large_bodies = WaitingLine("large requests", LARGE_BODIES_AT_ONCE)
        self._questions = RateLimit("questions", settings.questions_per_minute)
        self._full = full

    def admit_question(self, caller: Caller) -> None:
        if self._full():
            raise _too_many("questions", 9)
        self._questions.count(caller)


async def read_body(request: web.Request, most_bytes: int) -> bytes:
    """Read a request's body, up to a size. One that says that it is too large is refused unread."""
    too_large = web.HTTPRequestEntityTooLarge(
        most_bytes, text=f"the request is over its limit of {most_bytes:,} bytes\n"
    )
    if (request.content_length or 0) > most_bytes:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_DEADLINE_S):
            async for piece in request.content.iter_chunked(65_536):
                body += piece
                if len(body) > most_bytes:
                    raise too_large
    except (TimeoutError, ConnectionError, web.RequestPayloadError) as error:
        raise web.HTTPRequestTimeout(text="the request did not arrive whole\n") from error
    return bytes(body)
