import json

import pytest

from tests.support import run


@pytest.mark.models
@pytest.mark.realtime
@pytest.mark.timeout(300)
def test_a_small_fleet_loses_nothing():
    result = run("saccade", "bench", "load", "--devices", 1, "--seconds", 10, "--json")
    (figures,) = json.loads(result.stdout).values()
    assert figures["questions"] >= 2
    assert figures["keyframes"] >= 1
    assert (figures["unsent"], figures["lost"], figures["unanswered"]) == (0, 0, 0)
