"""Small inputs, and a way to run each kind of expression on them."""

import numpy as np

from saccade.views import layout, planes, selection, zoom
from saccade.views.layout import Tile, lay_out
from saccade.views.planes import paint_notes, repaint
from saccade.views.selection import select
from tests.support import scene

PICTURE = scene(1, (64, 48))
POOL = [np.full((8, 8, 3), shade, np.uint8) for shade in (10, 10, 200, 190, 190, 0)]
FACTS = {"n": 6, "budget": 3}
TILES = [Tile(scene(n, (300, 200)), n, f"{n} s") for n in (1, 2, 3)]
RUNNERS = {
    selection.VOCABULARY.key: lambda text: select(text, FACTS, lambda: POOL),
    planes.PIXEL.key: lambda text: repaint(text, PICTURE, FACTS),
    planes.CANVAS.key: lambda text: paint_notes(text, PICTURE, [(0.5, 0.5)], FACTS),
    layout.VOCABULARY.key: lambda text: lay_out(text, TILES, TILES[:1], FACTS),
    zoom.VOCABULARY.key: lambda text: zoom.allows(text, FACTS),
}
