"""The tones."""

import numpy as np

from device.drivers.audio import tones
from device.drivers.audio.base import VOICE_RATE


def test_every_state_has_its_own_sound():
    sounds = [tones.READY, tones.LISTENING, tones.THINKING, tones.OFFLINE, tones.FAULT]
    pitches = {int(np.abs(np.fft.rfft(each, VOICE_RATE)).argmax()) // 20 for each in sounds}
    assert len({len(each) for each in sounds}) == len(sounds) <= len(pitches) + 1
