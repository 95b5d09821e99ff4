"""sounddevice with an I2S device: only 48 kHz, stereo, 32-bit, and listed only at a rescan."""

import sys
import time
from types import SimpleNamespace

import numpy as np


class PortAudioError(Exception):
    pass


class Stream:
    def __init__(self, system, samplerate, blocksize, device, channels, dtype, latency):
        if (samplerate, channels, dtype) != (48_000, 2, "int32"):
            raise PortAudioError("Invalid sample rate", -9997)
        self._system, self._name = system, system.listed[device]
        self.samplerate, self.channels, self.dtype = samplerate, channels, dtype
        system.opened.append(self._name)

    def _check(self):
        time.sleep(0.002)
        if self._name not in self._system.plugged:
            raise PortAudioError("Unanticipated host error", -9999)

    def read(self, frames):
        self._check()
        sound, self._system.sound = self._system.sound[:frames], self._system.sound[frames:]
        block = np.zeros((frames, 2), np.int32)
        block[: len(sound), 1] = sound.astype(np.int32) << 16  # the left channel is silent
        return block, False

    def write(self, block):
        self._check()
        self._system.played.append(block)

    def start(self):
        self._check()

    def close(self, ignore_errors):
        self._name = None


class SoundSystem:
    PortAudioError = PortAudioError

    def __init__(self, monkeypatch, *devices):
        self.plugged, self.listed = list(devices), list(devices)
        self.sound, self.played, self.opened = np.zeros(0, np.int16), [], []
        self.default = SimpleNamespace(device={"input": -1, "output": -1})
        self.InputStream = self.OutputStream = lambda *format: Stream(self, *format)
        monkeypatch.setitem(sys.modules, "sounddevice", self)

    def query_devices(self):
        device = {"max_input_channels": 2, "max_output_channels": 2, "default_samplerate": 44_100}
        return [device | {"index": i, "name": name} for i, name in enumerate(self.listed)]

    def _terminate(self):
        self.listed = []

    def _initialize(self):
        self.listed = list(self.plugged)
