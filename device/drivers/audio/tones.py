"""A sound for each state, since the wearer has no screen."""

import numpy as np

from device.drivers.audio.base import VOICE_RATE
from saccade.sound import Samples


def _notes(*hertz: float, each_s: float = 0.07) -> Samples:
    t = np.arange(int(VOICE_RATE * each_s)) / VOICE_RATE
    envelope = np.sin(np.pi * t / each_s)  # or each note would start and end with a click
    notes = [8000 * envelope * np.sin(2 * np.pi * pitch * t) for pitch in hertz]
    return np.concatenate(notes).astype(np.int16)


READY = _notes(523, 659, 784, each_s=0.1)
LISTENING = _notes(660, 990)
THINKING = _notes(880)
NOTHING_HEARD = _notes(660, 440)
ANNOUNCEMENT = _notes(784, 1047, each_s=0.14)
RING = _notes(*(1047, 1319, 1568, 0) * 3, each_s=0.11)
OFFLINE = _notes(392, 294, each_s=0.16)
FAULT = _notes(311, 233, 233, each_s=0.13)
