"""Tone mapping."""

import numpy as np
import pytest

from saccade.hdr import HLG, PQ, to_sdr


@pytest.mark.parametrize(("transfer", "white"), [(HLG, 191), (PQ, 148)])
def test_greys_stay_grey_and_in_order_and_highlights_keep_their_detail(transfer, white):
    ramp = np.arange(256, dtype=np.uint8).repeat(3).reshape(256, 1, 3)
    shown = to_sdr(ramp, transfer)[:, 0].astype(int)
    assert np.ptp(shown, axis=1).max() <= 2
    assert np.diff(shown[:, 1]).min() >= 0
    assert shown[0, 1] == 0
    assert 225 < shown[white, 1] < shown[white + 20, 1] < shown[255, 1]
