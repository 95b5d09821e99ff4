"""The device's database, which goes on when its file is corrupt or its SD card is full."""

import functools
import logging
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import ParamSpec, TypeVar

import sqlite_utils

from device.storage import salvage
from device.storage.schema import SCHEMAS
from device.system import clock
from saccade.database import CannotOpen, Database
from saccade.errors import SaccadeError
from saccade.wire import BadMessage

RESERVE_BYTES = 200_000_000  # left for the system and its journal
LEAST_BYTES = 10_000_000  # what the store may hold however full the SD card is, and in memory
RETRY_S = 300
COPIES_KEPT = 3
_UNWRITABLE = {
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_BUSY,
}
# SQLite has no checksums: damage may also come back as a missing row or a value of the wrong type.
_ERRORS = (sqlite3.DatabaseError, OSError, ValueError, TypeError, LookupError, BadMessage)

P = ParamSpec("P")
T = TypeVar("T")

log = logging.getLogger(__name__)


class StorageFault(SaccadeError):
    """A failure of the database. What was being done is undone, and another try may work."""


def retried(function: Callable[P, T]) -> Callable[P, T]:
    """A decorator that tries again after a StorageFault, on the database that has taken over."""

    @functools.wraps(function)
    def retrying(*arguments: P.args, **options: P.kwargs) -> T:
        for _ in range(2):  # a new file may fail too, and then memory takes over
            with suppress(StorageFault):
                return function(*arguments, **options)
        return function(*arguments, **options)

    return retrying


class DeviceDatabase(Database):
    """A database that replaces itself when it fails, and reports each failure as a StorageFault.

    A corrupt file is set aside for a new one. While the SD card cannot be written, a database in
    memory stands in for it.
    """

    def __init__(self, path: Path) -> None:
        self._retry_at: float | None = None
        self._fault: SaccadeError | None = None
        self._db = sqlite_utils.Database(sqlite3.connect(":memory:", check_same_thread=False))
        try:
            super().__init__(path, *SCHEMAS)
        except CannotOpen as error:
            if isinstance(error.__cause__, PermissionError | NotADirectoryError | FileExistsError):
                raise  # a wrong setting, which waiting will not put right
            self._recover(error.__cause__ or error)

    @property
    def in_memory(self) -> bool:
        return self._retry_at is not None

    @contextmanager
    def read(self) -> Iterator[sqlite_utils.Database]:
        with self._guarded(), super().read() as db:
            yield db

    @contextmanager
    def write(self) -> Iterator[sqlite_utils.Database]:
        with self._guarded(), super().write() as db:
            yield db

    def scrub(self) -> None:
        """Remove the other copies of what has been erased: in the log, and in corrupt files."""
        for copy in self.corrupt_copies():
            shutil.rmtree(copy, ignore_errors=True)
        with self._guarded():
            super().scrub()
        if self.in_memory or self.corrupt_copies():
            raise SaccadeError(
                "the card cannot be written, so it still holds what was to be erased",
                "The bridge has forgotten it, but I can't erase my card until it works again.",
            )

    def space_left(self) -> float:
        """How many more bytes the file can take without crowding the SD card."""
        with self._lock:
            if self.in_memory:
                return 0
            pragmas = (self._db.execute(f"PRAGMA {p}") for p in ("freelist_count", "page_size"))
            pages, size = (int(cursor.fetchone()[0]) for cursor in pragmas)
            return pages * size + max(self._free_bytes() - RESERVE_BYTES, 0)

    def corrupt_copies(self) -> list[Path]:
        return sorted(self.path.parent.glob("corrupt-" + "[0-9]" * 4))

    def check(self) -> SaccadeError | None:
        """Go back to the SD card if it is time to try, and return any fault to tell of."""
        with self._lock:
            if self._retry_at is not None and clock.seconds() >= self._retry_at:
                self._return_to_card()
            fault = self._fault
            self._fault = fault if self.in_memory else None
        if fault is None and self._free_bytes() < RESERVE_BYTES:
            return SaccadeError(
                f"the disk of {self.path} is nearly full, so fewer originals are kept",
                "My card is nearly full, so I am keeping fewer pictures.",
            )
        return fault

    def _free_bytes(self) -> int:
        try:
            return shutil.disk_usage(self.path.parent).free
        except OSError:
            return 0

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except sqlite3.ProgrammingError:  # such as use after closing
                raise
            except _ERRORS as error:
                if not self.in_memory:
                    self._recover(error)
                raise StorageFault(str(error), "I can't use my card just now.") from error

    def _recover(self, error: BaseException) -> None:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if not isinstance(error, OSError) and code not in _UNWRITABLE:
            try:
                self._replace_corrupt_file(error)
                return
            except (CannotOpen, *_ERRORS) as second:
                error = second
        with closing(self._db.conn) as on_card, suppress(*_ERRORS):
            self._db = self._connect(":memory:")
            salvage.copy_bank_and_spending(on_card, self._db.conn)
        self._retry_at = clock.seconds() + RETRY_S
        self._fault = SaccadeError(
            f"cannot write {self.path} ({error}), so new records wait in memory",
            "My card is full or failing. I can still answer, but I will forget if the power goes.",
        )

    def _replace_corrupt_file(self, error: BaseException) -> None:
        number = max((int(each.name[-4:]) for each in self.corrupt_copies()), default=0) + 1
        folder = self.path.with_name(f"corrupt-{number:04}")
        folder.mkdir()
        # Moved before it is closed, since closing would write the log into the damaged file.
        for suffix in ("-wal", "-shm", ""):
            with suppress(FileNotFoundError):
                Path(f"{self.path}{suffix}").rename(folder / f"{self.path.name}{suffix}")
        self._db.close()
        self._db = self._connect(self.path)
        damaged = (folder / self.path.name).absolute().as_uri() + "?mode=ro"
        with closing(sqlite3.connect(damaged, uri=True)) as old:
            old.execute("PRAGMA writable_schema = ON")  # so half a list of tables is still read
            salvage.copy_waiting(old, self._db.conn)
        for oldest in self.corrupt_copies()[:-COPIES_KEPT]:
            shutil.rmtree(oldest)
        self._fault = SaccadeError(
            f"{self.path} was corrupt ({error}), and is set aside in {folder}",
            "My store was damaged, so I have started a new one. Some pictures may be missing.",
        )

    def _return_to_card(self) -> None:
        memory, on_card = self._db, None
        self._retry_at = clock.seconds() + RETRY_S
        if self._free_bytes() < LEAST_BYTES:
            return
        try:
            on_card = self._connect(self.path)
            salvage.copy_waiting(memory.conn, on_card.conn)
        except (CannotOpen, *_ERRORS) as error:
            log.debug("The card cannot be written yet: %s", error)
            if on_card:
                on_card.close()
            return
        memory.close()
        self._db, self._retry_at, self._fault = on_card, None, None
