"""The export's layout for a person, format 2: format 1's files, renamed by date and time."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, tzinfo
from pathlib import PurePosixPath
from typing import Any, Literal

from cloud_bridge.storage.store import ExportFile, json_lines

Kind = Literal["keyframes", "answers"]

_KINDS: dict[str, Kind] = {
    "keyframes.jsonl": "keyframes",
    "answers.jsonl": "answers",
    "verdicts.jsonl": "answers",
}
_TIME_KEYS = {"asked_at": 1, "utc": 1, "at": 1, "seen": 1, "hour": 3600}  # with their seconds


@dataclass(slots=True)
class Dated:
    """A keyframe or a turn, with its path in the export and those of its pictures.

    If not `certain`, `at` is the latest that it can have been. `words` describe a keyframe.
    """

    kind: Kind
    id: str
    at: datetime
    certain: bool
    path: str
    words: str
    pictures: list[str] = field(default_factory=list)


class DatedLayout:
    """The renaming of an export's files, which learns each one's time from the records before it.

    `others` has the paths of the files that keep their names. With no `zone`, it is this machine's.
    """

    def __init__(self, zone: tzinfo | None) -> None:
        self.zone = zone
        self.others: list[str] = []
        self._dated: dict[tuple[str, str], Dated] = {}
        self._taken = Counter[str]()

    def local(self, utc: float) -> datetime | None:
        """The wearer's local time, or None if a broken clock gave one that no calendar has."""
        try:
            return datetime.fromtimestamp(utc, UTC).astimezone(self.zone)
        except (OverflowError, ValueError, OSError):
            return None

    def arrange(self, files: Iterable[ExportFile]) -> Iterator[ExportFile]:
        """Each file must be read before the next is asked for."""
        renamed = []
        for name, pieces in files:
            if "/" not in name and name.endswith(".jsonl"):
                yield f"records/{name}", json_lines(self._with_times(name, pieces))
            elif name.startswith(("keyframes/", "answers/")):
                renamed.append((name, path := self._picture_path(PurePosixPath(name))))
                yield path, pieces
            else:
                self.others.append(name)
                yield name, pieces
        yield "records/pictures.jsonl", json_lines({"name": n, "path": p} for n, p in renamed)

    def days(self) -> dict[date, list[Dated]]:
        """All that has been arranged, in order of time."""
        days = defaultdict(list)
        for each in sorted(self._dated.values(), key=lambda each: each.at.timestamp()):
            if each.pictures or each.kind == "answers":
                days[each.at.date()].append(each)
        return days

    def _with_times(self, name: str, lines: Iterable[bytes]) -> Iterator[dict[str, Any]]:
        for row in map(json.loads, lines):
            times = [at for at in map(self.local, _times_in(row)) if at]
            if times and name in _KINDS:
                self._place(_KINDS[name], row, times[0])
            # A range of time is its two ends with a slash between, as in ISO 8601.
            written = "/".join(at.isoformat(timespec="seconds") for at in times)
            yield {"time": written} | row if written else row

    def _place(self, kind: Kind, row: dict[str, Any], at: datetime) -> None:
        if (kind, row["id"]) in self._dated:
            return
        certain = bool(row.get("certain", row.get("dated", True)))
        path = self._unique(f"{at.date()}/{kind}/{at:%H-%M-%S}{'' if certain else '-or-earlier'}")
        words = row.get("words") or ""
        self._dated[kind, row["id"]] = Dated(kind, row["id"], at, certain, path, words)

    def _picture_path(self, name: PurePosixPath) -> str:
        kind, id, *inner = name.with_suffix("").parts
        if (dated := self._dated.get((kind, id))) is None:  # it came while the export was made
            return f"undated/{name}"
        if not inner:
            stem = dated.path
        elif inner[0] == f"evidence-{id}":
            stem = f"{dated.path}/photo"
        elif inner[0].startswith("evidence-"):
            stem = self._unique(f"{dated.path}/keyframe")
        else:
            stem = f"{dated.path}/{inner[0]}"
        dated.pictures.append(path := stem + name.suffix)
        return path

    def _unique(self, path: str) -> str:
        self._taken[path] += 1
        return path if (count := self._taken[path]) == 1 else f"{path}_{count}"


def _times_in(row: dict[str, Any]) -> list[float]:
    """A record's time, or the two ends of its range of time, in Unix seconds."""
    for key, unit_s in _TIME_KEYS.items():
        if isinstance(value := row.get(key), int | float | list):
            return [each * unit_s for each in (value if isinstance(value, list) else [value])]
    return []
