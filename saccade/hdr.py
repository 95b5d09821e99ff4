"""Tone mapping: HDR pictures, as phones record them, made to look right as ordinary ones.

The curves are those of ITU-R BT.2100, and the level of white is that of BT.2408.
"""

from functools import cache

import cv2
import numpy as np

from saccade.pictures import Pixels

PQ, HLG = 16, 18  # the numbers by which a file names these transfer functions (ITU-T H.273)

_WHITE_NITS = 203
_HLG_PEAK_NITS = 1000
_KNEE = 0.6  # of white's light. What is brighter is squeezed, so that highlights keep their detail
_GAMMA = 2.4
_STRIP_ROWS = 32  # few enough for their floats to stay in the processor's cache
# From the primaries of BT.2020 to those of BT.709, in the order blue, green, red.
_TO_BT709 = np.array(
    [[1.1187, -0.1006, -0.0182], [-0.0083, 1.1329, -0.1246], [-0.0728, -0.5876, 1.6605]]
)
_LEVELS = np.linspace(0, 1, 256)
# A square root is far quicker than another power, and this table makes up the difference.
_ROOT_TO_GAMMA = np.round(255 * _LEVELS ** (2 / _GAMMA)).astype(np.uint8)


def to_sdr(picture: Pixels, transfer: int | None) -> Pixels:
    """The picture in standard range and colours. It is unchanged unless `transfer` is PQ or HLG."""
    if transfer not in (PQ, HLG):
        return picture
    result = np.empty(picture.shape, np.uint8)
    for top in range(0, len(picture), _STRIP_ROWS):
        rows = slice(top, top + _STRIP_ROWS)
        light = cv2.transform(cv2.LUT(picture[rows], _light(transfer)), _TO_BT709)
        root = cv2.convertScaleAbs(np.sqrt(np.maximum(light, 0)), alpha=255)
        result[rows] = cv2.LUT(root, _ROOT_TO_GAMMA)
    return result


@cache
def _light(transfer: int) -> Pixels:
    """The light, from 0 to 1, that each of a channel's 256 levels is shown with."""
    light = (_pq_nits(_LEVELS) if transfer == PQ else _hlg_nits(_LEVELS)) / _WHITE_NITS
    over = np.maximum(light - _KNEE, 0)
    return np.asarray(light - over + over / (1 + over / (1 - _KNEE)), np.float32)


def _pq_nits(signal: Pixels) -> Pixels:
    power = signal ** (1 / 78.84375)
    ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
    return np.asarray(10_000 * ratio ** (1 / 0.1593017578125))


def _hlg_nits(signal: Pixels) -> Pixels:
    """The display's gamma is applied to each channel, not to the luminance, so a table will do."""
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return np.asarray(_HLG_PEAK_NITS * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2)
