"""The export of all of a wearer's data, as a zip file that is made while it is sent."""

import io
import time
import zipfile
from collections.abc import Iterator
from typing import Any

from cloud_bridge.storage.store import ExportFile, export_folder, json_lines
from cloud_bridge.storage.wearers import Wearer
from saccade.folder import Folder

FORMAT = 1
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
    """Yield the zip file in pieces. Each step blocks, but holds the database only briefly."""
    pipe, now = _Pipe(), time.localtime()[:6]
    with zipfile.ZipFile(pipe, "w") as archive:
        for name, pieces in _files(wearer):
            entry = zipfile.ZipInfo(name, max(now, (1980, 1, 1, 0, 0, 0)))
            entry.external_attr = 0o600 << 16
            if name.endswith((".json", ".jsonl")):
                entry.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(entry, "w") as member:
                for piece in pieces:
                    member.write(piece)
                    if len(pipe.held) >= _PIECE_BYTES:
                        yield pipe.take()
    yield pipe.take()


def _files(wearer: Wearer) -> Iterator[ExportFile]:
    about = {"format": FORMAT, "at": time.time(), "gate": wearer.bank().gate}
    yield "export.json", json_lines([about])
    for store in wearer.stores:
        yield from store.export()
    yield from export_folder("views", Folder(wearer.evolution))
