"""The renderers of views from originals: on the glasses, or on this machine."""

import asyncio
import itertools
from collections.abc import Callable, Sequence

from cloud_bridge.core.query import Renders
from saccade import wire
from saccade.pictures import Pixels
from saccade.skills.skill import Skill
from saccade.views.interface import read_interface
from saccade.views.render import render


class LocalRenderer:
    """A view renderer for originals that are on this machine, such as a benchmark's files."""

    long_edge: int | None = None

    def __init__(self, load: Callable[[str], Pixels | None]) -> None:
        self._load = load

    async def render(self, skill: Skill, requests: Sequence[wire.ViewRequest]) -> Renders:
        def one(request: wire.ViewRequest) -> wire.RenderedView | None:
            source = self._load(request.id)
            return None if source is None else render(source, view, request)

        view = (await asyncio.to_thread(read_interface, skill.files)).view
        return [await asyncio.to_thread(one, request) for request in requests]


class DeviceRenderer:
    """A view renderer that asks the glasses, for one turn. If they fail once, it stops waiting."""

    def __init__(self, long_edge: int, wait_s: float, send: Callable[[wire.Reply], None]) -> None:
        self.long_edge: int | None = long_edge
        self.bank = ""
        self._wait_s = wait_s
        self._send = send
        self._numbers = itertools.count()
        self._awaited: dict[int, asyncio.Future[Renders]] = {}
        self._away = False

    async def render(self, skill: Skill, requests: Sequence[wire.ViewRequest]) -> Renders:
        views: Renders = []
        if not self._away:
            number, newest = next(self._numbers), [*requests[-wire.MAX_VIEWS :]]
            reply = self._awaited[number] = asyncio.get_running_loop().create_future()
            self._send(
                wire.WantViews(number=number, bank=self.bank, skill=skill.digest, requests=newest)
            )
            try:
                async with asyncio.timeout(self._wait_s):
                    views = await reply
            except TimeoutError:
                self._away = True
            finally:
                del self._awaited[number]
            views = views if len(views) == len(newest) else []
        return [*[None] * (len(requests) - len(views)), *views]

    def awaits(self, number: int) -> bool:
        return number in self._awaited and not self._awaited[number].done()

    def receive(self, reply: wire.RenderedViews) -> None:
        if self.awaits(reply.number):
            self._awaited[reply.number].set_result(reply.views)

    def disconnect(self) -> None:
        self._away = True
        for number in self._awaited:
            self.receive(wire.RenderedViews(number=number, views=[]))
