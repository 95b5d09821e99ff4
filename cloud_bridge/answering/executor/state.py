"""The state of one question's views, and what each of the model's actions does to it."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from cloud_bridge.answering.executor.actions import MAX_LISTED, Mark, ViewAction
from cloud_bridge.answering.executor.sheets import PlacedMark, compose, finish
from cloud_bridge.answering.executor.sources import View, ViewSources
from cloud_bridge.core.query import Query
from saccade.skills.skill import Skill
from saccade.views import zoom
from saccade.views.drawing import WHOLE, Box
from saccade.views.interface import read_interface
from saccade.views.limits import MAX_ITEMS
from saccade.views.selection import select

_UNION_AREA = 0.6


class ViewState:
    """The views and marks that have been made for one question so far.

    `shown` is what the next request holds, in order, and what an action's numbers refer to.
    """

    def __init__(self, query: Query, skill: Skill, max_pictures: int) -> None:
        self.interface = read_interface(skill.files)
        layout = self.interface.layout
        wanted = MAX_ITEMS if isinstance(most := layout.max_images_per_request, str) else most
        self.cap = min(filter(None, (wanted, max_pictures, skill.images, query.images)))
        self.sources = ViewSources(query, skill, wanted if layout.sheets_only else self.cap)
        self.shown: list[View] = []
        self._overviews: dict[int, View] = {}
        self._requested: list[int] = []  # since the last crop
        self._made: list[View] = []
        self._just_made = 0  # how many of those the last action made
        self._notes: dict[str, PlacedMark] = {}
        self._crops = 0

    @classmethod
    async def open(cls, query: Query, skill: Skill, max_pictures: int) -> Self:
        state = await asyncio.to_thread(cls, query, skill, max_pictures)
        await state._start()
        return state

    async def _start(self) -> None:
        view, sources = self.interface.view, self.sources
        units = await asyncio.to_thread(select, view.select_expr, sources.facts, sources.thumbnails)
        last = len(sources.pool) - 1
        if (photo := sources.pool[last].fresh) and last not in units:  # it is what "this" means
            units = [*units[: int(sources.facts["budget"]) - 1], last]
        if view.focus != "none":
            room = self.cap // 2 if self.interface.layout.keep_overview else self.cap
            focused = [last] if photo else units[-max(room, 1) :]
            self._keep(await sources.fetch([(unit, "focus") for unit in focused]))
        if self.interface.layout.keep_overview or not self._made:
            await self._add_overviews(units)
        await self._arrange()

    async def act(self, action: ViewAction, step: int, steps_left: int) -> str | None:
        """Carry out an action. Return why it did nothing, in words for the model, or None."""
        if action.kind == "zoom":
            refusal = await self._zoom(action, {"step": step, "steps_left": steps_left})
        elif action.kind == "note":
            refusal = self._note(action.marks)
        else:
            refusal = await self._fetch_units(action)
        if refusal is None:
            await self._arrange()
        return refusal

    def locate(self, image: int | None) -> View | None:
        """The view of that number, unless it is a sheet.

        With no number, the newest whole picture.
        """
        if image is None:
            pictures = [view for view in self.shown if view.unit is not None]
            return max(pictures, key=lambda v: (v.kind == "overview", v.unit), default=None)
        view = self.shown[image - 1] if 0 < image <= len(self.shown) else None
        return view if view and view.unit is not None else None

    async def _zoom(self, action: ViewAction, facts: dict[str, float]) -> str | None:
        view, boxes = self.interface.view, []
        for image, box in action.regions[: view.max_crops_per_step]:
            if (on := self.locate(image)) and on.unit is not None:
                boxes.append((on.unit, Box(*on.box.outward(*box[:2]), *on.box.outward(*box[2:]))))
        if not boxes:
            return "That zoom named no image that can be zoomed."
        wants = []
        for unit, box in _merged(boxes) if view.union_crop_for_multi_target else boxes:
            box = zoom.widened(box, view.crop_margin, view.min_crop_frac)
            sizes = self.sources.source_px(unit), self.sources.overview_px(unit)
            known = self.sources.facts | facts | {"crops_so_far": self._crops}
            known |= zoom.measures(box, *sizes, view.crop_long_edge_px)
            if await asyncio.to_thread(zoom.allows, view.zoom_gate_expr, known):
                wants.append((unit, box))
        if not wants:
            return "That zoom was refused, since it would show nothing new."
        self._keep([replace(each, kind="crop") for each in await self.sources.fetch(wants)])
        self._requested = []
        return None

    def _note(self, marks: Sequence[Mark]) -> str | None:
        placed = [(mark, on) for mark in marks if (on := self.locate(mark.image))]
        for mark, on in placed:
            label = mark.id or str(len(self._notes) + 1)
            if on.unit is not None and (label in self._notes or len(self._notes) < MAX_LISTED):
                x, y = on.box.outward(mark.x, mark.y)
                self._notes[label] = PlacedMark(on.unit, x, y, label, mark.text)
        return None if placed else "Those notes named no image that can be marked."

    async def _fetch_units(self, action: ViewAction) -> str | None:
        count = len(self.sources.pool)
        units = [*dict.fromkeys(unit for unit in action.units if 0 <= unit < count)]
        if not units:
            return f"The units are numbered from 0 to {count - 1}."
        if action.kind == "compose":
            views = await self.sources.fetch([(unit, WHOLE) for unit in units[:32]], previews=True)
            self._keep([await asyncio.to_thread(compose, views, self.sources.pool, action.cols)])
            return None
        if {*units} <= {view.unit for view in self.shown if view.kind == "overview"}:
            return "Those units are already shown."
        self._requested = [*dict.fromkeys([*units, *self._requested])][: self.cap]
        self._just_made = 0
        await self._add_overviews(self._requested)
        return None

    async def _add_overviews(self, units: Sequence[int]) -> None:
        new = [unit for unit in units if unit not in self._overviews]
        views = await self.sources.fetch([(unit, WHOLE) for unit in new])
        self._overviews |= zip(new, views, strict=True)

    def _keep(self, views: Sequence[View]) -> None:
        kept = max(self.interface.layout.history_keep_last_n, len(views))
        self._made, self._just_made = [*self._made, *views][-kept:] if kept else [], len(views)
        self._crops += sum(view.kind == "crop" for view in views)

    async def _arrange(self) -> None:
        layout, made = self.interface.layout, self._made[::-1]
        wanted = [*made[: self._just_made], *(self._overviews[unit] for unit in self._requested)]
        if layout.keep_overview or not any(view.kind == "crop" for view in made):
            under = [self._overviews[v.unit] for v in made[:1] if v.unit in self._overviews]
            wanted += [*under, *made, *(v for _, v in sorted(self._overviews.items())[::-1])]
        chosen = [*dict.fromkeys([*wanted, *made])][: int(self.sources.facts["budget"])]
        whole = [view for _, view in sorted(self._overviews.items()) if view in chosen]
        parts = [view for view in self._made if view in chosen]
        ordered = [*whole, *parts] if layout.order == "overview_first" else [*parts, *whole]
        notes = [*self._notes.values()]
        finished = await asyncio.to_thread(finish, ordered, notes, self.interface, self.sources)
        self.shown = finished[-self.cap :]


def _merged(boxes: Sequence[tuple[int, Box]]) -> list[tuple[int, Box]]:
    merged = []
    for unit in dict.fromkeys(unit for unit, _ in boxes):
        around, *others = own = [box for each, box in boxes if each == unit]
        for box in others:
            around = around.union(box)
        merged += [(unit, box) for box in ([around] if around.area < _UNION_AREA else own)]
    return merged
