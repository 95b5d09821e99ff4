"""The contact sheet of `saccade gate --sheet`: one picture of what a gate did."""

import math
from pathlib import Path

import cv2
import numpy as np

from saccade.gate import Decision, Verdict
from saccade.pictures import Pixels, fit

WIDTH, CELL, MARGIN = 1304, 156, 12
MAX_FRAMES = 800
_COLUMNS, _STEP, _CAPTION = 8, CELL + 4, 20
_INK = (40, 40, 40)
_LANES = {
    "MAJOR": (178, 114, 0),
    "seen again": (115, 158, 0),
    "MINOR": (0, 159, 230),
    "SKIP": (190, 190, 190),
}


class ContactSheet:
    """A timeline of a gate's verdicts, drawn above the frames that it kept."""

    def __init__(self) -> None:
        self._times: dict[str, list[float]] = {lane: [] for lane in _LANES}
        self._frames: list[tuple[float, Pixels]] = []
        self._end = 0.0

    def add(self, t: float, decision: Decision) -> None:
        self._end = t
        if frame := decision.frame:
            self._times[Verdict.MAJOR.name].append(frame.t)
            if len(self._frames) < MAX_FRAMES:
                self._frames.append((frame.t, fit(frame.original(), CELL)))
        elif decision.again:
            self._times["seen again"].append(decision.again.t)
        else:
            self._times[decision.verdict.name].append(t)

    def save(self, path: Path) -> None:
        height = max((picture.shape[0] for _, picture in self._frames), default=0) + _CAPTION + 4
        top = 150
        rows = math.ceil(len(self._frames) / _COLUMNS)
        page = np.full((top + rows * height + MARGIN, WIDTH, 3), 255, np.uint8)
        self._draw_timeline(page)
        if len(self._times[Verdict.MAJOR.name]) > MAX_FRAMES:
            _write(page, f"The first {MAX_FRAMES} frames:", MARGIN, top - 6)
        for place, (t, picture) in enumerate(self._frames):
            row, column = divmod(place, _COLUMNS)
            x, y = MARGIN + column * _STEP, top + row * height
            page[y : y + picture.shape[0], x : x + picture.shape[1]] = picture
            _write(page, f"{t:.2f} s", x, y + picture.shape[0] + 15)
        path.write_bytes(cv2.imencode(".png", page)[1].tobytes())

    def _draw_timeline(self, page: Pixels) -> None:
        def x_of(t: float) -> int:
            return round(170 + (WIDTH - 220) * t / (self._end or 1))

        for place, (lane, colour) in enumerate(_LANES.items()):
            y = MARGIN + 24 * place
            _write(page, f"{lane}: {len(self._times[lane])}", MARGIN, y + 15)
            for x in {x_of(t) for t in self._times[lane]}:
                page[y : y + 20, x : x + 2] = colour
        for t in np.linspace(0, self._end, 6).tolist():
            page[108:114, x_of(t)] = _INK
            _write(page, f"{t:.0f} s" if self._end > 20 else f"{t:.1f} s", x_of(t) - 10, 130)


def _write(page: Pixels, text: str, x: int, y: int) -> None:
    cv2.putText(page, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.45, _INK, 1, cv2.LINE_AA)
