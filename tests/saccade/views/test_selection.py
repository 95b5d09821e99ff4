"""`select_expr`."""

import pytest

from tests.saccade.views.runners import RUNNERS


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
