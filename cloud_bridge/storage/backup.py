"""Backup of a running bridge's databases and workspaces, and restore."""

import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from cloud_bridge.settings import FILE_NAME as SETTINGS
from cloud_bridge.storage.devices import FILE_NAME as DEVICES
from cloud_bridge.storage.devices import DeviceRegistry
from cloud_bridge.storage.workspace import FOLDER as WORKSPACES
from saccade.errors import SaccadeError
from saccade.files import locked
from saccade.folder import Folder


@contextmanager
def sole_use(data: Path) -> Iterator[None]:
    """Lock a data folder. A bridge holds this while it serves, and so does a restore."""
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with locked(data / "lock", SaccadeError(f"a bridge is running on {data}: stop it first")):
        yield


def _databases(folder: Path) -> list[Path]:
    if not (folder / DEVICES).is_file():
        raise SaccadeError(f"{folder} has no {DEVICES}, so it holds no bridge's data")
    return [Path(DEVICES), *(p.relative_to(folder) for p in sorted(folder.glob("wearers/*.db")))]


def _copy(source: Path, target: Path) -> None:
    """A consistent copy in one file, checked."""
    target.parent.mkdir(mode=0o700, exist_ok=True)
    target.touch(mode=0o600)
    try:
        with (
            closing(sqlite3.connect(f"{source.absolute().as_uri()}?mode=ro", uri=True)) as old,
            closing(sqlite3.connect(target)) as new,
        ):
            old.backup(new)
            new.execute("PRAGMA journal_mode = DELETE")
            (verdict,) = new.execute("PRAGMA quick_check(1)").fetchone()
            if verdict != "ok" or not new.execute("SELECT 1 FROM sqlite_master").fetchone():
                raise sqlite3.DatabaseError("it is damaged or empty")
    except sqlite3.DatabaseError as error:
        raise SaccadeError(f"cannot copy {source}: {error}") from error


def _copy_all(source: Path, target: Path) -> int:
    databases = _databases(source)
    for name in databases:
        _copy(source / name, target / name)
    for files in filter(Path.is_dir, source.glob(f"{WORKSPACES}/*")):
        (target / WORKSPACES).mkdir(mode=0o700, exist_ok=True)
        Folder(files).copy_to(Folder(target / WORKSPACES / files.name))
    if (source / SETTINGS).exists():
        shutil.copyfile(source / SETTINGS, target / SETTINGS)
    return len(databases) - 1


def back_up(data: Path, target: Path) -> int:
    """Return the number of wearers. The target appears only once it is whole."""
    if target.exists():
        raise SaccadeError(f"{target} exists already: name a new folder")
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=target.parent) as partial:
        wearers = _copy_all(data, Path(partial))
        Path(partial).rename(target)
    return wearers


def restore(source: Path, data: Path, amend: Callable[[Path, Path], None]) -> Path:
    """Return the folder to which the data that was replaced has been moved.

    Pairings that can still be read stay as they are, or a revoked token would work again.
    `amend` is given the present data and the copy, before they change places.
    """
    with sole_use(data), tempfile.TemporaryDirectory(prefix=".partial-", dir=data) as partial:
        ready = Path(partial)
        _copy_all(source, ready)
        DeviceRegistry(ready).close()  # brings it to this release's columns
        with suppress(SaccadeError):
            _copy(data / DEVICES, ready / "present" / DEVICES)
            DeviceRegistry(ready / "present").close()
            _overlay_pairings(ready / "present" / DEVICES, ready / DEVICES)
        with closing(sqlite3.connect(ready / DEVICES)) as db, db:
            db.execute("DELETE FROM sessions")  # or one that was signed out would work again
        amend(data, ready)
        aside = Path(tempfile.mkdtemp(prefix="replaced-", dir=data))
        for old in (*data.glob(f"{DEVICES}*"), *data.glob("wearers"), *data.glob(WORKSPACES)):
            old.rename(aside / old.name)
        for name in (DEVICES, "wearers", WORKSPACES, SETTINGS):
            if (ready / name).exists() and not (data / name).exists():
                (ready / name).rename(data / name)
    return aside


def _overlay_pairings(present: Path, restored: Path) -> None:
    with closing(sqlite3.connect(restored)) as db, db:
        db.execute("ATTACH ? AS present", [str(present)])
        db.execute("REPLACE INTO devices SELECT * FROM present.devices")
