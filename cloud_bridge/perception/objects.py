"""The finding of a thing by its name, in one picture or among a search's candidates.

OWL-ViT proposes a box. Alone, it sees keys or a wallet in any clutter, so its log-odds are added to
SigLIP's for the whole picture and for that box.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cloud_bridge.core.images import pixels_of
from cloud_bridge.core.similarity import Vector
from cloud_bridge.models.choice import has_local_extra
from cloud_bridge.models.siglip import shared_siglip
from cloud_bridge.perception.owlvit import Detections, Floats, OwlVit
from cloud_bridge.perception.places import LANDMARKS, place_of
from saccade.pictures import Pixels
from saccade.views.drawing import Box

CANDIDATES = 4

# Sums of log-odds. About 2 and 4 in 100 searches reach them for a thing that is not there, when
# half of such things would be at home in the scene.
_SURE, _LEAST = -9.5, -11.0
_CROP_WEIGHT = 0.5
_HOPELESS = -10.0  # below this for the whole picture, no box makes up the difference
_CLEAR_LANDMARK = -3.9
_CROP_REACH, _LEAST_CROP_PX = 0.62, 40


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
    """A finder of things by name. Making one loads its models, and every call blocks."""

    def __init__(self) -> None:
        self._owl, self._siglip = OwlVit(), shared_siglip()
        self._landmarks = self._owl.embed([*map(_caption, LANDMARKS)])
        self._embedded = lru_cache(maxsize=2 * len(LANDMARKS))(self._embed)

    def find(self, picture: bytes, thing: str) -> Sighting | None:
        pixels, (for_owl, for_siglip) = pixels_of(picture), self._embedded(thing)
        if (whole := self._siglip.log_odds(pixels, for_siglip)) < _HOPELESS:
            return None
        boxes, scores = self._owl.detect(pixels, np.vstack([for_owl, self._landmarks]))
        best = scores[:, 0].argmax()
        box, chance = Box(*boxes[best].tolist()), scores[best, 0]
        score = whole + float(np.log(chance / (1 - chance)))
        score += _CROP_WEIGHT * self._crop_log_odds(pixels, thing, box)
        if score < _LEAST:
            return None

        def confirm(name: str, landmark: Box) -> bool:
            return self._crop_log_odds(pixels, name, landmark) >= _CLEAR_LANDMARK

        place = place_of(thing, box, Detections(boxes, scores[:, 1:]), confirm)
        return Sighting(box, score, score >= _SURE, place)

    def search(self, pictures: Sequence[bytes], thing: str) -> tuple[int, Sighting] | None:
        """The first sure sighting and the index of its picture, or else the best unsure one."""
        unsure = []
        for index, picture in enumerate(pictures[:CANDIDATES]):
            if sighting := self.find(picture, thing):
                if sighting.sure:
                    return index, sighting
                unsure.append((index, sighting))
        return max(unsure, key=lambda each: each[1].score, default=None)

    def _crop_log_odds(self, pixels: Pixels, name: str, box: Box) -> float:
        return self._siglip.log_odds(_around(pixels, box), self._embedded(name)[1])

    def _embed(self, name: str) -> tuple[Floats, Vector]:
        return self._owl.embed([_caption(name)]), self._siglip.embed_text(f"{_caption(name)}.")


def _caption(thing: str) -> str:
    return f"a photo of a {thing}"


def _around(pixels: Pixels, box: Box) -> Pixels:
    """A square crop with a little of the box's surroundings."""
    height, width = pixels.shape[:2]
    x0, y0, x1, y1 = np.multiply(box, (width, height, width, height))
    x, y, reach = (x0 + x1) / 2, (y0 + y1) / 2, _CROP_REACH * max(x1 - x0, y1 - y0, _LEAST_CROP_PX)
    return pixels[int(max(y - reach, 0)) : int(y + reach), int(max(x - reach, 0)) : int(x + reach)]
