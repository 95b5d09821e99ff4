"""The stop word: a small network that hears "stop", and a check that the wearer said it."""

import math
from collections import deque
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from device.drivers.audio.echo import CancelledBlock
from saccade.sound import SPEECH_RATE

Floats = NDArray[np.float32]

WEIGHTS = Path(__file__).with_name("stop_word.npz")  # from scripts/train_stop_word.py
BANDS, FRAMES = 32, 40
WINDOW, HOP = 512, 320
LAYERS = ((5, 1), (4, 2), (3, 2), (8, 1), (1, 1))  # each convolution's width and stride
FLOOR = 1e-5  # of the loudest band
THRESHOLD = 0.8
_SCORES = 2
_WORD_BLOCKS, _ECHO_BLOCKS = 10, 12
# What must get past WebRTC, in decibels beside what was heard and what was filtered.
_LEAST_DB, _LEAST_OVER_OWN_STOP_DB = (-18, -12), (-7, -4)
_TAPER = np.hanning(WINDOW).astype(np.float32)


def mel_filters(warp: float = 1) -> Floats:
    """Triangles from 100 to 7,400 Hz. Training stretches the spectrum by `warp`."""
    edges = 700 * (np.geomspace(1 + 100 / 700, 1 + 7400 / 700, BANDS + 2) - 1)
    hertz = np.fft.rfftfreq(WINDOW, 1 / SPEECH_RATE) * warp
    triangles = [np.interp(hertz, edges[band : band + 3], (0, 1, 0)) for band in range(BANDS)]
    return np.array(triangles, np.float32).T


def power_spectra(sound: Floats) -> Floats:
    frames = sliding_window_view(sound, WINDOW)[::HOP]
    return (abs(np.fft.rfft(frames * _TAPER)) ** 2).astype(np.float32)


def features(bands: Floats) -> Floats:
    """The logarithm of each window's bands, relative to its loudest, so that gain is no matter."""
    loudest = bands.max(axis=(-2, -1), keepdims=True) + 1e-9
    scaled: Floats = np.log(bands / loudest + FLOOR) / 3 + 2
    return scaled


class StopWordModel:
    """The network, which gives the probability that "stop" has just ended in a stream of sound."""

    def __init__(self) -> None:
        with np.load(WEIGHTS) as saved:
            self._layers = [
                (saved[f"weights{n}"].astype(np.float32), saved[f"bias{n}"])
                for n in range(len(LAYERS))
            ]
        self._filters = mel_filters()
        self.reset()

    def reset(self) -> None:
        self._overlap = np.zeros(WINDOW - HOP, np.float32)
        self._bands = np.zeros((FRAMES, BANDS), np.float32)

    def __call__(self, block: Floats) -> float:
        sound = np.concatenate([self._overlap, block])
        self._overlap = sound[HOP - WINDOW :]
        self._bands = np.concatenate([self._bands, power_spectra(sound) @ self._filters])[-FRAMES:]
        values = features(self._bands)
        for (weights, bias), (width, stride) in zip(self._layers, LAYERS, strict=True):
            steps = np.arange(0, len(values) - width + 1, stride)[:, None] + np.arange(width)
            sums = values[steps].reshape(len(steps), -1) @ weights + bias
            values = np.maximum(sums, 0)
        return 0.5 + 0.5 * math.tanh(sums.item() / 2)  # NumPy's crashes under QEMU 7.2


class StopWordDetector:
    """A detector that is called with each block, and says whether the wearer has just said "stop".

    What the filter leaves of the glasses' own voice may sound like the word. So it counts only if
    some of its energy also got past WebRTC's canceller, and most of it if they have just said
    "stop" themselves, as they do when they read a sign.
    """

    def __init__(self) -> None:
        self._model, self._own_model = StopWordModel(), StopWordModel()
        self._scores: deque[float] = deque(maxlen=_SCORES)
        self._own_scores: deque[float] = deque(maxlen=_ECHO_BLOCKS)
        self._energies: deque[tuple[float, ...]] = deque(maxlen=_WORD_BLOCKS)

    def reset(self) -> None:
        if self._scores:
            self._model.reset()
            self._own_model.reset()
            for recent in (self._scores, self._own_scores, self._energies):
                recent.clear()

    def __call__(self, block: CancelledBlock) -> bool:
        self._scores.append(self._model(block.filtered))
        self._own_scores.append(self._own_model(block.played))
        passed = block.suppressed if block.is_settled else block.suppressed[:0]
        self._energies.append(tuple(float(x @ x) for x in (block.heard, block.filtered, passed)))
        if sum(self._scores) / _SCORES < THRESHOLD:
            return False
        *before, suppressed = np.sum(self._energies, axis=0)
        least_db = _LEAST_OVER_OWN_STOP_DB if max(self._own_scores) >= 0.5 else _LEAST_DB
        return bool(suppressed > max(np.multiply(before, 10 ** np.divide(least_db, 10))))
