"""The reader: it finds a photo's main text, turns it upright, and reads it a line at a time."""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Literal

import cv2
import numpy as np

from saccade import pictures
from saccade.ocr import doubt
from saccade.ocr.layout import Row, rows_in_order
from saccade.ocr.models import Classifier, Detector, Recogniser
from saccade.ocr.region import main_text, region_of
from saccade.ocr.strips import Points, Strip, usual_height
from saccade.ocr.text import UNCLEAR, TextLine, TextRegion
from saccade.pictures import Pixels
from saccade.views.drawing import WHOLE, Box, cut

_LOCATE_PIXELS, _READ_PIXELS = 600_000, 1_000_000
_DETECTED_LINE_PX = 22


class TextReader:
    """An OCR engine. Every method blocks, and so does each step of the iterator from `read`."""

    def __init__(self, threads: int = -1) -> None:
        self._detector = Detector(threads)
        self._classifier = Classifier(threads)
        self._recogniser = Recogniser(threads)

    def locate(self, photo: Pixels) -> TextRegion | None:
        """Find the main text without reading it, so what is found may prove unreadable."""
        small = _shrunk(photo, _LOCATE_PIXELS)
        strips = main_text(small, self._detector.strips(small))
        return region_of(small, strips, max(small.shape) / max(photo.shape)) if strips else None

    def read(
        self, picture: Pixels, region: TextRegion | None = None, shows: Box = WHOLE
    ) -> Iterator[TextLine]:
        """Yield the lines in reading order, or nothing if none can be read."""
        if region is None:
            if (region := self.locate(picture)) is None:
                return
            box = region.box
        else:
            box = Box(*shows.inward(*region.box[:2]), *shows.inward(*region.box[2:]))
        box = Box(*np.clip(box, 0, 1).tolist())
        size = np.array(picture.shape[1::-1])
        origin = np.floor(size * box[:2])
        crop = cut(picture, box)
        h, w = crop.shape[:2]
        turn = np.array(cv2.getRotationMatrix2D((0, 0), math.degrees(region.angle), 1))
        corners = np.array([(0, 0), (w, 0), (0, h), (w, h)]) @ turn[:, :2].T
        extent = np.ptp(corners, axis=0)
        scale = min(math.sqrt(_READ_PIXELS / extent.prod()), 1.6)
        turn *= scale
        turn[:, 2] = -corners.min(axis=0) * scale
        level = cv2.warpAffine(crop, turn, tuple(np.ceil(extent * scale).astype(int).tolist()), flags=cv2.INTER_CUBIC, borderValue=(127,) * 3)
        strips = [s for s in self._detector.strips(level) if abs(s.angle) < 0.6]
        if not strips:
            return
        back = cv2.invertAffineTransform(turn)
        back[:, 2] += origin
        longest = sorted(strips, key=lambda s: -s.length / s.height)[:12]
        if fmean(self._classifier.upside_down(picture, s.moved(back)) for s in longest) > 0.5:
            strips = [s.moved(-np.eye(2, 3)).reversed() for s in strips]
            back[:, :2] *= -1
        for row in rows_in_order(strips):
            seen = [[self._recogniser.characters(picture, s.moved(back)) for s in c] for c in row.cells]
            text = "\t".join(filter(None, (" ".join(map(doubt.sure_text, c)).strip() for c in seen)))
            if not any(map(str.isalnum, text)):
                continue
            sure = doubt.confidence([x for c in seen for s in c for x in s])
            text = text if any(map(str.isalnum, text.replace(UNCLEAR, ""))) else ""
            yield TextLine(text, sure, row.size, row.starts_paragraph, (), row.wrapped)

    def lines(self, picture: Pixels) -> list[str]:
        return [line.text for line in self.read(picture) if line.text]


def _shrunk(picture: Pixels, pixels: int) -> Pixels:
    height, width = picture.shape[:2]
    return pictures.fit(picture, round(max(height, width) * math.sqrt(pixels / (height * width))))
