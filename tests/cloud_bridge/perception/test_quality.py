"""Dark and blurred photos."""

import cv2
import numpy as np
import pytest
from skimage import data

from cloud_bridge.perception.quality import photo_warning
from saccade import pictures


@pytest.mark.parametrize("name", ["coffee", "chelsea", "astronaut", "rocket"])
def test_a_dark_or_blurred_photo_is_named_and_a_good_one_is_not(name):
    good = np.ascontiguousarray(getattr(data, name)()[..., ::-1])
    spoilt = (
        good,
        good // 8,
        cv2.blur(good, (21, 1)),
        cv2.GaussianBlur(good, (0, 0), 4),
        good * 0 + 200,
    )
    flaws = [photo_warning(pictures.photo(each)) for each in spoilt]
    kinds = [[word for word in ("dark", "blurred") if word in flaw] for flaw in flaws]
    assert kinds == [[], ["dark"], ["blurred"], ["blurred"], []]
