"""The finding of a thing by its name, in one picture or among a search's candidates."""

from collections.abc import Sequence
from dataclasses import dataclass

from cloud_bridge.core.images import pixels_of
from cloud_bridge.models.choice import has_local_extra
from cloud_bridge.perception.owlvit import OwlVit
from saccade.views.drawing import Box

CANDIDATES = 4

_SURE, _LEAST = 0.2, 0.15


@dataclass(frozen=True)
class Sighting:
    """A thing that was seen in a picture, with a `place` such as "on the table" if one is clear."""

    box: Box
    score: float
    sure: bool
    place: str | None


def installed() -> bool:
    return has_local_extra()


class ObjectDetector:
    """A finder of things by name. Making one loads its model, and every call blocks."""

    def __init__(self) -> None:
        self._network = OwlVit()

    def find(self, picture: bytes, thing: str) -> Sighting | None:
        boxes, scores = self._network.detect(pixels_of(picture), self._network.embed([thing]))
        best = scores[:, 0].argmax()
        score = float(scores[best, 0])
        if score < _LEAST:
            return None
        return Sighting(Box(*boxes[best].tolist()), score, score >= _SURE, None)

    def search(self, pictures: Sequence[bytes], thing: str) -> tuple[int, Sighting] | None:
        """The first sure sighting and the index of its picture, or else the best unsure one."""
        unsure = []
        for index, picture in enumerate(pictures[:CANDIDATES]):
            if sighting := self.find(picture, thing):
                if sighting.sure:
                    return index, sighting
                unsure.append((index, sighting))
        return max(unsure, key=lambda each: each[1].score, default=None)
