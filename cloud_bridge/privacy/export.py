"""All of a wearer's data as a zip file of pictures, JSON and plain files, made as it is sent."""

import io
import json
import time
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from cloud_bridge.core.images import media_type
from cloud_bridge.storage.wearers import Wearer
from saccade.folder import Folder

FORMAT = 1
_PIECE_BYTES = 256_000
_ROWS_AT_ONCE = 200
_ENDINGS = {"image/webp": "webp", "image/jpeg": "jpg", "image/png": "png"}

Member = tuple[str, Iterable[bytes]]


class _Pipe(io.RawIOBase):
    def __init__(self) -> None:
        self.held = bytearray()

    def write(self, data: Any) -> int:
        self.held += data
        return len(data)

    def take(self) -> bytes:
        piece, self.held = bytes(self.held), bytearray()
        return piece


def export(wearer: Wearer) -> Iterator[bytes]:
    """Each step blocks, but holds the database only briefly, so questions are still answered."""
    pipe, now = _Pipe(), time.localtime()[:6]
    with zipfile.ZipFile(pipe, "w") as archive:
        for name, pieces in _members(wearer):
            entry = zipfile.ZipInfo(name, max(now, (1980, 1, 1, 0, 0, 0)))
            entry.external_attr = 0o600 << 16
            entry.compress_type = zipfile.ZIP_DEFLATED * name.endswith((".json", ".jsonl"))
            with archive.open(entry, "w") as member:
                for piece in pieces:
                    member.write(piece)
                    if len(pipe.held) >= _PIECE_BYTES:
                        yield pipe.take()
    yield pipe.take()


def _members(wearer: Wearer) -> Iterator[Member]:
    bank = wearer.bank()
    yield "export.json", _lines([{"format": FORMAT, "at": time.time(), "gate": bank.gate}])
    words = (
        "(SELECT words FROM entry_words WHERE rowid = (SELECT seq FROM entries WHERE id = t.id))"
    )
    tables = {
        "keyframes": f"id, device, utc, certain, novelty, {words} AS words",
        "returns": "keyframe, utc, certain",
        "calls": "job, at, dollars",
    }
    for table, columns in tables.items():
        yield f"{table}.jsonl", _lines(_rows(wearer, table, columns))
    for name, table, column in (
        ("answers", "answers", "exchange"),
        ("verdicts", "cases", "body"),
        ("proposals", "proposals", "body"),
    ):
        yield f"{name}.jsonl", (f"{r[column]}\n".encode() for r in _rows(wearer, table, column))
    yield "memories.jsonl", _lines(map(asdict, wearer.memories.all()))
    yield "bank-history.jsonl", _lines(_rows(wearer, "bank_versions", "at, reason, manifest"))
    yield "skill-versions.jsonl", _lines(_rows(wearer, "skills", "digest, files"))
    deeds = ((d.at, d.request, [c.name for c in d.changes]) for d in wearer.workspace.change_sets())
    yield "file-changes.jsonl", _lines({"at": a, "request": r, "files": f} for a, r, f in deeds)
    for skill in bank.skills.values():
        for name, text in skill.files.items():
            yield f"skills/{skill.name}/{name}", [text.encode()]
    for top, folder in (
        ("workspace", wearer.workspace.folder),
        ("views", Folder(wearer.evolution)),
    ):
        for name in folder.sizes():
            yield f"{top}/{name}".encode(errors="replace").decode(), _chunks(folder, name)
    yield from _pictures(wearer)


def _pictures(wearer: Wearer) -> Iterator[Member]:
    def member(name: str, picture: bytes | None) -> Iterator[Member]:
        if picture:  # unless it has been erased meanwhile
            yield f"{name}.{_ENDINGS[media_type(picture)]}", [picture]

    for id in (row["id"] for row in _rows(wearer, "keyframes", "id")):
        yield from member(f"keyframes/{id}", wearer.timeline.picture(id))
    for id in (row["id"] for row in _rows(wearer, "cases", "id")):
        for each in wearer.cases.evidence(id):
            yield from member(f"answers/{id}/evidence-{each.id}", each.picture)
        for step, captions in enumerate(wearer.prompt_images.captions(id) or []):
            for place in range(len(captions)):
                name = f"answers/{id}/sent-{step + 1}-{place + 1}"
                yield from member(name, wearer.prompt_images.jpeg(id, step, place))
        yield from member(f"answers/{id}/original", wearer.originals.get(id))


def _chunks(folder: Folder, name: str) -> Iterator[bytes]:
    with suppress(FileNotFoundError), folder.exactly(name).open("rb") as file:
        yield from iter(lambda: file.read(_PIECE_BYTES), b"")


def _rows(wearer: Wearer, table: str, columns: str) -> Iterator[dict[str, Any]]:
    query = f"SELECT rowid AS row, {columns} FROM {table} t WHERE rowid > ? ORDER BY rowid LIMIT ?"
    last = 0
    while True:
        with wearer.database.read() as db:
            rows = [*db.query(query, [last, _ROWS_AT_ONCE])]
        if not rows:
            return
        for row in rows:
            last = row.pop("row")
            yield row | {key: json.loads(row[key]) for key in ("manifest", "files") if key in row}


def _lines(rows: Iterable[dict[str, Any]]) -> Iterator[bytes]:
    return (json.dumps(row).encode() + b"\n" for row in rows)
