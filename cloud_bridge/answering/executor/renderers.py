"""The renderer of views from originals that are on this machine."""

import asyncio
from collections.abc import Callable, Sequence

from cloud_bridge.core.query import Renders
from saccade import wire
from saccade.pictures import Pixels
from saccade.skills.skill import Skill
from saccade.views.interface import ViewSpec, read_interface
from saccade.views.render import render


class LocalRenderer:
    """A view renderer for originals that are on this machine, such as a benchmark's files."""

    long_edge: int | None = None

    def __init__(self, load: Callable[[str], Pixels | None]) -> None:
        self._load = load

    async def render(self, skill: Skill, requests: Sequence[wire.ViewRequest]) -> Renders:
        view = (await asyncio.to_thread(read_interface, skill.files)).view
        return [await asyncio.to_thread(self._render, view, request) for request in requests]

    async def crop(self, request: wire.ViewRequest) -> wire.RenderedView | None:
        return await asyncio.to_thread(self._render, ViewSpec(), request)

    def _render(self, view: ViewSpec, request: wire.ViewRequest) -> wire.RenderedView | None:
        source = self._load(request.id)
        return None if source is None else render(source, view, request)
