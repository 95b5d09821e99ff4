"""The interpreter, under every vocabulary."""

import resource
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saccade.views import layout, planes, selection, zoom
from saccade.views.language import Expression
from saccade.views.limits import ViewError, limited
from saccade.views.planes import repaint
from saccade.views.values import HELPERS
from tests.saccade.views.runners import RUNNERS
from tests.support import ROOT, scene

OPERATORS = ("+", "-", "*", "/", "//", "%", "**", "<", "==", "and", "or", "in")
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


@pytest.mark.realtime
def test_any_program_gives_a_result_or_a_view_error_within_256_mb():
    code = f"from {__name__} import fuzz_under_a_memory_cap as fuzz; fuzz()"
    result = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[-3000:]


@given(st.text(max_size=40), st.sampled_from([*RUNNERS.values()]))
def test_any_text_gives_a_result_or_a_view_error(text, run):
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
