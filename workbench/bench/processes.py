"""Readers of the memory and the databases of a process that a benchmark has started."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any


def megabytes(pid: int) -> dict[str, float]:
    """Return a process's anonymous memory now, and its peak resident memory."""
    lines = (line.split() for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    status = {line[0]: line[1] for line in lines if len(line) > 1}
    names = {"anonymous_mb": "RssAnon:", "resident_mb": "VmHWM:"}
    return {name: int(status.get(key, 0)) * 1024 / 1e6 for name, key in names.items()}


def rows(database: Path, query: str) -> list[Any]:
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as db:
        return db.execute(query).fetchall()
