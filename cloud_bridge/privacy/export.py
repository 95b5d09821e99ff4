"""The export of all of a wearer's data, as a zip file that is made while it is sent."""

import io
import time
import zipfile
from collections.abc import Iterator
from datetime import tzinfo
from typing import Any

from cloud_bridge.privacy.export_index import index_pages
from cloud_bridge.privacy.export_layout import DatedLayout
from cloud_bridge.storage.store import ExportFile, export_folder, json_lines
from cloud_bridge.storage.wearers import Wearer
from saccade.folder import Folder

_PIECE_BYTES = 256_000


class _Pipe(io.RawIOBase):
    """A file that holds what is written to it until that is taken."""

    def __init__(self) -> None:
        self.held = bytearray()

    def write(self, data: Any) -> int:
        self.held += data
        return len(data)

    def take(self) -> bytes:
        piece, self.held = bytes(self.held), bytearray()
        return piece


def export(wearer: Wearer) -> Iterator[bytes]:
    """Format 1, for programs: pictures are named by id, and times are Unix seconds."""

    def files() -> Iterator[ExportFile]:
        yield _about(wearer, 1)
        yield from _files(wearer)

    return _zipped(files())


def dated_export(wearer: Wearer, zone: tzinfo | None) -> Iterator[bytes]:
    """Format 2, for people: the same in a folder for each day, with pages to open."""

    def files() -> Iterator[ExportFile]:
        yield _about(wearer, 2)
        yield from (layout := DatedLayout(zone)).arrange(_files(wearer))
        yield from index_pages(wearer, layout)

    return _zipped(files())


def _zipped(files: Iterator[ExportFile]) -> Iterator[bytes]:
    """Yield the zip file in pieces. Each step blocks, but holds the database only briefly."""
    pipe, now = _Pipe(), time.localtime()[:6]
    with zipfile.ZipFile(pipe, "w") as archive:
        for name, pieces in files:
            entry = zipfile.ZipInfo(name, max(now, (1980, 1, 1, 0, 0, 0)))
            entry.external_attr = 0o600 << 16
            if name.endswith((".json", ".jsonl", ".html")):
                entry.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(entry, "w") as member:
                for piece in pieces:
                    member.write(piece)
                    if len(pipe.held) >= _PIECE_BYTES:
                        yield pipe.take()
    yield pipe.take()


def _about(wearer: Wearer, format: int) -> ExportFile:
    about = {"format": format, "at": time.time(), "gate": wearer.bank().gate}
    return "export.json", json_lines([about])


def _files(wearer: Wearer) -> Iterator[ExportFile]:
    for store in wearer.stores:
        yield from store.export()
    yield from export_folder("views", Folder(wearer.evolution))
