"""A photo or a video from disk, as the evidence that the glasses would have had."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from cloud_bridge.answering.executor.renderers import LocalRenderer
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.images import open_photo
from cloud_bridge.core.similarity import image_descriptor
from cloud_bridge.core.times import Moment
from cloud_bridge.retrieval.keyframes import choose_keyframes, mostly_recent
from cloud_bridge.storage.timeline import KeyframeRef
from saccade import pictures
from saccade.errors import SaccadeError
from saccade.files import require_file
from saccade.frames import Frame
from saccade.gate import Decision, GateSettings, decide, make_gate
from saccade.preview import preview
from saccade.video import read_range
from saccade.views.selection import evenly
from workbench import progress

FPS = 4
VIDEO_SUFFIXES = {".avi", ".h264", ".m4v", ".mkv", ".mov", ".mp4", ".mpg", ".mts", ".ts", ".webm"}
MAX_KEYFRAMES_HELD = 2000


def read_photo(path: Path) -> pictures.Pixels | None:
    """Return the picture upright, or None if the file is not a still image."""
    require_file(path)
    try:
        return open_photo(path)
    except SaccadeError as error:
        raise SaccadeError(f"{path} cannot be read: {error}") from error


def require_photo(path: Path) -> pictures.Pixels:
    if (picture := read_photo(path)) is None:
        raise SaccadeError(f"{path} is not a picture")
    return picture


class VideoKeyframes:
    """The keyframes that the bridge would hold of a video, if the glasses had seen it."""

    def __init__(self, gate: GateSettings, most: int = MAX_KEYFRAMES_HELD) -> None:
        self._most = most
        self._gate = make_gate(gate)
        self._keyframes: dict[str, KeyframeRef] = {}  # in the order in which they were last seen
        self._pictures: dict[str, bytes] = {}
        self.end = 0.0

    def watch(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """Run the gate on the frames, and yield each of them on to the caller."""
        latest = None
        for frame, decision in decide(self._gate, frames):
            self._record(decision)
            if frame is not latest:
                self.end, latest = frame.t, frame
                yield frame

    def watch_file(self, path: Path) -> None:
        deque(self.watch(progress.watch(path, FPS)), maxlen=0)

    def _record(self, decision: Decision) -> None:
        keyframes, revisit = self._keyframes, decision.again
        if decision.frame:
            id, picture = frame_id(decision.frame.t), preview(decision.frame.original())
            keyframes[id] = KeyframeRef(id, Moment(decision.frame.t), image_descriptor(picture))
            self._pictures[id] = picture
        elif revisit and (known := keyframes.pop(frame_id(revisit.pictured), None)):
            keyframes[known.id] = replace(known, again=revisit.t)
        if len(keyframes) > self._most:
            kept = mostly_recent([*keyframes], self._most // 2)[::-1]
            self._keyframes = {id: keyframes[id] for id in kept}
            self._pictures = {id: self._pictures[id] for id in kept}

    def previews(self) -> dict[float, bytes]:
        return {each.at.utc: self._pictures[id] for id, each in self._keyframes.items()}

    def evidence(self, question: str, count: int, photo: bytes | None = None) -> list[Evidence]:
        """Choose keyframes for a question at the end, to go with `photo`, which is not returned."""
        keyframes, descriptor = [*self._keyframes.values()], photo and image_descriptor(photo)
        chosen = choose_keyframes(question, keyframes, self.end, descriptor, count)
        return [each.evidence(self._pictures[each.id], Moment(self.end)) for each in chosen]


def frame_id(t: float) -> str:
    return f"{t:.3f}"


def video_renderer(path: Path) -> LocalRenderer:
    return LocalRenderer(lambda id: _frame_at(path, id))


def _frame_at(path: Path, id: str) -> pictures.Pixels | None:
    """Return the frame with this id, or None if the video does not allow seeking."""
    at = round(1000 * float(id))
    try:
        return deque(read_range(path, FPS, at, at, 1000), maxlen=1)[0].original()
    except SaccadeError:
        return None


def photo_evidence(paths: Sequence[Path], times: Sequence[float], count: int) -> list[Evidence]:
    """Return up to `count` of the photos, last first. The id of each is its index in `paths`."""
    evidence = []
    for place in evenly(range(len(paths)), count)[::-1]:
        label = f"At {times[place]:g} s:" if times else f"Image {place + 1}:"
        age = max(times) - times[place] if times else 0
        file = paths[place].stat() if paths[place].is_file() else None
        picture = _photo(paths[place], file and (file.st_mtime_ns, file.st_size))
        evidence.append(Evidence(str(place), picture, age, label=label))
    return evidence


@lru_cache(1024)
def _photo(path: Path, version: object) -> bytes:
    """Encode a photo.

    `version` is only a key for the cache, so that a changed file is read again.
    """
    return pictures.photo(require_photo(path))


def photo_renderer(paths: Sequence[Path]) -> LocalRenderer:
    return LocalRenderer(lambda id: require_photo(paths[int(id)]))
