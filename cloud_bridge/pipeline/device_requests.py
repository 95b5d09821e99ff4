"""The bridge's requests to the glasses during a turn: for views, and for new photos."""

import asyncio
import itertools
from collections.abc import Callable, Sequence

from cloud_bridge.core.query import Renders
from saccade import wire
from saccade.errors import SaccadeError
from saccade.skills.bank import Bank
from saccade.skills.skill import Skill
from saccade.views.interface import read_interface
from saccade.views.render import changes_pixels

_SPEECH_S = 30  # for what the glasses say before they take a photo


class DeviceRequests:
    """The requests of one turn that wait for the glasses. If one fails, no more are made."""

    def __init__(self, send: Callable[[wire.Reply], None]) -> None:
        self._send = send
        self._numbers = itertools.count()
        self._awaited: dict[int, asyncio.Future[wire.DeviceResponse | None]] = {}
        self._away = False

    async def ask(self, request: wire.DeviceRequest, wait_s: float) -> wire.DeviceResponse | None:
        """Give the request its number, send it, and wait for the response."""
        if self._away:
            return None
        number = next(self._numbers)
        response = self._awaited[number] = asyncio.Future[wire.DeviceResponse | None]()
        self._send(request.model_copy(update={"number": number}))
        try:
            async with asyncio.timeout(wait_s):
                return await response
        except TimeoutError:
            self._away = True
            return None
        finally:
            del self._awaited[number]

    def awaits(self, number: int) -> bool:
        return number in self._awaited and not self._awaited[number].done()

    def receive(self, response: wire.DeviceResponse) -> None:
        if self.awaits(response.number):
            self._awaited[response.number].set_result(response)

    def disconnect(self) -> None:
        self._away = True
        for number in filter(self.awaits, self._awaited):
            self._awaited[number].set_result(None)


class DeviceRenderer:
    """A view renderer that asks the glasses, which render with the skills of the `bank`."""

    def __init__(self, requests: DeviceRequests, long_edge: int, wait_s: float) -> None:
        self.long_edge: int | None = long_edge
        self.bank = Bank([])
        self._requests, self._wait_s = requests, wait_s

    async def render(self, skill: Skill, requests: Sequence[wire.ViewRequest]) -> Renders:
        newest = [*requests[-wire.MAX_VIEWS :]]
        want = wire.WantViews(number=0, bank=self.bank.version, skill=skill.digest, requests=newest)
        response = await self._requests.ask(want, self._wait_s)
        views = response.views if isinstance(response, wire.RenderedViews) else []
        views = views if len(views) == len(newest) else []
        return [*[None] * (len(requests) - len(views)), *views]

    async def crop(self, request: wire.ViewRequest) -> wire.RenderedView | None:
        """The protocol names a skill for every view, so this names one that changes nothing."""
        skill = await asyncio.to_thread(next, filter(_is_plain, self.bank.skills.values()), None)
        return (await self.render(skill, [request]))[0] if skill else None


def _is_plain(skill: Skill) -> bool:
    try:
        view = read_interface(skill.files).view
    except SaccadeError:
        return False
    return not (changes_pixels(view) or view.allow_upscale)


class DeviceCamera:
    """The glasses' camera. Each photo is taken after all that has been sent has been spoken."""

    def __init__(self, requests: DeviceRequests) -> None:
        self._requests = requests

    async def retake(self, wait_s: float) -> bytes | None:
        return await self._take(wire.WantPhoto(number=0, wait_s=wait_s))

    async def preview(self) -> bytes | None:
        return await self._take(wire.WantPhoto(number=0, preview=True))

    async def _take(self, want: wire.WantPhoto) -> bytes | None:
        response = await self._requests.ask(want, want.wait_s + _SPEECH_S)
        return response.picture if isinstance(response, wire.NewPhoto) else None
