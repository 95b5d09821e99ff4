"""The renderer of views from originals that are on this machine."""

import asyncio
import math
from collections.abc import Callable, Sequence
from concurrent.futures import Executor

from cloud_bridge.core.images import PHOTO_THREAD, WORKING_EDGE
from cloud_bridge.core.query import Renders
from saccade import wire
from saccade.pictures import Pixels
from saccade.skills.skill import Skill
from saccade.views.interface import ViewSpec, read_interface
from saccade.views.render import decode_picture, render


class LocalRenderer:
    """A view renderer for originals that are on this machine, such as a benchmark's files."""

    long_edge: int | None = None

    def __init__(
        self,
        load: Callable[[str], Pixels | None],
        threads: Executor | None = None,
        most_pixels: float = math.inf,
    ) -> None:
        self._load, self._threads, self._most_pixels = load, threads, most_pixels

    @classmethod
    def of_attached(cls, id: str, original: bytes) -> "LocalRenderer":
        """A renderer for one large photo, which is decoded only while a view is cut from it."""
        return cls(
            lambda wanted: decode_picture(original) if wanted == id else None,
            PHOTO_THREAD,
            WORKING_EDGE**2,
        )

    async def render(self, skill: Skill, requests: Sequence[wire.ViewRequest]) -> Renders:
        view = (await asyncio.to_thread(read_interface, skill.files)).view
        return [await self._render(view, request) for request in requests]

    async def crop(self, request: wire.ViewRequest) -> wire.RenderedView | None:
        return await self._render(ViewSpec(), request)

    async def _render(self, view: ViewSpec, request: wire.ViewRequest) -> wire.RenderedView | None:
        def cut() -> wire.RenderedView | None:
            source = self._load(request.id)
            return None if source is None else render(source, view, request, self._most_pixels)

        return await asyncio.get_running_loop().run_in_executor(self._threads, cut)
