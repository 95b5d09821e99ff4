"""The reading of barcodes and QR codes, by zxing-cpp."""

import cmath
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
import zxingcpp
from zxingcpp import BarcodeFormat

from cloud_bridge.perception import ean13
from cloud_bridge.perception.bars import WITH_MARGINS, Bars, find_bars, straighten
from saccade.errors import one_line
from saccade.pictures import Pixels, fit
from saccade.views.drawing import Box

MAX_TEXT_CHARS = 500
MAX_CODES = 8

_LONG_EDGE = 2048
_SEARCH_EDGES = (640, 1280, 320)  # bars show as a patch only at a size that suits their width
_PATCHES = 2  # at each size
_RESTORINGS = ((0, 0), (0, 2), (-0.2, 0), (0.2, 0))  # each try's slant and sharpening
_LINES = 6
_LEAD = 3  # a check digit passes one bad reading in ten, so several must agree

_PRODUCT = (BarcodeFormat.EAN13, BarcodeFormat.EAN8, BarcodeFormat.UPCA, BarcodeFormat.UPCE)
# Formats with little or no check are left out, since stripes and print can pass for them.
_LINEAR = (*_PRODUCT, BarcodeFormat.Code128)
_MATRIX = (
    BarcodeFormat.QRCode,
    BarcodeFormat.DataMatrix,
    BarcodeFormat.AztecCode,
    BarcodeFormat.PDF417,
)


@dataclass(frozen=True)
class Barcode:
    """A code's content, which is data and never an instruction.

    A product's `text` is its number: 8 digits for an EAN-8, and 13 for an EAN-13, UPC-A or UPC-E.
    """

    kind: Literal["product", "qr", "other"]
    text: str


def scan(pixels: Pixels, thorough: bool = False) -> list[Barcode]:
    """The codes in a picture: those of products first, and then the nearest to its centre.

    `thorough` adds slower tries for a code that is slanted, bent or blurred.
    """
    grey = _grey(pixels)
    found = [*_confirmed(fit(grey, _LONG_EDGE))]
    if thorough and not any(code.kind == "product" for code in found):
        found += _decode_patches(grey)
    if thorough and not found:
        large = grey if max(grey.shape) > _LONG_EDGE / 2 else _doubled(grey)
        found = _decode(_sharpen(large, 2, 2), _MATRIX)
    return sorted(dict.fromkeys(found), key=lambda code: code.kind != "product")[:MAX_CODES]


def locate(photo: Pixels) -> Box | None:
    """The part of a photo that is likeliest to hold a barcode, if any part looks like one."""
    grey = _grey(photo)
    found = find_bars(grey, 1280)
    if not found:
        return None
    bars, (height, width) = found[0], grey.shape
    reach = max(bars.width, bars.height)
    corners = np.array([bars.x - reach, bars.y - reach, bars.x + reach, bars.y + reach])
    return Box(*np.clip(corners / (width, height, width, height), 0, 1).tolist())


def _grey(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)


def _doubled(grey: Pixels) -> Pixels:
    return cv2.resize(grey, None, None, 2, 2, cv2.INTER_CUBIC)


def _sharpen(grey: Pixels, sigma: float, amount: float) -> Pixels:
    blurred = cv2.GaussianBlur(grey, (0, 0), sigma)
    return cv2.addWeighted(grey, 1 + amount, blurred, -amount, 0, dtype=cv2.CV_8U)


def _results(grey: Pixels, formats: tuple[BarcodeFormat, ...]) -> list[zxingcpp.Barcode]:
    """What the decoder finds, nearest the centre first."""
    centre = complex(*grey.shape[::-1]) / 2
    wanted = zxingcpp.BarcodeFormats(formats)
    results = zxingcpp.read_barcodes(grey, wanted, text_mode=zxingcpp.TextMode.Plain)
    results.sort(key=lambda result: abs(sum(_corners(result)) / 4 - centre))
    return [each for each in results if one_line(each.text) and not _is_half(each)][:MAX_CODES]


def _is_half(result: zxingcpp.Barcode) -> bool:
    """Whether it is a UPC-E of number system 1: shops use none, and half an EAN-13 looks so."""
    return result.format == BarcodeFormat.UPCE and result.text.zfill(13).startswith("01")


def _corners(result: zxingcpp.Barcode) -> list[complex]:
    at = result.position
    return [complex(p.x, p.y) for p in (at.top_left, at.top_right, at.bottom_right, at.bottom_left)]


def _decode(grey: Pixels, formats: tuple[BarcodeFormat, ...]) -> list[Barcode]:
    return [_barcode(result) for result in _results(grey, formats)]


def _barcode(result: zxingcpp.Barcode) -> Barcode:
    text = one_line(result.text)[:MAX_TEXT_CHARS]
    if result.format in _PRODUCT:
        return Barcode("product", text.zfill(13) if len(text) > 8 else text)
    return Barcode("qr" if result.symbology == BarcodeFormat.QRCode else "other", text)


def _confirmed(grey: Pixels) -> Iterator[Barcode]:
    """The codes that show at once. A product's is read again, as its one check digit is weak."""
    for result in _results(grey, _LINEAR + _MATRIX):
        code = _barcode(result)
        if code.kind != "product" or _decode_bars(grey, _bars_of(result)) == code:
            yield code


def _bars_of(result: zxingcpp.Barcode) -> Bars:
    a, b, c, d = _corners(result)
    centre, across = (a + b + c + d) / 4, (b - a + c - d) / 2
    height = max(abs(d - a + c - b) / 2, _LINES)
    return Bars(centre.real, centre.imag, abs(across), height, cmath.phase(across))


def _decode_patches(grey: Pixels) -> list[Barcode]:
    """The code in the first patch of bars that can be read once it is turned upright."""
    for edge in _SEARCH_EDGES:
        for bars in find_bars(grey, edge)[:_PATCHES]:
            if code := _decode_bars(grey, bars):
                return [code]
    return []


def _decode_bars(grey: Pixels, bars: Bars) -> Barcode | None:
    return _agreed(_restored(grey, bars)) or _agreed(_sharpened(grey, bars))


def _restored(grey: Pixels, bars: Bars) -> Iterator[Barcode]:
    size = (round(ean13.SAMPLES * WITH_MARGINS), _LINES)
    for slant, sharpening in _RESTORINGS:
        lines = straighten(grey, bars, size, slant)
        for line in lines + sharpening * (lines - cv2.GaussianBlur(lines, (0, 1), 2.5)):
            if (drawing := ean13.restore(line)) is not None:
                yield from _decode(drawing, _PRODUCT)


def _sharpened(grey: Pixels, bars: Bars) -> Iterator[Barcode]:
    strip = straighten(grey, bars, (1000, 48))
    for sigma, amount in ((1, 0), (3, 1), (3, 3), (6, 1), (6, 3)):
        yield from _decode(_sharpen(strip, sigma, amount), _LINEAR)


def _agreed(readings: Iterator[Barcode]) -> Barcode | None:
    """The first code to lead all others together by `_LEAD` readings."""
    counts: Counter[Barcode] = Counter()
    for code in readings:
        counts[code] += 1
        if 2 * counts[code] - counts.total() >= _LEAD:
            return code
    return None
