"""The store's bounds and counts."""

import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from device.settings import StoreSettings
from device.storage import store as store_module
from device.storage.store import DeviceStore
from device.system import clock
from saccade import wire
from saccade.errors import SaccadeError


def frame(id, novelty):
    return wire.Keyframe(id=id, at=clock.device_time(), novelty=novelty, picture=bytes(1000))


def question(id):
    return wire.Question(id=id, at=clock.device_time(), speech=bytes(1000), photo=None)


def test_a_full_store_drops_originals_then_the_least_novel_and_counts_them(tmp_path):
    store = DeviceStore(StoreSettings(folder=tmp_path, max_mb=0.0045))
    for id, novelty in zip("abcde", (0.9, 0.1, 0.5, 0.2, 0.8), strict=True):
        store.add_keyframe(frame(id, novelty), bytes(500))
    assert [record.id for record in store.batch(10**6)] == ["e", "d", "c", "a"]
    assert (store.counts()["keyframes_dropped"], store.counts()["originals_dropped"]) == (1, 5)
    for id in "vwxyz":
        store.add_question(question(id))
    assert (store.counts()["keyframes_waiting"], store.counts()["questions_waiting"]) == (0, 5)


def test_past_the_limit_a_new_question_is_refused_and_the_old_are_kept(store, monkeypatch):
    monkeypatch.setattr(store_module, "MAX_WAITING_QUESTIONS", 2)
    store.add_question(question("a"))
    store.add_question(question("b"))
    with pytest.raises(SaccadeError, match="which is the limit"):
        store.add_question(question("c"))
    assert store.waiting_questions() == ["a", "b"]


@given(st.lists(st.one_of(st.floats(0, 1), st.sampled_from(["ask", "send", "restart"]))))
@pytest.mark.slow
def test_every_record_is_waiting_sent_or_counted_as_dropped(steps):
    with tempfile.TemporaryDirectory() as folder:
        settings = StoreSettings(folder=Path(folder), max_mb=0.005)
        store, ids = DeviceStore(settings), []
        for step in steps:
            ids.append(store.new_id())
            if step == "ask":
                store.add_question(question(ids[-1]))
            elif step == "send":
                stored = [record.id for record in store.batch(2500)] * 2
                store.apply_receipt(wire.Receipt(stored=stored, refused={}, bank="b", utc=0))
            elif step == "restart":
                store.database.close()
                store = DeviceStore(settings)
            else:
                store.add_keyframe(frame(ids[-1], step), bytes(700))
        with closing(store.database):
            counts = store.counts()
    fates = sum(counts.get(f"keyframes_{fate}", 0) for fate in ("waiting", "sent", "dropped"))
    assert fates == sum(isinstance(step, float) for step in steps)
    assert counts["questions_waiting"] == steps.count("ask")
    assert counts["bytes_held"] <= 5000 or counts["keyframes_waiting"] == 0
    assert len(set(ids)) == len(ids)


def test_a_photo_keeps_its_question_in_place_and_needs_it_to_be_there(store):
    first, erased = (question(id).model_copy(update={"photo": b"photo"}) for id in "ac")
    store.add_question(question("a"))
    store.add_question(question("b"))
    store.add_photo(first, b"original")
    store.add_photo(erased, b"original")
    assert (store.waiting_questions(), store.question("a")) == (["a", "b"], first)
    assert (store.original("a"), store.original("c")) == (b"original", None)
