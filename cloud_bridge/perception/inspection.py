"""The inspection of one photo by the specialists, with crops of its original where those help."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing

from cloud_bridge.core.images import pixels_of
from cloud_bridge.core.query import ViewRenderer
from cloud_bridge.perception import barcodes
from cloud_bridge.perception.quality import Photo
from cloud_bridge.perception.specialists import Specialists
from saccade import wire
from saccade.ocr import speech
from saccade.ocr.reader import TextReader
from saccade.ocr.text import TextLine, TextRegion
from saccade.pictures import Pixels
from saccade.views.drawing import WHOLE, Box
from saccade.views.render import decode_picture

MAX_LINES = 300
_LEGIBLE_LINE_PX = 32  # print this tall reads no better from the original
_MARGIN = 0.02


class Inspection:
    """The text and the codes of a photo. Each is looked for when it is first wanted, and once."""

    def __init__(
        self, photo: Photo, specialists: Specialists, originals: ViewRenderer | None
    ) -> None:
        self.photo = photo
        self._reader, self._originals = specialists.reader, originals
        self._reading_an_original = specialists.reading_an_original
        self._located = False
        self._region: TextRegion | None = None
        self._unread: Iterator[str] | None = None
        self._lines: list[TextLine] = []
        self._sentences: list[str] = []
        self._codes: list[barcodes.Barcode] | None = None

    async def region(self) -> TextRegion | None:
        if not self._located:
            self._region = await self._reader.call(lambda reader: reader.locate(self.photo.pixels))
            self._located = True
        return self._region

    async def cut_off(self) -> list[str]:
        """The sentence that says where the text runs off the photo, if it does."""
        region = await self.region()
        return [*filter(None, [speech.cut_off(region)])] if region else []

    async def sentences(self) -> AsyncGenerator[str, None]:
        """Yield the text as it is to be spoken, each sentence as soon as it has been read."""
        if (unread := self._unread) is None:
            self._unread = unread = await self._start_reading()
        for sentence in self._sentences:
            yield sentence
        while (new := await self._reader.call(lambda _: next(unread, None))) is not None:
            self._sentences.append(new)
            yield new

    async def has_text(self) -> bool:
        """Whether anything can be read. It reads no further than the first words."""
        async with aclosing(self.sentences()) as sentences:
            async for sentence in sentences:
                if sentence != speech.UNREADABLE:
                    return True
        return False

    async def lines(self) -> list[TextLine]:
        """All the lines, or none if not one of them can be read."""
        async for _ in self.sentences():
            pass
        return self._lines if any(line.text for line in self._lines) else []

    async def codes(self) -> list[barcodes.Barcode]:
        if self._codes is None:
            pixels = self.photo.pixels
            self._codes = await asyncio.to_thread(barcodes.scan, pixels, thorough=True)
            if not self._codes and (box := await asyncio.to_thread(barcodes.locate, pixels)):
                closer, _ = await self._closer(box)
                if closer is not pixels:
                    self._codes = await asyncio.to_thread(barcodes.scan, closer, thorough=True)
        return self._codes

    async def plain_codes(self) -> list[barcodes.Barcode]:
        """The codes that show at once, for a question that is not about one."""
        return self._codes or await asyncio.to_thread(barcodes.scan, self.photo.pixels, False)

    async def _start_reading(self) -> Iterator[str]:
        if (region := await self.region()) is None:
            return iter(())
        if region.line_px >= _LEGIBLE_LINE_PX:
            return await self._sentences_in(region, self.photo.pixels, WHOLE)
        if self.photo.original:
            return iter(await self._read_original(region, self.photo.original))
        return await self._sentences_in(region, *await self._closer(region.box))

    async def _read_original(self, region: TextRegion, original: bytes) -> list[str]:
        """Read it to the end, so that its pixels are not held while the turn waits for a model."""
        async with self._reading_an_original:
            picture = await self._reader.call(lambda _: decode_picture(original))
            unread, sentences = await self._sentences_in(region, picture, WHOLE), []
            while (new := await self._reader.call(lambda _: next(unread, None))) is not None:
                sentences.append(new)
            return sentences

    async def _sentences_in(self, region: TextRegion, picture: Pixels, shows: Box) -> Iterator[str]:
        def noted(reader: TextReader) -> Iterator[TextLine]:
            for _, line in zip(range(MAX_LINES), reader.read(picture, region, shows), strict=False):
                self._lines.append(line)
                yield line

        return await self._reader.call(lambda reader: speech.sentences(noted(reader)))

    async def _closer(self, box: Box) -> tuple[Pixels, Box]:
        """A crop of the original and the part that it shows, or else the photo itself."""
        originals, pixels = self._originals, self.photo.pixels
        if originals is None or 0 < (originals.long_edge or 0) <= max(pixels.shape):
            return pixels, WHOLE
        x0, y0 = (max(each - _MARGIN, 0) for each in box[:2])
        x1, y1 = (min(each + _MARGIN, 1) for each in box[2:])
        request = wire.ViewRequest(
            id=self.photo.evidence.id, long_edge=wire.MAX_PICTURE_EDGE, box=(x0, y0, x1, y1)
        )
        view = await originals.crop(request)
        if not (view and view.picture and view.source_px > max(pixels.shape)):
            return pixels, WHOLE
        return await asyncio.to_thread(pixels_of, view.picture), Box(*view.box)
