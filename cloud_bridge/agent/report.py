"""The words for a set of changes, made from the files' differences and never by the model.

Each function blocks.
"""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from cloud_bridge.storage.workspace import FileChange
from saccade.errors import one_line
from saccade.wording import joined

_FILES_NAMED = 3
_LINES_QUOTED = 4
_CHARS_QUOTED = 100
_BULLET = re.compile(r"^\s*[-*+]\s+")
_PAST = {
    "add": "added",
    "remove": "removed",
    "replace": "replaced",
    "change": "changed",
    "make": "made",
    "delete": "deleted",
}


def as_done(changes: Sequence[FileChange]) -> list[str]:
    """The sentences that report the changes, such as: I added "tea" to shopping list."""
    return [f"I {_PAST[verb]} {rest}." for verb, rest in _actions(changes)]


def as_request(changes: Sequence[FileChange]) -> str:
    """The changes as words to follow "Shall I", such as: add "tea" to shopping list."""
    return ", and ".join(f"{verb} {rest}" for verb, rest in _actions(changes))


def _actions(changes: Sequence[FileChange]) -> list[tuple[str, str]]:
    """A verb and its object for each file. Past a few they are counted, the deletions apart."""
    if len(changes) <= _FILES_NAMED:
        return [_action(change) for change in changes]
    deleted = [change for change in changes if change.after is None]
    kept = [change for change in changes if change.after is not None]
    groups = [("delete", deleted), ("change", kept)]
    return [(verb, _files(group)) for verb, group in groups if group]


def _action(change: FileChange) -> tuple[str, str]:
    name = _name(change)
    if change.after is None:
        return "delete", f"the file {name}"
    before, after = _lines(change.before or b""), _lines(change.after)
    removed, added = [*(before - after).elements()], [*(after - before).elements()]
    if removed and added:
        return "replace", f"{_quoted(removed)} with {_quoted(added)} in {name}"
    if removed:
        return "remove", f"{_quoted(removed)} from {name}"
    if added:
        return "add", f"{_quoted(added)} to {name}"
    return ("make", f"the file {name}") if change.before is None else ("change", name)


def _name(change: FileChange) -> str:
    return one_line(re.sub("[-_]", " ", PurePath(change.name).stem))[:60]


def _files(changes: Sequence[FileChange]) -> str:
    names = [_name(change) for change in changes]
    if len(names) > _FILES_NAMED:
        names[_FILES_NAMED - 1 :] = [f"{len(names) - _FILES_NAMED + 1} more files"]
    return joined(names)


def _lines(content: bytes) -> Counter[str]:
    lines = content.decode("utf-8-sig", "replace").splitlines()
    return Counter(filter(None, (one_line(_BULLET.sub("", line)) for line in lines)))


def _quoted(lines: Sequence[str]) -> str:
    """The lines themselves, or their number if they would take long to say."""
    if len(lines) <= _LINES_QUOTED and sum(map(len, lines)) <= _CHARS_QUOTED:
        return joined([f'"{line}"' for line in lines])
    return "a long line" if len(lines) == 1 else f"{len(lines)} lines"
