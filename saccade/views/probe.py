"""A trial run of an interface on small pictures, so that a bad one is refused at loading."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np

from saccade.views import zoom
from saccade.views.drawing import Box
from saccade.views.interface import LAYOUT, VIEW, read_interface
from saccade.views.layout import Tile, lay_out
from saccade.views.limits import ViewError
from saccade.views.planes import paint_notes
from saccade.views.render import transform
from saccade.views.selection import select
from saccade.views.steps import run_steps

_FACTS = {"n": 32, "budget": 8, "n_frames": 32, "n_pages": 32, "duration_s": 32, "fps": 1}
_FACTS |= {"width": 64, "height": 64, "n_media": 32, "n_options": 4}


@contextmanager
def _errors_in(file: str) -> Iterator[None]:
    """Put the file's name before any ViewError from the block."""
    try:
        yield
    except ViewError as error:
        raise ViewError(f"{file}: {error}") from error


def zooms_allowed(expression: str) -> int:
    """Count how many of 16 varied requests to zoom a `zoom_gate_expr` allows."""
    return sum(
        zoom.allows(
            expression,
            _FACTS
            | zoom.measures(Box(0, 0, side, side), source, 1024, 1024)
            | {"step": step, "steps_left": 5 - step, "crops_so_far": step},
        )
        for side in (0.05, 0.2, 0.5, 0.9)
        for source in (800, 4000)
        for step in (0, 2)
    )


def probe(files: Mapping[str, str]) -> None:
    """Run each of the interface's expressions once, and raise ViewError if one fails."""
    interface, random = read_interface(files), np.random.default_rng(0)
    view, layout = interface.view, interface.layout
    # From black and still to bright and busy, so that any threshold on a feature is met by one.
    spreads = [(0, 1), (255, 256), *((0, 8 * n) for n in range(3, 33))]
    pool = [random.integers(*spread, (64, 64, 3), np.uint8) for spread in spreads]
    tiles = [Tile(picture, n, f"{n} s") for n, picture in enumerate(pool[-8:], 1)]
    with _errors_in(VIEW):
        select(view.select_expr, _FACTS, lambda: pool)
        transform(pool[-1], view, _FACTS)
        if view.canvas_expr:
            paint_notes(view.canvas_expr, pool[-1], [(0.5, 0.5)], _FACTS)
        zooms_allowed(view.zoom_gate_expr)
    with _errors_in(LAYOUT):
        if layout.layout_expr:
            lay_out(layout.layout_expr, tiles, tiles[-2:], _FACTS)
        run_steps("context_ops", layout.context_ops, tiles, _FACTS)
