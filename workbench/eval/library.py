"""Finding a question's video or images under the media folder."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from saccade.errors import SaccadeError
from saccade.frames import Frame, PictureFrame
from saccade.video import read_range, read_video
from workbench.eval.formats import Source
from workbench.media import FPS, VIDEO_SUFFIXES, require_photo

MAX_ENTRIES = 2_000_000
_EPIC = re.compile(r"p\d\d_(\d\d\d?)", re.IGNORECASE)


class MediaLibrary:
    """An index of the videos under a folder.

    They are found by name alone, at any depth, since each benchmark unpacks differently.
    """

    def __init__(self, media: Path, questions: Path) -> None:
        if not media.is_dir():
            raise SaccadeError(f"{media}: no such folder")
        self._roots = (media, questions.parent)
        self._videos: dict[str, Path] = {}
        visited, entries = set(), 0
        for folder, folders, files in os.walk(media, followlinks=True):
            entries += len(folders) + len(files)
            if entries > MAX_ENTRIES:
                raise SaccadeError(f"{media} holds more than the limit of {MAX_ENTRIES:,} files")
            visited.add(Path(folder).resolve())
            inside = [Path(folder, name) for name in sorted(folders) if name[0] != "."]
            # EPIC-KITCHENS comes as a folder of frames for each video, too many to list.
            unpacked = [path for path in inside if _EPIC.fullmatch(path.name)]
            others = (path for path in inside if path not in unpacked)
            folders[:] = [path.name for path in others if path.resolve() not in visited]
            for path in (Path(folder, name) for name in sorted(files)):
                if path.suffix.lower() in VIDEO_SUFFIXES:
                    self._videos.setdefault(path.stem.lower(), path)
            for path in unpacked:
                if "flow" not in path.parent.name:
                    self._videos[path.name.lower()] = path

    def has(self, source: Source) -> bool:
        if source.images:
            return all(path.exists() for path in self.images(source))
        return bool(self._video(source.clip) or self._video(source.uncut))

    def images(self, source: Source) -> list[Path]:
        """Find each image in the media folder, or else beside the file of questions."""
        candidates = ([root / name for root in self._roots] for name in source.images)
        return [next(filter(Path.exists, paths), paths[0]) for paths in candidates]

    def frames(self, source: Source) -> Iterator[Frame]:
        """Return the source's frames, up to the moment of the question."""
        if clip := self._video(source.clip):
            return read_video(clip, FPS, with_last=source.observed)
        uncut = self._videos[str(source.uncut).lower()]
        # EPIC-KITCHENS numbers frames from 1: at 60 a second, or 50 in its second batch.
        epic = _EPIC.fullmatch(uncut.stem)
        rate = None if epic is None else 60 if len(epic[1]) == 2 else 50
        first, last = (max(n - 1, 0) if epic else n for n in (source.first, source.last))
        if rate and uncut.is_dir():
            return _unpacked(uncut, first, last, rate)
        return read_range(uncut, FPS, first, last, rate)

    def _video(self, name: str | None) -> Path | None:
        return self._videos.get(name.lower()) if name else None


def _unpacked(folder: Path, first: int, last: int, rate: int) -> Iterator[Frame]:
    for number in (*range(first, last, round(rate / FPS)), last):
        picture = require_photo(folder / f"frame_{number + 1:010d}.jpg")
        yield PictureFrame((number - first) / rate, picture)
