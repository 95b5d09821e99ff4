"""The default gate's cost and memory, hour by hour, on footage played in a loop."""

import itertools
import time
from collections.abc import Sequence
from pathlib import Path

import psutil

from saccade.frames import LORES_HEIGHT, LORES_WIDTH, Frame
from saccade.gate import GateSettings, make_gate
from saccade.pictures import Pixels
from saccade.video import read_video
from workbench.bench.gate.labels import FPS

_LOOP_S = 1200  # longer than the gate remembers, and a whole number of them make an hour


class _Replayed(Frame):
    """A frame that has only its low-resolution picture."""

    def original(self) -> Pixels:
        return self.lores[:LORES_HEIGHT, :LORES_WIDTH]

    def hold(self) -> None:
        """Do nothing, since the frame already owns its picture."""


def endure(videos: Sequence[Path], hours: int) -> list[dict[str, float]]:
    footage = (frame.lores for video in videos for frame in read_video(video, FPS))
    loop = itertools.cycle(list(itertools.islice(footage, _LOOP_S * FPS)))
    gate, count, results = make_gate(GateSettings()), itertools.count(), []
    for _ in range(hours):
        started = time.thread_time()
        for lores in itertools.islice(loop, 3600 * FPS):
            gate.see(_Replayed(next(count) / FPS, lores.copy()))
        core = (time.thread_time() - started) / 3600
        results.append({"core": core, "resident_mb": psutil.Process().memory_info().rss / 1e6})
    return results
