import numpy as np
import pytest

from saccade.views import regions
from tests.support import held_label


@pytest.mark.parametrize("focus", ["text", "detail"])
def test_the_label_is_found_from_the_pixels(focus):
    box = np.array(regions.find(held_label(), focus)) * [2304, 1296, 2304, 1296]
    assert box == pytest.approx([1510, 510, 1750, 750], abs=40)
    assert regions.find(np.full_like(held_label(), 90), focus) is None
