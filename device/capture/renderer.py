"""The renderer of the views that the bridge asks for, from originals that stay on the device."""

import logging
from collections.abc import Mapping
from functools import partial

from device.storage.store import DeviceStore
from device.sync.skill_cache import SkillCache
from device.system.process import FULL_SIZE, give_back_memory
from saccade import wire
from saccade.errors import SaccadeError
from saccade.skills.skill import Skill
from saccade.views.interface import read_interface
from saccade.views.render import decode_picture, render
from saccade.worker import Worker

MAX_PIXELS = 1_500_000  # half an original, so that no request can fetch one
_DEADLINE_S = 20

log = logging.getLogger(__name__)


class OriginalRenderer:
    """The part that renders a skill's views from the originals, on a thread of its own."""

    def __init__(self, store: DeviceStore, skills: SkillCache) -> None:
        self._store = store
        self._skills = skills
        self._worker = Worker("views")

    async def render(
        self, in_memory: Mapping[str, bytes], want: wire.WantViews
    ) -> wire.RenderedViews:
        """Render what can be rendered. For the rest, the bridge uses its previews.

        `in_memory` has the originals that are not in the store, by their ids.
        """
        views: list[wire.RenderedView | None] = [None] * len(want.requests)
        bytes_left = wire.MAX_MESSAGE_BYTES - 10_000
        try:
            skill = await self._skills.skill(want.skill, want.bank)
            for place, request in enumerate(want.requests):
                work = partial(self._render_one, skill, request, in_memory.get(request.id))
                view = await self._worker.call(work, _DEADLINE_S)
                if view and (bytes_left := bytes_left - len(view.picture or b"")) > 0:
                    views[place] = view
        except (SaccadeError, TimeoutError) as error:
            log.warning("Cannot render a view: %s", str(error) or "it takes too long")
        return wire.RenderedViews(number=want.number, views=views)

    def close(self) -> None:
        self._worker.stop()

    def _render_one(
        self, skill: Skill, request: wire.ViewRequest, original: bytes | None
    ) -> wire.RenderedView | None:
        original = original or self._store.original(request.id)
        if original is None:
            return None
        with FULL_SIZE:
            give_back_memory()
            picture = decode_picture(original)
            return render(picture, read_interface(skill.files).view, request, MAX_PIXELS)
