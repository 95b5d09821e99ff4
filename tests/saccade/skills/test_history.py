"""The bank's versions in a database."""

import pytest

from saccade.database import Database
from saccade.errors import SaccadeError
from saccade.skills import history
from saccade.skills.bank import Bank, apply_changes
from tests.support import skill


def test_changes_that_do_not_add_up_leave_the_cache_as_it_was(tmp_path):
    old, new = Bank([skill("aa")]), Bank([skill("bb"), skill("cc")])
    cache = history.BankHistory(Database(tmp_path / "r.db", history.schema), 1)
    cache.change(lambda _: old, "first")
    changes = new.changes_since(old)
    half = changes.model_copy(update={"added": changes.added[:1]})
    with pytest.raises(SaccadeError, match="do not add up"):
        cache.change(lambda current: apply_changes(current, half), "cut")
    assert cache.current().version == old.version
    cache.change(lambda current: apply_changes(current, changes), "whole")
    reopened = history.BankHistory(Database(tmp_path / "r.db", history.schema), 1)
    assert (reopened.current().skills, reopened.get(old.version)) == (new.skills, None)
