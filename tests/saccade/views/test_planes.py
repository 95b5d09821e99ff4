"""`pixel_expr` and `canvas_expr`."""

import numpy as np

from tests.saccade.views.runners import PICTURE, RUNNERS


def test_pixels():
    paint = RUNNERS["pixel_expr"]
    assert (paint("rgb(red, green, blue)") == PICTURE).all()
    assert (paint("rgb(bluen, greenn, redn)") == PICTURE[..., ::-1]).all()
    assert np.abs(paint("255 - g")[..., 0] - (255 - PICTURE.mean(axis=2))).max() <= 0.51
    assert (paint("median(red, size=2)") == paint("rank(red, 2, 0.5)")).all()
    assert (paint("local_max(red, 2)") == paint("rank(red, 2, 1)")).all()
    assert (paint("where(red - 128, 255, 0)") == paint("red > 128")).all()
    marked = RUNNERS["canvas_expr"]("where(dist < 0.1, 255, 0)")
    assert (marked[24, 32, 0], marked[0, 0, 0]) == (255, 0)
