"""Each table's declaration of erasure and export, checked on data that uses every table."""

import io
import time
import zipfile
from contextlib import closing
from fnmatch import fnmatch

import pytest

from cloud_bridge.core.times import Moment
from cloud_bridge.core.watch import StandingWatch, StoredAnnouncement, WatchTarget
from cloud_bridge.privacy.erasure import delete, delete_everything
from cloud_bridge.privacy.export import export
from cloud_bridge.seeds import seed_bank
from cloud_bridge.settings import StorageSettings
from cloud_bridge.storage.devices import FILE_NAME, DeviceRegistry
from cloud_bridge.storage.wearers import Wearer
from saccade import wire
from tests.compatibility.support import select, tables, unzip


@pytest.fixture
def wearer(tmp_path):
    data = unzip("bridge", tmp_path)
    with closing(Wearer(data / "wearers/ada.db", StorageSettings())) as wearer:
        add_what_the_first_release_lacked(wearer)
        yield wearer


def add_what_the_first_release_lacked(wearer):
    at, target = wire.DeviceTime(boot="b", t=1), WatchTarget("keys", "your keys", is_text=False)
    timer = wire.Reminder(id="timer", at=at, kind="timer", schedule={"after_s": 60})
    wearer.reminders.replace("ada", [(timer, Moment(1000))], now=1000)
    wearer.watches.add(StandingWatch(id="w", at=at, utc=1, certain=True, expires=9, target=target))
    wearer.announcements.add(StoredAnnouncement(id="a", text="Hello", made=1000, expires=2000))


def declared(wearer):
    return [table for store in wearer.stores for table in store.tables]


def names_in(path):
    """Without SQLite's own tables, the list of migrations, and the insides of a text index."""
    rows = select(path, "SELECT name FROM pragma_table_list WHERE type IN ('table', 'virtual')")
    return sorted(row["name"] for row in rows if not row["name"].lstrip("_").startswith("sqlite_"))


def in_use(wearer):
    return {name for name, rows in tables(wearer.database.path).items() if rows}


def test_every_table_has_one_declaration(tmp_path):
    with closing(Wearer(tmp_path / "wearers/new.db", StorageSettings())) as wearer:
        assert sorted(table.name for table in declared(wearer)) == names_in(wearer.database.path)
    with closing(DeviceRegistry(tmp_path)) as devices:
        assert sorted(table.name for table in devices.tables) == names_in(tmp_path / FILE_NAME)


def test_erasing_all_of_time_empties_just_the_tables_that_say_so(wearer):
    wearer.timeline.remove(["rocket"], [])  # as if it had expired; later answers have copies
    before = in_use(wearer)
    delete(wearer, 0, time.time())
    emptied = before - in_use(wearer)
    by_time = {table.name for table in declared(wearer) if table.erased == "by time"}
    assert emptied & {*names_in(wearer.database.path)} == by_time


def test_deleting_everything_leaves_only_the_seeds_and_what_is_never_erased(wearer):
    delete_everything(wearer)
    never = {table.name for table in declared(wearer) if table.erased == "never"}
    never -= {"unfinished_erasures", "issued_marks"}  # which the first release left empty
    assert in_use(wearer) & {*names_in(wearer.database.path)} == never | {"bank_versions", "skills"}
    assert [each.reason for each in wearer.bank_history.versions()] == ["the seed skills"]
    assert len(tables(wearer.database.path)["skills"]) == len(seed_bank().skills)


def test_the_export_has_each_table_that_says_so(wearer):
    with zipfile.ZipFile(io.BytesIO(b"".join(export(wearer)))) as archive:
        files = [each.filename for each in archive.infolist() if each.file_size]
    assert len(files) == len({*files})
    for table in declared(wearer):
        assert table.export is None or any(fnmatch(name, table.export) for name in files), table
