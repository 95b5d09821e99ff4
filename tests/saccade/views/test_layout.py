"""`layout_expr`."""

from saccade.views.drawing import Box
from saccade.views.layout import Tile, lay_out
from tests.saccade.views.runners import FACTS, PICTURE, RUNNERS, TILES
from tests.support import scene


def test_layouts():
    def sizes(text):
        return [each.shape[1::-1] for each in RUNNERS["layout_expr"](text)]

    assert sizes("beside(views, gap=10)") == [(920, 200)]
    assert sizes("[stack_v(views, gap=0), crop(crops, 0, 0, 0.5, 1)]") == [(300, 600), (150, 200)]
    assert sizes("views") == []
    assert sizes("beside(*views, label=off, divider=false)") == [(920, 200)]
    crop = Tile(PICTURE, box=Box(0.5, 0.5, 1, 1))
    for text in ("overlay(views)", "overlay(views, boxes=crops)", "overlay(views, [.5, .5, 1, 1])"):
        (outlined,) = lay_out(text, [TILES[0], crop], [crop], FACTS)
        assert outlined[100, 200].tolist() == [0, 0, 255]
    picked = lay_out("grid(pick(views, 2), label=times)", TILES, [], FACTS)
    assert (picked[0] == lay_out("grid(views, label=times)", TILES[2:], [], FACTS)[0]).all()
    (folded,) = lay_out("fold(views)", [Tile(scene(1, (200, 800)))], [], FACTS)
    assert 0.9 < folded.shape[0] / folded.shape[1] < 1.1
