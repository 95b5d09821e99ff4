import json

import pytest

from tests.support import run


@pytest.mark.models
@pytest.mark.realtime
@pytest.mark.timeout(400)
def test_a_short_soak_loses_nothing():
    result = run("saccade", "bench", "soak", "--hours", 0.4, "--kills", 4, "--json")
    figures = json.loads(result.stdout)
    assert result.returncode == 0, figures
    assert sum(figures["kills"].values()) == 4
    assert figures["records"]["questions"]["arrived"] > 0
    assert figures["tracebacks"] == 0
