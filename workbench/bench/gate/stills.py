"""Still scenes made from one picture: changes to be ignored, and changes to be kept."""

from collections.abc import Callable, Iterator
from functools import cache

import cv2
import numpy as np

from saccade.frames import LORES_HEIGHT, LORES_WIDTH, Frame, PictureFrame
from saccade.gate import Gate, decide
from saccade.pictures import Pixels
from workbench.bench.gate.labels import FPS

Footage = Callable[[float], Pixels]
"""What the camera sees at a time, before its noise."""

SIZE = (LORES_WIDTH, LORES_HEIGHT)
KEYS = np.s_[150:178, 190:218]  # 1% of the picture
PUT_S, TAKEN_S, IN_TIME_S = 5, 10, 3
_ROWS = np.arange(LORES_HEIGHT, dtype=np.float32)[:, None, None]


def _jitter(t: float) -> float:
    return float(np.random.default_rng(round(t * 100)).uniform(-1, 1))


NUISANCES: dict[str, Callable[[Pixels, float], Pixels]] = {
    "sensor noise": lambda picture, t: picture,
    "flicker": lambda picture, t: picture * np.float32(1 + 0.1 * _jitter(t)),
    "rolling bands": lambda picture, t: picture * (1 + np.sin(_ROWS / 12 + 9 * _jitter(t)) / 10),
    "changing light": lambda picture, t: picture * np.float32(0.8 + 0.4 * np.cos(t / 20)),
    "covered lens": lambda picture, t: np.full_like(picture, 10) * np.float32(1 + _jitter(t) / 4),
}


def with_keys(picture: Pixels) -> Pixels:
    changed = picture.copy()
    changed[KEYS] = 40 if picture[KEYS].mean() > 110 else 190
    return changed


def recoloured(picture: Pixels) -> Pixels:
    """The same brightness everywhere, with one patch redder or greener."""
    colours = cv2.cvtColor(picture, cv2.COLOR_BGR2YCrCb)
    red = colours[..., 1][KEYS]
    red[:] = red.clip(35, 220) + 35 if red.mean() < 128 else red.clip(35, 220) - 35
    return cv2.cvtColor(colours, cv2.COLOR_YCrCb2BGR)


CHANGES = {"a thing of 1%": with_keys, "colour alone": recoloured}


@cache
def _grain() -> Pixels:
    shape = (2 * LORES_HEIGHT, 2 * LORES_WIDTH, 3)
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def film(footage: Footage, seconds: float, noise: float = 4, start: float = 0) -> Iterator[Frame]:
    """Yield frames of the footage, with sensor noise added."""
    random = np.random.default_rng(1)
    for t in np.arange(start, start + seconds, 1 / FPS).tolist():
        x, y = random.integers(SIZE)
        grain = _grain()[y : y + LORES_HEIGHT, x : x + LORES_WIDTH]
        noisy = footage(t) + np.float32(noise) * grain
        yield PictureFrame(t, noisy.clip(0, 255).astype(np.uint8))


def needless_frames(gate: Gate, picture: Pixels, nuisance: str, seconds: float) -> int:
    """Count the frames that the gate keeps of a still scene, after the first."""
    frames = film(lambda t: NUISANCES[nuisance](picture, t), seconds)
    return sum(bool(decision.frame) for _, decision in decide(gate, frames)) - 1


def changes_caught(gate: Gate, picture: Pixels, change: str) -> int:
    """Make a change and then undo it, and count how many of the two the gate keeps in time."""
    changed = CHANGES[change](picture)
    frames = film(lambda t: changed if PUT_S <= t < TAKEN_S else picture, TAKEN_S + IN_TIME_S + 1)
    kept = [(d.frame.t, frame.t) for frame, d in decide(gate, frames) if d.frame]
    return sum(
        any(at <= taken and decided <= at + IN_TIME_S for taken, decided in kept)
        for at in (PUT_S, TAKEN_S)
    )
