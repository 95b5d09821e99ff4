"""File access that is confined to one folder, for paths that come from a model or a stranger."""

import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from saccade.errors import SaccadeError

MAX_DEPTH = 12
MAX_NAME_BYTES = 240
MAX_ENTRIES = 10_000
MAX_FILE_BYTES = 100_000_000
_SPACES = re.compile("[\xa0\u2000-\u200a\u202f\u3000]")  # a Mac puts one in a screenshot's name


def relative_name(typed: str) -> str:
    """Normalise a relative path, and refuse one that leads outside.

    The root is the empty string.
    """
    name = typed.strip().replace("\\", "/")
    parts = [part for part in name.split("/") if part not in ("", ".")]
    printable = _SPACES.sub(" ", name).isprintable()
    if not printable or len(name.encode()) > MAX_NAME_BYTES or len(parts) > MAX_DEPTH:
        raise SaccadeError(
            f"a path has up to {MAX_NAME_BYTES} printable bytes, and up to {MAX_DEPTH} parts"
        )
    if ".." in parts or name.startswith(("/", "~/")) or name[1:3] == ":/":
        raise SaccadeError(f"{name} leads outside: a path must be relative, and without ..")
    return "/".join(parts)


def _inside(folder: Path) -> Iterator[tuple[Path, os.stat_result]]:
    """A folder's entries with their status. Another thread's write makes and removes some."""
    with suppress(FileNotFoundError):
        for path in sorted(folder.iterdir()):
            with suppress(FileNotFoundError):
                yield path, path.lstat()


class Folder:
    """A folder whose methods reach only the files inside it.

    It follows no symbolic link, even one that stays inside. Every method blocks.
    """

    def __init__(self, root: Path) -> None:
        self.root = root

    def path(self, name: str) -> Path:
        return self.exact_path(relative_name(name))

    def exact_path(self, name: str) -> Path:
        """Return the path of a name without normalising it, as a name from `entries` needs."""
        path = self.root
        for part in name.split("/"):
            if path.is_file():
                raise SaccadeError(f"{path.name} is a file, so there is no {name}")
            if part and (path := path / part).is_symlink():
                raise SaccadeError(f"{path.relative_to(self.root)} is a symbolic link")
        return path

    def entries(self) -> Iterator[tuple[str, os.stat_result]]:
        """Yield the name and status of everything inside, each folder before its contents."""
        waiting, count = [self.root] if self.root.is_dir() else [], 0
        while waiting:
            for path, status in _inside(waiting.pop()):
                if (count := count + 1) > MAX_ENTRIES:
                    raise SaccadeError(f"the folder has over {MAX_ENTRIES:,} entries")
                name = path.relative_to(self.root)
                yield name.as_posix(), status
                if stat.S_ISDIR(status.st_mode) and len(name.parts) < MAX_DEPTH:
                    waiting.append(path)

    def sizes(self) -> dict[str, int]:
        return {name: each.st_size for name, each in self.entries() if stat.S_ISREG(each.st_mode)}

    def read(self, name: str, max_bytes: int = MAX_FILE_BYTES) -> bytes | None:
        """Return the file's content, or None if it does not exist."""
        path = self.path(name)
        if not path.exists():
            return None
        if not path.is_file():
            raise SaccadeError(f"{relative_name(name) or 'that'} is not a file")
        if path.stat().st_size > max_bytes:
            raise SaccadeError(f"{name} is larger than the limit of {max_bytes:,} bytes")
        return path.read_bytes()

    def write(self, name: str, content: bytes | None) -> None:
        """Replace the file atomically, or delete it if `content` is None."""
        path = self.path(name)
        if path.is_dir():
            raise SaccadeError(f"{relative_name(name) or 'that'} is not a file")
        if content is None:
            path.unlink(missing_ok=True)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as partial:
            with (new := Path(partial, "new")).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                new.chmod(path.stat().st_mode)
            new.replace(path)

    def clear(self, name: str) -> None:
        """Remove whatever has that name, or a file or link where one of its parents should be."""
        parts = relative_name(name).split("/")
        for count in range(1, len(parts) + 1):
            path = self.root.joinpath(*parts[:count])
            if path.is_symlink() or not path.is_dir():
                path.unlink(missing_ok=True)
                return
        shutil.rmtree(path)

    def copy_to(self, target: "Folder") -> None:
        """Copy the folders and regular files into `target`. Links and devices are skipped."""
        target.root.mkdir(parents=True, exist_ok=True)
        for name, status in self.entries():
            if stat.S_ISDIR(status.st_mode):
                target.exact_path(name).mkdir(exist_ok=True)
            elif stat.S_ISREG(status.st_mode):
                shutil.copyfile(self.root / name, copy := target.exact_path(name))
                copy.chmod(status.st_mode & 0o755 | 0o600)
                os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))
