"""What the one button means: a press, two, three, or a long one."""

import asyncio
from collections.abc import Callable
from typing import Literal

GAP_S = 0.45
LONG_S = 1.5

Gesture = Literal["down", "press", "more", "double", "triple", "long"]
"""`down` is at once, and `press` at the release. `more` takes that back, for a double or triple."""


class GestureDetector:
    def __init__(self, made: Callable[[Gesture], None]) -> None:
        self._made = made
        self._presses = 0
        self._timer: asyncio.TimerHandle | None = None

    def moved(self, down: bool) -> None:
        if self._timer:
            self._timer.cancel()
        later = asyncio.get_running_loop().call_later
        self._timer = later(LONG_S, self._held) if down else later(GAP_S, self._rested)
        if down:
            self._presses += 1
            self._made("down" if self._presses == 1 else "more")
        elif self._presses == 1:
            self._made("press")

    def _held(self) -> None:
        self._presses = 0
        self._made("long")

    def _rested(self) -> None:
        presses, self._presses = self._presses, 0
        if presses > 1:
            self._made("double" if presses == 2 else "triple")
