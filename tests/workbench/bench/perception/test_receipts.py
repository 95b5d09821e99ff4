"""The receipts that the reader is measured on."""

import json

import cv2
import numpy as np
import pytest

from saccade.errors import SaccadeError
from tests.support import ROOT
from workbench.bench.perception.receipts import (
    ScannedReceipt,
    hold_up,
    load_receipts,
    share_of_words,
)

ROOMS = ROOT / "workbench/sample/scene.mp4"


@pytest.fixture
def scan(tmp_path):
    """A scan that is blue above its total, and red from there down."""
    paper = np.full((600, 240, 3), (255, 0, 0), np.uint8)
    paper[400:] = 0, 0, 255
    cv2.imwrite(str(tmp_path / "a.png"), paper)
    return tmp_path / "a.png"


@pytest.mark.slow
def test_a_folder_is_loaded(scan):
    question = {"image": scan.name, "field": "total", "answer": "$9.00"}
    (scan.parent / "questions.jsonl").write_text(json.dumps(question))
    (scan.parent / "lines").mkdir()
    rows = ["0,10,9,10,9,20,0,20,TEA, 19.00", "0,402,9,400,9,420,0,420,TOTAL 9.00"]
    (scan.parent / "lines/a.csv").write_text("\n".join(rows))
    expected = ScannedReceipt("a", scan, "TEA, 19.00\nTOTAL 9.00", "$9.00", 400, [])
    assert load_receipts(scan.parent, ROOMS) == [expected]


def test_a_folder_of_something_else_is_refused(tmp_path):
    with pytest.raises(SaccadeError, match=r"questions\.jsonl"):
        load_receipts(tmp_path, ROOMS)


@pytest.mark.slow
@pytest.mark.parametrize("turns", range(4))
def test_the_total_is_out_of_the_photo_only_if_it_is_cut_off(scan, turns):
    receipt = ScannedReceipt("a", scan, "", "9.00", 400, [np.zeros((9, 16, 3), np.uint8)])
    whole, cut = ((hold_up(receipt, turns, 0, each) > 200).sum((0, 1)) for each in (False, True))
    assert whole[2] / whole[0] == pytest.approx(0.5, abs=0.02)
    assert cut[0] > 0.95 * whole[0]
    assert cut[2] == 0


def test_each_true_word_counts_once():
    assert share_of_words("TEA 9.00 TOTAL: 9.00", "Total, 9.00 tea tea 9 00") == 0.75
