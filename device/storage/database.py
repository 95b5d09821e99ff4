"""The device's database, which goes on when its file is corrupt or its card is full."""

import logging
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import sqlite_utils
from sqlite_utils import Migrations

from device.system import clock
from saccade.database import CannotOpen, Database
from saccade.errors import SaccadeError
from saccade.wire import BadMessage

RESERVE_BYTES = 200_000_000  # left for the system and its journal
LEAST_BYTES = 10_000_000  # what the store may hold however full the card is, and in memory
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
_FAULTS = (sqlite3.DatabaseError, OSError, ValueError, TypeError, LookupError, BadMessage)

Salvage = Callable[[sqlite3.Connection, sqlite3.Connection], None]
"""Copies what must not be lost from one database to another."""

log = logging.getLogger(__name__)


class DatabaseReplaced(SaccadeError):
    """What was being done failed, and another database has taken over: do it again."""


class DeviceDatabase(Database):
    """A corrupt file is set aside for a new one. While the card cannot be written, it is memory."""

    def __init__(
        self, path: Path, schemas: list[Migrations], waiting: Salvage, settings: Salvage
    ) -> None:
        self._waiting = waiting
        self._settings = settings
        self._retry_at: float | None = None
        self._trouble: SaccadeError | None = None
        self._db = sqlite_utils.Database(sqlite3.connect(":memory:", check_same_thread=False))
        try:
            super().__init__(path, *schemas)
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

    def room(self) -> float:
        """How many more bytes the file can take without crowding the card."""
        with self._lock:
            if self.in_memory:
                return 0
            pragmas = (self._db.execute(f"PRAGMA {p}") for p in ("freelist_count", "page_size"))
            pages, size = (int(cursor.fetchone()[0]) for cursor in pragmas)
            return pages * size + max(self._free_bytes() - RESERVE_BYTES, 0)

    def set_aside(self) -> list[Path]:
        return sorted(self.path.parent.glob("corrupt-" + "[0-9]" * 4))

    def tend(self) -> SaccadeError | None:
        """Go back to the card if it is time to try, and return what the wearer should know."""
        with self._lock:
            if self._retry_at is not None and clock.seconds() >= self._retry_at:
                self._leave_memory()
            trouble = self._trouble
            self._trouble = trouble if self.in_memory else None
        if trouble is None and self._free_bytes() < RESERVE_BYTES:
            return SaccadeError(
                f"the disk of {self.path} is nearly full, so fewer originals are kept",
                "My card is nearly full, so I am keeping fewer pictures.",
            )
        return trouble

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
            except _FAULTS as error:
                if self.in_memory:
                    raise
                self._recover(error)
                raise DatabaseReplaced(str(error)) from error

    def _recover(self, error: BaseException) -> None:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if not isinstance(error, OSError) and code not in _UNWRITABLE:
            try:
                return self._start_afresh(error)
            except (CannotOpen, *_FAULTS) as second:
                error = second
        with closing(self._db.conn) as card:
            self._db = self._connect(":memory:")
            self._settings(card, self._db.conn)
        self._retry_at = clock.seconds() + RETRY_S
        self._trouble = SaccadeError(
            f"cannot write {self.path} ({error}), so new records wait in memory",
            "My card is full or failing. I can still answer, but I will forget if the power goes.",
        )
        return None

    def _start_afresh(self, error: BaseException) -> None:
        number = max((int(each.name[-4:]) for each in self.set_aside()), default=0) + 1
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
            self._waiting(old, self._db.conn)
        for oldest in self.set_aside()[:-COPIES_KEPT]:
            shutil.rmtree(oldest)
        self._trouble = SaccadeError(
            f"{self.path} was corrupt ({error}), and is set aside in {folder}",
            "My store was damaged, so I have started a new one. Some pictures may be missing.",
        )

    def _leave_memory(self) -> None:
        memory, card = self._db, None
        self._retry_at = clock.seconds() + RETRY_S
        if self._free_bytes() < LEAST_BYTES:
            return
        try:
            card = self._connect(self.path)
            self._waiting(memory.conn, card.conn)
        except (CannotOpen, *_FAULTS) as error:
            log.debug("The card cannot be written yet: %s", error)
            if card:
                card.close()
            return
        memory.close()
        self._db, self._retry_at, self._trouble = card, None, None
