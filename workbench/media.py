"""A photo or a video from disk, as the evidence that the glasses would have had."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from PIL import Image, UnidentifiedImageError

from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.images import upright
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

FPS = 4
VIDEO_SUFFIXES = {".avi", ".h264", ".m4v", ".mkv", ".mov", ".mp4", ".mpg", ".mts", ".ts", ".webm"}
MAX_KEYFRAMES_HELD = 2000


def read_photo(path: Path) -> pictures.Pixels | None:
    """None if it is no still."""
    require_file(path)
    try:
        with Image.open(path, formats=["JPEG", "PNG", "WEBP", "AVIF", "BMP", "TIFF"]) as image:
            return upright(image)
    except UnidentifiedImageError:
        return None
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise SaccadeError(f"{path} cannot be read: {error}") from error


def require_photo(path: Path) -> pictures.Pixels:
    if (picture := read_photo(path)) is None:
        raise SaccadeError(f"{path} is not a picture")
    return picture


class Keyframes:
    """What the bridge would know of a video, if the glasses had seen it."""

    def __init__(self, gate: GateSettings, most: int = MAX_KEYFRAMES_HELD) -> None:
        self._most = most
        self._gate = make_gate(gate)
        self._sightings: dict[str, KeyframeRef] = {}  # in the order in which they were last seen
        self._pictures: dict[str, bytes] = {}
        self.end = 0.0

    def watch(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """Pass the frames on, for whoever else wants them."""
        latest = None
        for frame, decision in decide(self._gate, frames):
            self._note(decision)
            if frame is not latest:
                self.end, latest = frame.t, frame
                yield frame

    def _note(self, decision: Decision) -> None:
        seen, again = self._sightings, decision.again
        if decision.frame:
            id, picture = frame_id(decision.frame.t), preview(decision.frame.original())
            seen[id] = KeyframeRef(id, Moment(decision.frame.t), image_descriptor(picture))
            self._pictures[id] = picture
        elif again and (known := seen.pop(frame_id(again.pictured), None)):
            seen[known.id] = replace(known, again=again.t)
        if len(seen) > self._most:
            kept = mostly_recent([*seen], self._most // 2)[::-1]
            self._sightings = {id: seen[id] for id in kept}
            self._pictures = {id: self._pictures[id] for id in kept}

    def previews(self) -> dict[float, bytes]:
        return {each.at.utc: self._pictures[id] for id, each in self._sightings.items()}

    def evidence(self, question: str, count: int, photo: bytes | None = None) -> list[Evidence]:
        """For a question at the end. `photo` goes with it anyway, and is not in the result."""
        keyframes, view = [*self._sightings.values()], photo and image_descriptor(photo)
        chosen = choose_keyframes(question, keyframes, self.end, view, count)
        return [each.evidence(self._pictures[each.id], Moment(self.end)) for each in chosen]


def frame_id(t: float) -> str:
    return f"{t:.3f}"


def frame_at(path: Path, id: str) -> pictures.Pixels | None:
    """A video that cannot be sought in is left to its previews."""
    at = round(1000 * float(id))
    try:
        return deque(read_range(path, FPS, at, at, 1000), maxlen=1)[0].original()
    except SaccadeError:
        return None
