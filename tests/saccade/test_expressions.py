"""The interpreter, and each vocabulary on it."""

import resource
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saccade.views import layout, planes, selection, zoom
from saccade.views.drawing import Box
from saccade.views.language import Expression
from saccade.views.layout import Tile, lay_out
from saccade.views.limits import ViewError, limited
from saccade.views.planes import paint_notes, repaint
from saccade.views.selection import select
from saccade.views.values import HELPERS
from tests.support import ROOT, scene

PICTURE = scene(1, (64, 48))
POOL = [np.full((8, 8, 3), shade, np.uint8) for shade in (10, 10, 200, 190, 190, 0)]
FACTS = {"n": 6, "budget": 3}
TILES = [Tile(scene(n, (300, 200)), n, f"{n} s") for n in (1, 2, 3)]
OPERATORS = ("+", "-", "*", "/", "//", "%", "**", "<", "==", "and", "or", "in")
RUNNERS = {
    selection.VOCABULARY.key: lambda text: select(text, FACTS, lambda: POOL),
    planes.PIXEL.key: lambda text: repaint(text, PICTURE, FACTS),
    planes.CANVAS.key: lambda text: paint_notes(text, PICTURE, [(0.5, 0.5)], FACTS),
    layout.VOCABULARY.key: lambda text: lay_out(text, TILES, TILES[:1], FACTS),
    zoom.VOCABULARY.key: lambda text: zoom.allows(text, FACTS),
}
VOCABULARIES = (
    selection.VOCABULARY,
    planes.PIXEL,
    planes.CANVAS,
    layout.VOCABULARY,
    zoom.VOCABULARY,
)


def programs(vocabulary):
    numbers = ("0", "1", "-1", "2", "0.5", "15", "255", "4096", "1e15", "'red'", "None", "n")
    names = st.sampled_from([*vocabulary.functions, *HELPERS])

    def grow(parts):
        several = st.lists(parts, max_size=4).map(", ".join)
        return st.one_of(
            st.builds("{}({})".format, names, several),
            st.builds("{}({}, {})".format, names, st.sampled_from(vocabulary.variables), several),
            st.builds("({} {} {})".format, parts, st.sampled_from(OPERATORS), parts),
            st.builds("[{}]".format, several),
            st.builds("({} if {} else {})".format, parts, parts, parts),
            st.builds("[{} for n in {}]".format, parts, parts),
            st.builds("({})[{}]".format, parts, parts),
        )

    return st.recursive(st.sampled_from([*numbers, *vocabulary.variables]), grow, max_leaves=8)


def fuzz_under_a_memory_cap():
    """Only a limit of the interpreter's own may stop a program, and never the system's."""
    large = scene(2, (1600, 900))
    repaint("gaussian(lum, 2)", large, {})  # OpenCV starts its threads
    with open("/proc/self/statm") as file:  # noqa: PTH123
        cap = int(file.read().split()[0]) * resource.getpagesize() + 256_000_000
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))

    def survives(run, text):
        try:
            run(text)
        except ViewError as error:
            assert "memory" not in str(error), text  # noqa: PT017

    for vocabulary in VOCABULARIES:

        @settings(max_examples=200, derandomize=True, deadline=None, database=None)
        @given(text=programs(vocabulary), key=st.just(vocabulary.key))
        def check(text, key):
            survives(RUNNERS[key], text)

        check()
    hoard = "\n".join(f"p{i} = rgb(red, green, blue) + {i}" for i in range(40))
    for text in ("median(lum, 15)", "fft_band(rgb(r, gc, b), 0, 1)", f"{hoard}\np1"):
        survives(lambda text: repaint(text, large, {}), text)
    for text in ("[resize(views, 4096) for i in range(99)]", "pad(views, 1e9)", "grid(views * 99)"):
        survives(RUNNERS["layout_expr"], text)


def test_any_program_gives_a_result_or_a_view_error_within_256_mb():
    code = "from tests.saccade.test_expressions import fuzz_under_a_memory_cap as fuzz; fuzz()"
    result = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[-3000:]


@given(st.text(max_size=40), st.sampled_from([*RUNNERS.values()]))
def test_any_text_does_too(text, run):
    with suppress(ViewError):
        assert run(text) is not None


@given(
    st.recursive(
        st.integers(-9, 9).map("({})".format),
        lambda parts: st.one_of(
            st.builds("({} {} {})".format, parts, st.sampled_from([*"+-*<", "and", "or"]), parts),
            st.builds("({} if {} else {})".format, parts, parts, parts),
            st.builds("max({}, abs({}))".format, parts, parts),
        ),
        max_leaves=10,
    )
)
def test_arithmetic_is_pythons(text):
    expression = Expression(text, zoom.VOCABULARY)
    with limited("test"):
        assert expression.run({}) == eval(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("().__class__", "Attribute syntax"),
        ("__import__('os')", "no function named __import__"),
        ("(lambda: 1)()", "Lambda syntax"),
        ("import os\n[0]", "name = value"),
        ("uniform(3", "line 1"),
        ("[9 ** 9 ** 9]", "select_expr"),
        ("range(10 ** 9)", "4,096"),
        ("[0 for a in range(4000) for b in range(4000) if a < 0]", "steps"),
        ("-" * 200 + "1", "nested"),
        ("[99]", "chooses none"),
    ],
)
def test_a_bad_program_is_refused_with_its_cause(text, cause):
    with pytest.raises(ViewError, match=cause):
        RUNNERS["select_expr"](text)


@pytest.mark.parametrize(
    ("text", "chosen"),
    [
        ("", [1, 3, 5]),
        ("topk(motion, 2)", [2, 5]),
        ("union([0], bottomk(bright, 1), [0, 70])", [0, 5]),
        ("last = n - 1\n[i for i in above(bright, 190) if i > 2] + [last]", [3, 4, 5]),
        ("order_by(bright)[:1]", [2]),
        ("a = union(*[[0], [1]])\n  a + (n - 1)", [0, 1, 5]),
        ("range(n)", [1, 3, 5]),
    ],
)
def test_selection(text, chosen):
    assert RUNNERS["select_expr"](text) == chosen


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


@given(st.lists(st.floats(0, 1), min_size=6, max_size=6))
def test_a_widened_box_holds_the_box_and_stays_in_the_frame(numbers):
    (x0, x1), (y0, y1) = sorted(numbers[:2]), sorted(numbers[2:4])
    box = zoom.widened(Box(x0, y0, x1, y1), *numbers[4:])
    assert all(0 <= each <= 1 for each in box)
    assert box.union(Box(x0, y0, x1, y1)) == pytest.approx(box)
    assert min(box.x1 - box.x0, box.y1 - box.y0) >= numbers[5] - 1e-9
