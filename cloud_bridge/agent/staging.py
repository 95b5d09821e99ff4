"""The staged workspace, which holds the agent's changes until its work is finished."""

import codecs
import re
from collections.abc import Collection

from cloud_bridge.agent.spreadsheets import without_formulas
from cloud_bridge.core.intent import Permission
from cloud_bridge.storage.workspace import FileChange
from saccade.errors import SaccadeError
from saccade.folder import Folder, relative_name

MAX_TEXT_BYTES = 1_000_000
MAX_FILES = 2000
MAX_FILES_CHANGED = 20
MAX_WORKSPACE_BYTES = 200_000_000
_LISTED = 200


class StagedWorkspace:
    """A workspace with changes that are not yet on disk.

    `locked` files may only be read. With `inert`, no new cell of a spreadsheet is a formula.
    """

    def __init__(self, folder: Folder, locked: Collection[str] = (), inert: bool = False) -> None:
        self._folder = folder
        self._locked = {name.casefold() for name in locked}
        self._inert = inert
        self._changes: dict[str, FileChange] = {}

    @property
    def changes(self) -> list[FileChange]:
        return [change for change in self._changes.values() if change.before != change.after]

    def within(self, permission: Permission | None) -> bool:
        """Whether a permission covers the changes. It blocks."""
        if permission == "add":
            return all(map(_only_adds, self.changes))
        return permission == "change" or not self.changes

    def discard(self) -> None:
        self._changes = {}

    def listing(self, folder: str = "", without: Collection[str] = ()) -> str:
        prefix = f"{folder}/" if folder else ""
        sizes = {name: size for name, size in self.sizes().items() if f"{name}/".startswith(prefix)}
        names = sorted(sizes.keys() - without, key=lambda name: (name.count("/"), name))
        lines = [f"{name} ({sizes[name]} bytes)" for name in names[:_LISTED]]
        more = [f"[And {len(names) - _LISTED} more.]"] if len(names) > _LISTED else []
        return "\n".join([*lines, *more]) or "[No files.]"

    def sizes(self) -> dict[str, int]:
        new = {name: change.after for name, change in self._changes.items()}
        kept = {name: size for name, size in self._folder.sizes().items() if name not in new}
        return kept | {name: len(content) for name, content in new.items() if content is not None}

    def content(self, name: str, max_bytes: int = MAX_TEXT_BYTES) -> bytes | None:
        change = self._changes.get(relative_name(name))
        return change.after if change else self._folder.read(name, max_bytes)

    def text(self, name: str) -> str:
        if (content := self.content(name)) is None:
            raise SaccadeError(f"there is no file {name}")
        return _text(name, content)

    def write(self, name: str, text: str | None) -> None:
        """Stage a file's text, or with None its deletion. It keeps its BOM and its line ends."""
        name = relative_name(name)
        before = self._changes[name].before if name in self._changes else self.content(name)
        if name.casefold() in self._locked:
            raise SaccadeError(f"only the owner may change {name}")
        old = _text(name, before or b"") if text is not None else ""
        after = None
        if text is not None:
            text = text.replace("\r\n", "\n").removeprefix("\ufeff")
            if self._inert and name.lower().endswith((".csv", ".tsv")):
                text = without_formulas(text, set(old.split("\n")))
            after = _as_saved(text, before or b"")
            self._make_room(name, len(after))
        if len({*self._changes, name}) > MAX_FILES_CHANGED:
            raise SaccadeError(f"one request may change up to {MAX_FILES_CHANGED} files")
        self._changes[name] = FileChange(name, before, after)

    def _make_room(self, name: str, size: int) -> None:
        sizes = self.sizes() | {name: size}
        if any(name.startswith(f"{other}/") or other.startswith(f"{name}/") for other in sizes):
            raise SaccadeError(f"{name} would make one name both a file and a folder")
        if size > MAX_TEXT_BYTES:
            raise SaccadeError(f"a file that is written may have up to {MAX_TEXT_BYTES:,} bytes")
        if len(sizes) > MAX_FILES or sum(sizes.values()) > MAX_WORKSPACE_BYTES:
            raise SaccadeError(
                f"the workspace is full: it holds {MAX_FILES:,} files "
                f"and {MAX_WORKSPACE_BYTES // 10**6} MB"
            )


def _text(name: str, content: bytes) -> str:
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        cause = f"{name} is not UTF-8 text: save it again as UTF-8"
        raise SaccadeError(cause, f"{cause}.") from error


def _as_saved(text: str, before: bytes) -> bytes:
    ends = "\r\n" if b"\r\n" in before else "\n"
    encoding = "utf-8-sig" if before.startswith(codecs.BOM_UTF8) else "utf-8"
    return text.replace("\n", ends).encode(encoding)


def _only_adds(change: FileChange) -> bool:
    """Whether every word of the file stays, in order. Punctuation may move, as in a JSON list."""
    if change.after is None:
        return False
    old, new = (_text(change.name, each) for each in (change.before or b"", change.after))
    words = iter(re.findall(r"\w+", new))
    return all(word in words for word in re.findall(r"\w+", old))
