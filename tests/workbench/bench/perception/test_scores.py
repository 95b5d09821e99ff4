"""The rules by which the perception benchmark scores an answer."""

import pytest

from workbench.bench.perception.cases import Case
from workbench.bench.perception.rig import Outcome
from workbench.bench.perception.scores import figures


@pytest.mark.parametrize(
    ("figure", "truth", "said", "scores"),
    [
        ("totals", "$6.90", "The total is RM 6.90.", [1, 0]),
        ("totals", "$6.90", "The total is 56.90.", [0, 1]),
        ("totals", "$6.90", "I can't tell from this picture.", [0, 0]),
        ("cut totals", "6.90", "6.90", [1]),
        ("barcodes", "0075720000814", "The barcode is 075720000814.", [1, 0]),
        ("barcodes", "0075720000814", "The barcode is 0075720000815.", [0, 1]),
        ("absent", "", "I haven't seen your keys.", [1]),
        ("absent", "", "I saw what may be your keys just now.", [0]),
    ],
)
def test_an_answer_is_scored(figure, truth, said, scores):
    scored = figures([(Case(figure, "a", "?", truth), Outcome([said], 1))])
    assert [share for share, _ in scored.values()] == scores
