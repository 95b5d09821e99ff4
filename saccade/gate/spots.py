"""Change detection: finding a small object or a colour that differs in two pictures of a scene."""

from collections.abc import Sequence

import cv2
import numpy as np

from saccade.pictures import Pixels

Planes = Sequence[Pixels]
"""Y, U and V at 80x60."""

LUMA_LEVELS = 12
CHROMA_LEVELS = 9
TINT_LEVELS = 6  # how far the colour of daylight may drift between two pictures
SMALLEST = 0.002  # of the picture, once the fringe of a spot is taken off
MAX_MISFIT = 0.06  # of an edge's contrast; beyond it the two pictures are from different places
_LEAST_PEAK = 0.6  # of the phase correlation; below it, aligning is not worth trying
_NO_TURN = 0.08  # of a cell
_BLACK = 12  # just under video range's black: light scales what is above it
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_PAIR = np.ones((2, 2), np.uint8)
_STEPS = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 3, 1e-3)


def has_changed(before: Planes, after: Planes) -> bool:
    """Whether a spot differs between the two pictures. False if they cannot be aligned."""
    old, new = ([plane.astype(np.float32) for plane in each] for each in (before, after))
    if (unaligned := _has_spots(old, new, least_slack=0)) is False:
        return False
    (x, y), peak = cv2.phaseCorrelate(old[0], new[0])
    if unaligned is None and peak < _LEAST_PEAK:
        return False
    # On a plain wall, one moving object looks the same as a turning head.
    turned = _align(old, new, x, y)
    aligned = _has_spots(*turned, least_slack=0.15) if turned else None
    return bool(unaligned if aligned is None else aligned)


def _has_spots(old: Planes, new: Planes, least_slack: float) -> bool | None:
    """Whether any spot differs, or None if the pictures do not match even outside the spots."""
    # Each row has its own change of light, since a rolling shutter turns flicker into bands.
    lit, difference = np.maximum(old[0] - _BLACK, 4), new[0] - old[0]
    light = _median(difference / lit)
    error = np.abs(difference - light * lit)
    noise = _median(error)
    if cv2.mean(noise)[0] > LUMA_LEVELS / 2:
        return None
    edges = np.minimum(_contrast(old[0]), _contrast(new[0]))
    misfits = (error / (edges + 1))[edges > 2 * LUMA_LEVELS]
    misfit = _median(misfits).item() if misfits.size > 0.02 * edges.size else 0.0
    if misfit > MAX_MISFIT:
        return None
    slack = max(6 * misfit, least_slack)
    # The brighter a cell, the more of it is burnt out and does not follow the light.
    glare = np.abs(light) / 235 * old[0] ** 2
    spots = error > LUMA_LEVELS + 3 * noise + glare + slack * edges
    for was, now in zip(old[1:], new[1:], strict=True):
        paler = light * (was - 128)
        shift = now - was - paler
        tint = min(max(cv2.mean(shift)[0], -TINT_LEVELS), TINT_LEVELS)
        grain = _median(np.abs(shift[1::4] - shift[::4][: len(shift[1::4])]).ravel())
        allowed = CHROMA_LEVELS + 2 * grain + np.abs(paler) + slack * _contrast(was)
        spots |= np.abs(shift - tint) > allowed
    return bool(cv2.countNonZero(cv2.erode(spots.view(np.uint8), _PAIR)) >= SMALLEST * spots.size)


def _align(old: Planes, new: Planes, x: float, y: float) -> tuple[Planes, Planes] | None:
    """Align the pictures by undoing a shift of about (x, y), and return the part that both show.

    None if the head did not turn, or if they cannot be aligned.
    """
    height, width = old[0].shape
    if abs(x) > width / 4 or abs(y) > height / 4:
        return None
    warp: Pixels = np.array([[1, 0, x], [0, 1, y]], np.float32)
    try:
        _, warp = cv2.findTransformECC(old[0], new[0], warp, cv2.MOTION_EUCLIDEAN, _STEPS)
    except cv2.error:  # raised when the pictures have nothing in common
        return None
    corners = np.array([[0, 0, width, width], [0, height, 0, height], [1, 1, 1, 1]])
    if np.abs((warp - np.eye(2, 3)) @ corners).max() < _NO_TURN:
        return None
    flags, border = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
    turned = [cv2.warpAffine(p, warp, (width, height), flags=flags, borderMode=border) for p in new]
    left, top = round(x), round(y)
    shared = np.s_[
        max(-top, 0) + 2 : height - max(top, 0) - 2, max(-left, 0) + 2 : width - max(left, 0) - 2
    ]
    # Warping softens one of them, so both are softened until that hardly shows.
    soft = [cv2.GaussianBlur(plane[shared], (3, 3), 0) for plane in (*old, *turned)]
    return soft[:3], soft[3:]


def _median(values: Pixels) -> Pixels:
    """The median of each row, several times as fast as numpy's."""
    place = values.shape[-1] // 2
    return np.partition(values, place)[..., place : place + 1]


def _contrast(plane: Pixels) -> Pixels:
    return cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, _NEIGHBOURS)
