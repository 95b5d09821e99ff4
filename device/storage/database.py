"""The device's database, which goes on when its file is corrupt or its SD card is full."""

import functools
import logging
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Literal, ParamSpec, TypeVar

from device.storage import salvage
from device.storage.originals import OriginalFiles
from device.storage.ownership import Ownership
from device.storage.schema import SCHEMAS
from device.system import clock
from saccade.database import CannotOpen, Database, files_of
from saccade.errors import SaccadeError
from saccade.reserve import keep_reserve, reserve_released
from saccade.sqlite import sqlite_utils
from saccade.wire import BadMessage

RESERVE_BYTES = 200_000_000  # left for the system and its journal
ERASURE_BYTES = 8_000_000  # held in a file, for what waits in the log and one piece of an erasure
LEAST_BYTES = 10_000_000  # what the store may hold however full the SD card is, and in memory
RETRY_S = 300
COPIES_KEPT = 3
_MOST_COMPACTED_BYTES = 200_000_000  # written three times, that is a minute of a slow SD card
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
    memory stands in for it. The file is opened only once `ownership` has claimed it.
    """

    # Each keyframe changes a few bytes in each of some twenty pages, which are then written whole.
    page_bytes = 512

    def __init__(self, path: Path, ownership: Ownership, files: OriginalFiles) -> None:
        self._ownership = ownership
        self.files = files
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
        with self._guarded():
            is_nested = self._db.conn.in_transaction
            with nullcontext() if is_nested else self.files.changing(), super().write() as db:
                yield db

    def scrub(self) -> None:
        """Remove the other copies of what has been erased: in the log, and in corrupt files."""
        for copy in self.corrupt_copies():
            shutil.rmtree(copy, ignore_errors=True)
        with self._guarded():
            self.files.remove_spare()
            super().scrub()

    def room_to_erase(self) -> AbstractContextManager[None]:
        """A block in which an erasure can be written, even if the SD card is full."""
        return reserve_released(self.path.parent, ERASURE_BYTES)

    def erase_everywhere(self, erase: Callable[[Database], None]) -> None:
        """Erase from this database, and from the file if this stands in for it."""
        erase(self)
        try:
            if self.in_memory and self.path.exists():
                self._ownership.claim()
                with closing(on_card := Database(self.path, *SCHEMAS)):
                    with self._lock, on_card.write() as db:
                        salvage.copy_boots(self._db.conn, db.conn)
                    erase(on_card)
            if self.corrupt_copies():
                raise OSError("a damaged store cannot be removed")
        except (CannotOpen, *_ERRORS) as error:
            raise SaccadeError(
                f"the card cannot be written ({error}), so it still holds what was to be erased",
                "The bridge has forgotten it, but I can't erase my card until it works again.",
            ) from error

    def start_afresh(self) -> None:
        """Discard a store that is another wearer's, but for what waits and is surely not theirs."""
        with self._guarded():
            memory = self._connect(":memory:")
            salvage.copy_waiting(self._db.conn, memory.conn, self._ownership.is_new)
            self._ownership.disown(self._db.conn)
            self._db.close()
            self._db = memory
            self._return_to_card(needed_bytes=0)

    def space_left(self) -> tuple[int, int]:
        """How many more bytes fit without crowding the SD card: of files, and of rows."""
        with self._lock:
            if self.in_memory:
                return 0, 0
            on_card = max(self._free_bytes() - RESERVE_BYTES, 0)
            return on_card, on_card + _bytes_of(self._db, "freelist_count")

    def compact(self) -> None:
        """Give the SD card back the file's empty pages, if they are most of it.

        Originals cannot use those. This stops all else, so it is for the start, and a small file.
        """
        with self._lock, suppress(*_ERRORS):  # a failure changes nothing
            empty = _bytes_of(self._db, "freelist_count")
            used = _bytes_of(self._db, "page_count") - empty
            if used <= min(empty - LEAST_BYTES, _MOST_COMPACTED_BYTES, self._free_bytes() / 3):
                self._db.disable_wal()  # or an older store would keep its larger pages
                try:
                    self._db.execute(f"PRAGMA page_size = {self.page_bytes}")
                    self._db.execute("VACUUM")
                finally:
                    self._db.enable_wal()

    def corrupt_copies(self) -> list[Path]:
        return salvage.corrupt_copies(self.path)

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

    def _connect(self, path: Path | Literal[":memory:"]) -> sqlite_utils.Database:
        if not isinstance(path, Path):
            return super()._connect(path)
        try:
            self._ownership.claim()
        except OSError as error:
            raise CannotOpen(f"cannot open the database {path}: {error}") from error
        db = super()._connect(path)
        try:
            self.files.follow(db.conn)
        except _ERRORS as error:
            db.close()
            raise CannotOpen(f"cannot open the database {path}: {error}") from error
        keep_reserve(path.parent, ERASURE_BYTES)
        return db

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
            salvage.copy_working_state(on_card, self._db.conn)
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
        for file in files_of(self.path):
            with suppress(FileNotFoundError):
                file.rename(folder / file.name)
        self._db.close()
        self._db = self._connect(self.path)
        with closing(salvage.read_only(folder / self.path.name)) as old:
            old.execute("PRAGMA writable_schema = ON")  # so half a list of tables is still read
            salvage.copy_waiting(old, self._db.conn)
        for oldest in self.corrupt_copies()[:-COPIES_KEPT]:
            shutil.rmtree(oldest)
        self._fault = SaccadeError(
            f"{self.path} was corrupt ({error}), and is set aside in {folder}",
            "My store was damaged, so I have started a new one. Some pictures may be missing.",
        )

    def _return_to_card(self, needed_bytes: int = LEAST_BYTES) -> None:
        memory, on_card = self._db, None
        self._retry_at = clock.seconds() + RETRY_S
        if self._free_bytes() < needed_bytes:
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


def _bytes_of(db: sqlite_utils.Database, pages: str) -> int:
    """The size of the pages that a pragma counts."""
    query = f"SELECT {pages} * page_size FROM pragma_{pages}, pragma_page_size"
    return int(db.execute(query).fetchone()[0])
