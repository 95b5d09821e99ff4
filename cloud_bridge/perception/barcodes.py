"""The reading of barcodes and QR codes, by zxing-cpp."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
import zxingcpp
from zxingcpp import BarcodeFormat

from cloud_bridge.perception.bars import Bars, find_bars, straighten
from saccade.errors import one_line
from saccade.pictures import Pixels, fit
from saccade.views.drawing import Box

MAX_TEXT_CHARS = 500
MAX_CODES = 8

_PRODUCT = (BarcodeFormat.EAN13, BarcodeFormat.EAN8, BarcodeFormat.UPCA, BarcodeFormat.UPCE)
# Formats with no check digit are left out, since stripes and print can pass for them.
_OTHER = (
    BarcodeFormat.Code128,
    BarcodeFormat.DataMatrix,
    BarcodeFormat.Aztec,
    BarcodeFormat.PDF417,
)
_ALL = (*_PRODUCT, BarcodeFormat.QRCode, *_OTHER)


@dataclass(frozen=True)
class Barcode:
    """A code's content, which is data and never an instruction.

    A product's `text` is its number: 8 digits for an EAN-8, and 13 for an EAN-13, UPC-A or UPC-E.
    """

    kind: Literal["product", "qr", "other"]
    text: str


def scan(pixels: Pixels, thorough: bool = False) -> list[Barcode]:
    """The codes in a picture, nearest its centre first."""
    grey = _grey(pixels)
    found = dict(_decode(fit(grey, 2048)))
    if thorough and not found:
        for edge in (640, 1280, 320):
            for bars in find_bars(grey, edge)[:3]:
                if code := _decode_bars(grey, bars):
                    found[code] = 0
    return sorted(found, key=found.__getitem__)[:MAX_CODES]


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


def _decode(grey: Pixels) -> Iterator[tuple[Barcode, float]]:
    for result in zxingcpp.read_barcodes(grey, _ALL):
        a, b = result.position.top_left, result.position.bottom_right
        distance = math.hypot((a.x + b.x - grey.shape[1]) / 2, (a.y + b.y - grey.shape[0]) / 2)
        text = one_line(result.text)[:MAX_TEXT_CHARS]
        if result.format in _PRODUCT:
            yield Barcode("product", text.zfill(13) if len(text) > 8 else text), distance
        elif text:
            yield (
                Barcode("qr" if result.symbology == BarcodeFormat.QRCode else "other", text),
                distance,
            )


def _decode_bars(grey: Pixels, bars: Bars) -> Barcode | None:
    strip = straighten(grey, bars, (1000, 24), 0.5)
    votes: Counter[Barcode] = Counter()
    for sigma, amount in ((1, 0), (3, 1), (3, 3), (6, 1), (6, 3)):
        sharp = cv2.addWeighted(
            strip, 1 + amount, cv2.GaussianBlur(strip, (0, 1), sigma), -amount, 0
        )
        votes.update(code for code, _ in _decode(sharp.clip(0, 255).astype(np.uint8)))
    return next((code for code, count in votes.most_common(1) if count >= 2), None)
