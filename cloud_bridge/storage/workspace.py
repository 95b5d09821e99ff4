"""The store of a wearer's plain files, with a journal of the agent's changes for undo."""

import math
import shutil
import stat
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

import msgpack
from rapidfuzz.distance import Indel

from cloud_bridge.storage.store import ExportFile, Store, Table, export_folder, json_lines
from saccade.database import Database, Schema
from saccade.errors import SaccadeError
from saccade.folder import Folder

FOLDER = "workspaces"
INSTRUCTION_FILES = ("AGENTS.md", "IDENTITY.md", "USER.md")
CHANGE_SETS_KEPT = 50
_MOST_LINES = 30_000  # to compare, which takes memory by their square
_TEMPLATES = Path(__file__).with_name("workspace_templates")

schema = Schema("workspace")
schema.add(
    "m001_deeds",
    """CREATE TABLE deeds (
            seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, at REAL NOT NULL,
            request TEXT NOT NULL, changes BLOB NOT NULL, undone_by TEXT)""",
    "CREATE TABLE unwritten (seq INTEGER PRIMARY KEY, change BLOB NOT NULL)",
)


class EditConflict(SaccadeError):
    """A change that cannot be applied, because its lines have since been changed by another."""

    def __init__(self, name: str) -> None:
        super().__init__(
            f"{name} has since been changed in the same place",
            "That part of the file has been changed in the meantime, so I have left it.",
        )


@dataclass(frozen=True)
class FileChange:
    """One file's content before and after a change. None means that there is no file."""

    name: str
    before: bytes | None
    after: bytes | None

    @property
    def reverse(self) -> "FileChange":
        return FileChange(self.name, self.after, self.before)

    def onto(self, now: bytes | None) -> "FileChange":
        """This change applied to the file as it is now, unless its lines have been touched."""
        if now in (self.before, self.after):
            return FileChange(self.name, now, self.after)
        if now is None or self.before is None:
            raise EditConflict(self.name)
        old, new, lines = map(_lines, (self.before, self.after or b"", now))
        if max(map(len, (old, new, lines))) > _MOST_LINES:
            raise EditConflict(self.name)
        bare = [[line.rstrip(b"\r\n") for line in each] for each in (old, new, lines)]
        blocks = [op for op in Indel.opcodes(bare[0], bare[2]) if op.tag == "equal"]
        places = {
            op.src_start + i: op.dest_start + i
            for op in blocks
            for i in range(op.src_end - op.src_start)
        }
        for op in reversed([op for op in Indel.opcodes(bare[0], bare[1]) if op.tag != "equal"]):
            gone = range(op.src_start, op.src_end)
            if not all(line in places for line in gone):
                raise EditConflict(self.name)
            for line in reversed(gone):
                del lines[places[line]]
            if op.dest_end > op.dest_start:
                above = max((line for line in places if line < op.src_start), default=None)
                at = 0 if above is None else places[above] + 1
                lines[at:at] = new[op.dest_start : op.dest_end]
        return FileChange(self.name, now, b"".join(lines))


def _lines(content: bytes) -> list[bytes]:
    return [line if line.endswith(b"\n") else line + b"\n" for line in content.splitlines(True)]


@dataclass(frozen=True)
class ChangeSet:
    """All of the changes that one request made, which are undone together. It has its turn's id."""

    id: str
    at: float
    request: str
    changes: Sequence[FileChange]

    def summary(self) -> dict[str, Any]:
        return {"at": self.at, "request": self.request, "files": [c.name for c in self.changes]}


class Workspace(Store):
    """A wearer's folder of plain files, and the change sets that the agent has applied to it.

    A change is stored with its turn and then written, so a crash neither loses nor doubles it.
    """

    tables = (
        Table("deeds", "by time", "file-changes.jsonl"),
        Table("unwritten", "by time", "workspace/*"),
    )

    def __init__(self, database: Database, root: Path) -> None:
        self.folder = Folder(root)
        super().__init__(database)

    def prepare(self) -> None:
        self.folder.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.flush()
        for name in INSTRUCTION_FILES:
            if not self.folder.path(name).exists():
                self.folder.write(name, (_TEMPLATES / name).read_bytes())

    def last_written(self) -> dict[str, int]:
        """When each file was last written, but for those that are as `prepare` made them."""
        times: dict[str, int] = {}
        with suppress(SaccadeError):  # past the limit on entries, the first ones will do
            times.update((name, status.st_mtime_ns) for name, status in self.folder.entries())
        for name in INSTRUCTION_FILES:
            with suppress(SaccadeError):
                if self.folder.read(name) == (_TEMPLATES / name).read_bytes():
                    times.pop(name, None)
        return times

    def apply(self, change_set: ChangeSet) -> None:
        """Store a change set. `flush` writes the files, once the caller's transaction has ended."""
        with self._database.write():
            changes = msgpack.packb([*map(astuple, self._queue(change_set.changes))])
            insert = "INSERT INTO deeds (id, at, request, changes) VALUES (?, ?, ?, ?)"
            self._execute(insert, change_set.id, change_set.at, change_set.request, changes)
            self._keep_newest("deeds", CHANGE_SETS_KEPT)

    def undo(self, change_set: ChangeSet, turn: str) -> None:
        with self._database.write() as db:
            self._queue([change.reverse for change in change_set.changes])
            db.execute("UPDATE deeds SET undone_by = ? WHERE id = ?", [turn, change_set.id])

    def redo(self, turn: str) -> ChangeSet | None:
        """Do again what that turn undid."""
        with self._database.write() as db:
            for change_set in self._where("undone_by = ?", turn):
                self._queue(change_set.changes)
                db.execute("UPDATE deeds SET undone_by = NULL WHERE id = ?", [change_set.id])
                return change_set
        return None

    def flush(self) -> None:
        with self._database.write() as db:
            for seq, packed in db.execute("SELECT * FROM unwritten ORDER BY seq").fetchall():
                change = FileChange(*msgpack.unpackb(packed))
                with suppress(SaccadeError):  # the owner has been there first
                    self.folder.write(change.name, change.onto(self.folder.read(change.name)).after)
                db.execute("DELETE FROM unwritten WHERE seq = ?", [seq])

    def change_sets(self) -> list[ChangeSet]:
        """The change sets that have not been undone, the latest first."""
        return self._where("undone_by IS NULL")

    def erase(self, turns: Collection[str]) -> None:
        """Undo what those turns did. Other change sets on those files quote it, so they go too."""
        with self._database.write():
            self.flush()
            standing = (each for each in self.change_sets() if each.id in turns)
            for change in (change for each in standing for change in each.changes):
                with suppress(SaccadeError):
                    self._queue([change.reverse])
                self.flush()
            theirs = (each for each in self._where("1") if each.id in turns)
            self._drop_change_sets_on({change.name for each in theirs for change in each.changes})

    def remove(self, name: str) -> None:
        """Delete a file, and the journal's copies of it."""
        with self._database.write():
            self.flush()
            self.folder.write(name, None)
            self._drop_change_sets_on({name})
        self._database.scrub()

    def clear(self, until: float) -> None:
        """Delete the files that were last written before then, and the journal up to then."""
        with self._database.write():
            self.flush()
            self.expire(until)
            if until == math.inf and self.folder.root.exists():
                shutil.rmtree(self.folder.root)
            for name, status in reversed([*self.folder.entries()]):  # a folder after its files
                if status.st_mtime < until:
                    path = self.folder.root / name
                    with suppress(OSError):  # a folder that has newer files
                        path.rmdir() if stat.S_ISDIR(status.st_mode) else path.unlink()

    def _drop_change_sets_on(self, names: set[str]) -> None:
        for change_set in self._where("1"):
            if names.intersection(change.name for change in change_set.changes):
                self._execute("DELETE FROM deeds WHERE id = ?", change_set.id)

    def expire(self, before: float) -> None:
        self._execute("DELETE FROM deeds WHERE at < ?", before)

    def export(self) -> Iterator[ExportFile]:
        yield "file-changes.jsonl", json_lines(each.summary() for each in self.change_sets())
        yield from export_folder("workspace", self.folder)

    def _where(self, condition: str, *values: object) -> list[ChangeSet]:
        query = f"SELECT id, at, request, changes FROM deeds WHERE {condition} ORDER BY seq DESC"
        return [
            ChangeSet(id, at, request, [FileChange(*each) for each in msgpack.unpackb(changes)])
            for id, at, request, changes in self._select(query, *values)
        ]

    def _queue(self, changes: Sequence[FileChange]) -> list[FileChange]:
        fitted = [change.onto(self.folder.read(change.name)) for change in changes]
        for packed in (msgpack.packb(astuple(change)) for change in fitted):
            self._execute("INSERT INTO unwritten (change) VALUES (?)", packed)
        return fitted
