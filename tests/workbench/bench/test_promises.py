"""A short run of the state machine that checks the promises about a wearer's data."""

import pytest

from saccade.database import Database
from workbench.bench.promises import run

pytestmark = pytest.mark.slow


def test_no_promise_is_broken():
    counts = run.measure(600, first_seed=1)
    assert counts.keys() >= {"uploads", "erasures", "restores", "pairings", "kills"}


def test_an_erasure_that_leaves_a_copy_is_caught(monkeypatch):
    monkeypatch.setattr(Database, "scrub", lambda database: None)
    with pytest.raises(AssertionError, match="still has"):
        run.measure(5000, first_seed=1)
