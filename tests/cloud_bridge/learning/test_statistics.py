import pytest

from cloud_bridge.learning.scorers import anls
from cloud_bridge.learning.statistics import compare, wilson


def test_the_statistics_give_textbook_values():
    assert anls("Tesco.", "tesko") == 0.8
    assert wilson(5, 10) == pytest.approx((0.2366, 0.7634), abs=1e-4)
    pairs = compare([0] * 8 + [1] * 12, [1] * 8 + [0] + [1] * 11, [*map(str, range(20))])
    assert (pairs.repairs, pairs.regressions, pairs.gain) == (8, 1, 0.35)
    assert pairs.p == pytest.approx(20 / 512)
    assert 0 < pairs.interval[0] < 0.35 < pairs.interval[1]
