"""The declarations of how each table is erased and exported."""

import pytest

from device.storage.schema import TABLES, Erasable, Kept
from saccade import wire
from tests.device.support import at, erasure
from tests.support import keyframe

ERASABLE = [name for name, table in TABLES.items() if isinstance(table, Erasable)]


def rows(store, name):
    with store.database.read() as db:
        return list(db[name].rows)


def ids(store, name):
    return {row["id"] for row in rows(store, name)}


@pytest.fixture
def full(store):
    """A store whose erasable tables each have a row from second 100, and one from second 900."""
    for t in (100, 900):
        store.add_keyframe(keyframe(f"sent{t}", at=at(t)), b"original")
        store.apply_receipt(wire.Receipt(stored=[f"sent{t}"], refused={}, bank="b", utc=0))
        store.add_keyframe(keyframe(f"unsent{t}", at=at(t)), b"original")
        asked = wire.Question(id=f"asked{t}", at=at(t), speech=b"speech", photo=None)
        store.add_question(asked)
        store.add_photo(asked, b"original")
        timer = wire.Reminder(id=f"timer{t}", at=at(t), kind="timer", schedule={"after_s": 60})
        store.save_reminders([timer], new=True)
    for name in ERASABLE:
        assert {row["t"] for row in rows(store, name)} == {100, 900}, f"put rows in {name} here"
    return store


def test_every_table_has_a_declaration_and_every_declaration_a_table(store):
    with store.database.read() as db:
        assert {*db.table_names()} == {*TABLES}
    assert all(table.export for table in TABLES.values())
    assert all(table.why for table in TABLES.values() if isinstance(table, Kept))


def test_no_table_with_pictures_or_speech_is_declared_as_kept(store):
    with store.database.read() as db:
        with_bytes = {table.name for table in db.tables if bytes in table.columns_dict.values()}
    assert with_bytes == {*ERASABLE}


@pytest.mark.parametrize("by", ["wearer", "owner"])
@pytest.mark.parametrize(("end", "left"), [(500, {900}), (1000, set())])
def test_an_erasure_takes_its_time_range_out_of_every_erasable_table(full, by, end, left):
    if by == "wearer":
        full.erase(erasure(end, end))
    else:
        deletion = wire.Deletion(id="forget", start=5000, end=5000 + end).as_erasure()
        full.erasures.follow(
            [deletion], wire.ErasureUpdate(erasures=[deletion], cursor="c", boots={"b": 5000})
        )
    for name in ERASABLE:
        assert {row["t"] for row in rows(full, name) if row["id"] != "forget"} == left, name
    assert ("forget" in ids(full, "outbox")) == (by == "wearer")


def test_retention_empties_the_tables_that_expire_and_spares_an_erasure(full):
    full.erase(erasure(10, 10))
    full.expire(at(1e9), None)
    assert {name for name in ERASABLE if ids(full, name) - {"forget"}} == {"questions", "reminders"}
    assert ids(full, "outbox") == {"forget"}
