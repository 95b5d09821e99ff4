"""The finding of a thing by its name, in one picture or among a search's candidates.

OWL-ViT proposes a box. Alone, it sees keys or a wallet in any clutter, so its log-odds are added to
SigLIP's for the whole picture and for that box.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cloud_bridge.core.images import pixels_of
from cloud_bridge.core.similarity import Vector
from cloud_bridge.models import siglip
from cloud_bridge.models.choice import has_local_extra
from cloud_bridge.models.download import fetch
from cloud_bridge.models.siglip import shared_siglip
from cloud_bridge.perception import owlvit
from cloud_bridge.perception.owlvit import Detections, Floats, OwlVit
from cloud_bridge.perception.places import LANDMARKS, place_of
from saccade.pictures import Pixels
from saccade.views.drawing import Box

CANDIDATES = 4


class _Least(NamedTuple):
    """The least log-odds for the whole picture, OWL-ViT's box and its crop, and the least score."""

    whole: float
    box: float
    crop: float
    score: float


# About 2 and 4 in 100 searches reach `_SURE` and the least score for a thing that is not there,
# when half of such things would be at home in the scene. Below `whole`, no box makes up for it.
_SURE = -9.5
_ASKED = _Least(whole=-10.0, box=-math.inf, crop=-math.inf, score=-11.0)
# A standing watch looks at thousands of pictures, so each model must agree by itself.
_UNASKED = _Least(whole=-9.0, box=-2.4, crop=-2.8, score=_SURE)
_CROP_WEIGHT = 0.5
_NAMES_HELD = 256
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


def download() -> None:
    """Fetch the models' files now, and not in the first question. It blocks."""
    fetch(owlvit.OWL_VIT, owlvit.FILES)
    fetch(siglip.SIGLIP, siglip.FILES)


class ObjectDetector:
    """A finder of things by name. Making one loads its models, and every call blocks."""

    def __init__(self) -> None:
        self._owl, self._siglip = OwlVit(), shared_siglip()
        self._landmarks = self._owl.embed([*map(_caption, LANDMARKS)])
        self._embedded = lru_cache(maxsize=_NAMES_HELD)(self._embed)

    def find(self, picture: bytes, thing: str) -> Sighting | None:
        return self._sightings(picture, [thing], _ASKED).get(thing)

    def spot(self, picture: bytes, things: Sequence[str]) -> dict[str, Sighting]:
        """The things that the picture shows clearly enough to be announced unasked."""
        return self._sightings(picture, things, _UNASKED)

    def search(self, pictures: Sequence[bytes], thing: str) -> tuple[int, Sighting] | None:
        """The first sure sighting and the index of its picture, or else the best unsure one."""
        unsure = []
        for index, picture in enumerate(pictures[:CANDIDATES]):
            if sighting := self.find(picture, thing):
                if sighting.sure:
                    return index, sighting
                unsure.append((index, sighting))
        return max(unsure, key=lambda each: each[1].score, default=None)

    def _sightings(
        self, picture: bytes, things: Sequence[str], least: _Least
    ) -> dict[str, Sighting]:
        """Each model looks at the whole picture once, however many things there are."""
        pixels, model = pixels_of(picture), self._siglip
        seen = model.embed_picture(pixels)
        wholes = {thing: model.log_odds(seen, self._embedded(thing)[1]) for thing in things}
        if not (likely := [thing for thing in things if wholes[thing] >= least.whole]):
            return {}
        names = np.vstack([*(self._embedded(thing)[0] for thing in likely), self._landmarks])
        boxes, scores = self._owl.detect(pixels, names)

        def confirm(name: str, landmark: Box) -> bool:
            return self._crop_log_odds(pixels, name, landmark) >= _CLEAR_LANDMARK

        sightings, landmarks = {}, Detections(boxes, scores[:, len(likely) :])
        for thing, chances in zip(likely, scores.T, strict=False):
            box, chance = Box(*boxes[chances.argmax()].tolist()), chances.max()
            if (of_box := float(np.log(chance / (1 - chance)))) < least.box:
                continue
            of_crop = self._crop_log_odds(pixels, thing, box)
            score = wholes[thing] + of_box + _CROP_WEIGHT * of_crop
            if of_crop >= least.crop and score >= least.score:
                place = place_of(thing, box, landmarks, confirm)
                sightings[thing] = Sighting(box, score, score >= _SURE, place)
        return sightings

    def _crop_log_odds(self, pixels: Pixels, name: str, box: Box) -> float:
        crop = self._siglip.embed_picture(_around(pixels, box))
        return self._siglip.log_odds(crop, self._embedded(name)[1])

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
