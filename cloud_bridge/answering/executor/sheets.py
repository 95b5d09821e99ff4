"""The drawing of the model's marks on views, and of contact sheets of several views."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2

from cloud_bridge.answering.executor.sources import View, ViewSources
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.images import pixels_of
from saccade import pictures
from saccade.pictures import Pixels
from saccade.views import drawing
from saccade.views.drawing import Box
from saccade.views.interface import Interface
from saccade.views.layout import MAX_TILES, Tile, lay_out, sheet
from saccade.views.limits import limited
from saccade.views.planes import paint_notes
from saccade.views.render import encode_view
from saccade.views.selection import evenly
from saccade.views.steps import run_steps

_COMPOSED_PX = 1536


@dataclass(frozen=True)
class PlacedMark:
    """A mark at its place on the source picture, so that it shows on every view of that."""

    unit: int
    x: float
    y: float
    label: str
    text: str


def _tile(view: View, number: int, pool: Sequence[Evidence], long_edge: int = 4096) -> Tile:
    time = "" if view.unit is None else pool[view.unit].moment
    box = view.box if view.kind == "crop" else None
    return Tile(pictures.fit(pixels_of(view.picture), long_edge), number, time, view.unit, box)


def _sheet(picture: Pixels, views: Sequence[View]) -> View:
    units = {unit for view in views for unit in view.units}
    origin = "original" if any(view.origin == "original" for view in views) else views[0].origin
    return View("sheet", encode_view(picture), origin=origin, of=tuple(sorted(units)))


def compose(views: Sequence[View], pool: Sequence[Evidence], cols: int | None) -> View:
    tiles = [_tile(view, view.unit or 0, pool, _COMPOSED_PX // 2) for view in views]
    with limited("compose"):
        across = cols and min(max(cols, 1), len(tiles))
        return _sheet(sheet(tiles, across, 8, "times", _COMPOSED_PX)[0].picture, views)


def finish(
    views: Sequence[View], notes: Sequence[PlacedMark], interface: Interface, sources: ViewSources
) -> list[View]:
    layout = interface.layout
    views = [_marked(view, views, notes, interface, sources) for view in views]
    if layout.layout_expr:
        views, tiles = _tiled(views, sources)
        crops = [tile for tile in tiles if tile.box]
        made = lay_out(layout.layout_expr, tiles, crops, sources.facts)[-16:]
        sheets = [_sheet(picture, views) for picture in made]
        views = sheets if sheets and layout.sheets_only else [*views, *sheets]
    if layout.context_ops:
        views, tiles = _tiled(views, sources)
        made = run_steps("context_ops", layout.context_ops, tiles, sources.facts)
        views = [_sheet(picture, views) for picture in made]
    return views


def _tiled(views: Sequence[View], sources: ViewSources) -> tuple[list[View], list[Tile]]:
    kept = evenly(views, MAX_TILES)
    edge = round(6000 / len(kept) ** 0.5)  # 36 million pixels in all
    return kept, [_tile(view, number, sources.pool, edge) for number, view in enumerate(kept, 1)]


def _marked(
    view: View,
    others: Sequence[View],
    notes: Sequence[PlacedMark],
    interface: Interface,
    sources: ViewSources,
) -> View:
    placed = [(note, view.box.inward(note.x, note.y)) for note in notes if note.unit == view.unit]
    boxes: list[Box] = []
    if view.kind == "overview" and interface.layout.annotate_overview_boxes:
        boxes = [each.box for each in others if each.kind == "crop" and each.unit == view.unit]
    if not (placed or boxes):
        return view
    picture, canvas = pixels_of(view.picture), interface.view.canvas_expr
    if placed and canvas:
        picture = paint_notes(canvas, picture, [point for _, point in placed], sources.facts)
    with limited("the notes"):
        picture = drawing.outlined(picture, boxes)
    radius = max(4, min(picture.shape[:2]) // 60)
    for note, point in placed:
        if all(0 <= each <= 1 for each in point):
            x, y = drawing.at(picture, *point)
            if not canvas:
                cv2.circle(picture, (x, y), radius, drawing.COLOURS["magenta"], 2)
            label = f"{note.label} {note.text[:12]}".strip()
            drawing.write(picture, label, (x + radius, y + radius), max(2 * radius, 16))
    return replace(view, picture=encode_view(picture))
