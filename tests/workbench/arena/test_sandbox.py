"""The arena on a machine without bubblewrap."""

import pytest

from tests.fakes.worker import diligent
from tests.support import assert_one_line


@pytest.mark.realtime
@pytest.mark.models
def test_without_bubblewrap_it_refuses_unless_told(arena, model, pantry, tmp_path):
    model.script, bare = diligent, {"PATH": str(tmp_path)}
    assert_one_line(arena(pantry, env=bare), "bubblewrap is missing", "--no-sandbox")
    assert model.requests == []
    assert arena(pantry, "--no-sandbox", env=bare).figures["micro"] == 1
