"""Making the views that the bridge asks for, from originals that stay on the device."""

import logging
from collections.abc import Mapping
from functools import partial

from device.storage.store import DeviceStore
from device.sync.skill_cache import SkillCache
from device.system.process import FULL_SIZE, give_back_memory
from saccade import wire
from saccade.errors import SaccadeError
from saccade.views.interface import read_interface
from saccade.views.render import render, unpack
from saccade.worker import Worker

MOST_PIXELS = 1_500_000  # half an original, so that no order can fetch one
_DEADLINE_S = 20

log = logging.getLogger(__name__)


class OriginalRenderer:
    def __init__(self, store: DeviceStore, replica: SkillCache) -> None:
        self._store = store
        self._replica = replica
        self._worker = Worker("views")

    async def fill(self, want: wire.WantViews) -> wire.RenderedViews:
        """The bridge makes do with its previews for whatever is missing."""
        views: list[wire.RenderedView | None] = [None] * len(want.requests)
        room = wire.MAX_MESSAGE_BYTES - 10_000
        try:
            skill = await self._replica.skill(want.skill, want.bank)
            for place, order in enumerate(want.requests):
                work = partial(self._render, skill.files, order)
                view = await self._worker.call(work, _DEADLINE_S)
                if view and (room := room - len(view.picture or b"")) > 0:
                    views[place] = view
        except (SaccadeError, TimeoutError) as error:
            log.warning("Cannot render a view: %s", str(error) or "it takes too long")
        return wire.RenderedViews(number=want.number, views=views)

    def close(self) -> None:
        self._worker.stop()

    def _render(
        self, files: Mapping[str, str], order: wire.ViewRequest
    ) -> wire.RenderedView | None:
        original = self._store.original(order.id)
        if original is None:
            return None
        with FULL_SIZE:
            give_back_memory()
            return render(unpack(original), read_interface(files).view, order, MOST_PIXELS)
