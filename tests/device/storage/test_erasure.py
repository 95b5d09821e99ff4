"""Erasure and retention on the device."""

from unittest.mock import Mock

import pytest

from saccade.errors import SaccadeError
from tests.device.support import at, erasure
from tests.support import (
    column,
    files_under,
    keyframe,
    question,
    traces,
)

DAY = 86_400


@pytest.mark.parametrize(
    ("off_s", "left"), [(None, ["a0"]), (100, ["a0", "a1"]), (9000, ["a0", "a1", "a2"])]
)
def test_an_erasure_reaches_back_over_a_restart(store, off_s, left):
    store.expire(at(0, "a"), None if off_s is None else 1000)
    for number, t in enumerate((100, 550, 1000)):
        store.add_keyframe(keyframe(f"a{number}", at=at(t, "a")), b"")
    store.expire(at(0), None)
    spoken = 2060 + (off_s or 0)
    store.erase(erasure(60, 600, utc=(spoken - 600, spoken)))
    assert sorted(column(store.database.path, "SELECT id FROM originals")) == left


def test_the_device_keeps_a_week_and_any_question(store):
    store.expire(at(0, "a"), 0)
    store.add_keyframe(keyframe("old", at=at(10, "a")), b"")
    store.add_keyframe(keyframe("new", at=at(2 * DAY, "a")), b"")
    store.add_question(question("q", at(10, "a")))
    store.expire(at(60), None)
    assert store.counts()["keyframes_waiting"] == 2
    store.expire(at(60), 8 * DAY)
    assert column(store.database.path, "SELECT id FROM originals") == ["new"]
    assert ([each.id for each in store.batch(1e9)], store.waiting_questions()) == (["new"], ["q"])


def test_an_erasure_reaches_a_card_that_works_again(store, monkeypatch):
    secret = keyframe("secret", at=at(10))
    store.add_keyframe(secret, b"")
    store.database._recover(OSError("the card is full"))
    monkeypatch.setattr("device.storage.database.Database", Mock(side_effect=OSError("I/O error")))
    with pytest.raises(SaccadeError, match="still holds"):
        store.erase(erasure(20, 60))
    store.database._return_to_card()
    assert [each.kind for each in store.batch(1e9)] == ["erasure"]
    assert traces(secret.picture)[0] not in files_under(store.database.path.parent)
