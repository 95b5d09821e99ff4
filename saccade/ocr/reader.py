"""The reader: it finds a photo's main text, turns it upright, and reads it a line at a time."""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean

import cv2
import numpy as np

from saccade.ocr import doubt
from saccade.ocr.edges import edges_of
from saccade.ocr.layout import Row, rows_in_order
from saccade.ocr.models import Detector, DirectionClassifier, Recogniser
from saccade.ocr.region import main_region
from saccade.ocr.strips import Strip, amount_of_text, by_direction, usual_height
from saccade.ocr.text import TextLine, TextRegion
from saccade.pictures import Pixels
from saccade.views.drawing import WHOLE, Box, cut

_FEW_STRIPS, _LITTLE_TEXT = 6, 40
_SECOND_LOOK_REACH, _SECOND_LOOK_PIXELS = 0.17, 700_000
_LARGE, _HUGE = 2, 3  # times the usual line
_LEGIBLE_LINE_PX, _DETECTED_LINE_PX = 16, 40
_MAX_ENLARGEMENT = 2.5
_VOTERS, _TIE_BREAKERS = 10, 3
_CLEAR_VOTE = 0.8


class TextReader:
    """An OCR engine. Every method blocks, and so does each step of the iterator from `read`."""

    def __init__(self, threads: int = -1) -> None:
        self._detector = Detector(threads)
        self._classifier = DirectionClassifier(threads)
        self._recogniser = Recogniser(threads)

    def locate(self, photo: Pixels) -> TextRegion | None:
        """Find the main text without reading it through, so it may yet prove unreadable."""
        strips = self._detector.strips(_high_passed(photo), scale=1)
        if amount_of_text(strips) < _LITTLE_TEXT:
            strips = max(strips, self._second_look(photo, strips), key=amount_of_text)
        if len(strips) <= _FEW_STRIPS and not any(self._may_be_text(photo, s) for s in strips):
            return None
        return main_region(photo, strips)

    def read(
        self, picture: Pixels, region: TextRegion | None = None, shows: Box = WHOLE
    ) -> Iterator[TextLine]:
        """Yield the region's lines in reading order, or nothing if none can be read.

        The picture `shows` a part of the photo that the region was found in, at any size. With no
        region, it is searched for one.
        """
        if region is None:
            region, shows = self.locate(picture), WHOLE
        if region is None:
            return
        whole = picture.shape[1::-1] / np.subtract(shows[2:], shows[:2])
        zoom = whole.max() / region.photo_px
        corners = [*shows.inward(*region.box[:2]), *shows.inward(*region.box[2:])]
        box = Box(*np.clip(corners, 0, 1).tolist())
        crop = np.ascontiguousarray(cut(picture, box))
        scale = min(_DETECTED_LINE_PX / (region.line_px * zoom), _MAX_ENLARGEMENT)
        strips = self._detector.strips(crop, scale, region.angle)
        # A closer look finds more of a page, but can lose a few blurred words.
        if 2 * amount_of_text(strips) < amount_of_text(region.strips):
            into_crop = np.column_stack([zoom * np.eye(2), -whole * shows.outward(*box[:2])])
            strips = [strip.moved(into_crop) for strip in region.strips]
        yield from self._read(crop, strips)

    def lines(self, preview: Pixels) -> list[str]:
        """All the text that can be read, in the background too, for an index."""
        strips = self._detector.strips(preview, scale=1)
        return [line.text for line in self._read(preview, strips) if line.text]

    def _second_look(self, photo: Pixels, strips: Sequence[Strip]) -> list[Strip]:
        """Search the plain photo, enlarged around any strips: they may be scraps of more text."""
        size = np.array(photo.shape[1::-1])
        points = np.vstack([strip.middle for strip in strips] or [np.zeros(2), size])
        reach = _SECOND_LOOK_REACH * size.max()
        left, top = np.clip(points.min(axis=0) - reach, 0, size - 1).astype(int)
        right, bottom = np.clip(points.max(axis=0) + reach, 1, size).astype(int)
        part = photo[top:bottom, left:right]
        scale = min(math.sqrt(_SECOND_LOOK_PIXELS / math.prod(part.shape[:2])), _MAX_ENLARGEMENT)
        into_photo = np.array([(1, 0, left), (0, 1, top)])
        return [strip.moved(into_photo) for strip in self._detector.strips(part, scale)]

    def _may_be_text(self, photo: Pixels, strip: Strip) -> bool:
        """The detector finds a strip or two in most scenes. Small ones are worth a closer look."""
        if strip.is_long and strip.height < _LEGIBLE_LINE_PX:
            return True
        return any(self._legibility(photo, each) > 1 for each in (strip, strip.reversed()))

    def _legibility(self, picture: Pixels, strip: Strip) -> float:
        return doubt.legibility(self._recogniser.characters(picture, strip))

    def _read(self, picture: Pixels, strips: Sequence[Strip]) -> Iterator[TextLine]:
        # The detector also marks large shapes, such as the corners of a tilted sheet.
        large = _LARGE * usual_height(strips) if strips else 0
        strips = [s for s in strips if s.height <= large or self._may_be_text(picture, s)]
        for angle, alike in by_direction(strips):
            if self._upside_down(picture, alike):
                angle, alike = angle + math.pi, [strip.reversed() for strip in alike]
            rows = rows_in_order(alike, angle)
            yield from doubt.if_any_is_text(filter(None, (self._line(picture, r) for r in rows)))

    def _upside_down(self, picture: Pixels, strips: Sequence[Strip]) -> bool:
        """The classifier decides when many strips agree. If not, a few are read both ways up."""
        longest = sorted(strips, key=lambda strip: -strip.length / strip.height)[:_VOTERS]
        vote = fmean(self._classifier.upside_down(picture, strip) for strip in longest)
        if len(longest) > _TIE_BREAKERS and max(vote, 1 - vote) > _CLEAR_VOTE:
            return vote > 0.5
        gain = sum(
            self._legibility(picture, strip.reversed()) - self._legibility(picture, strip)
            for strip in longest[:_TIE_BREAKERS]
        )
        return gain + vote > 0.5

    def _line(self, picture: Pixels, row: Row) -> TextLine | None:
        """Read a row. It is None if it proves to be a rule, a stain or a drawing."""
        edges = [*edges_of(*picture.shape[:2])]
        seen = {s: self._recogniser.characters(picture, s) for cell in row.cells for s in cell}
        cuts = {s: {cut for edge in edges if (cut := edge.cut(s))} for s in seen}
        cells = [[doubt.sure_text(seen[s], cuts[s]) for s in cell] for cell in row.cells]
        text = doubt.row_text(cells)
        if text is None or (not text and row.size > _HUGE):
            return None
        return TextLine(
            text,
            doubt.confidence([character for each in seen.values() for character in each]),
            row.size,
            row.starts_paragraph,
            tuple(cut for cut in ("start", "end", "all") if any(cut in c for c in cuts.values())),
            row.wrapped,
        )


def _high_passed(photo: Pixels) -> Pixels:
    """The photo's fine detail alone, on grey.

    In a plain photo the detector misses faint print, and takes a sink for one huge character.
    """
    width = max(photo.shape) // 80 * 2 + 1
    return cv2.addWeighted(photo, 2.5, cv2.blur(photo, (width, width)), -2.5, 170)
