"""The one state of the voice session."""

import asyncio
from collections.abc import Callable
from enum import Enum

from device.system import clock


class SessionState(Enum):
    """What the glasses are doing for the wearer. Where several are true, the first one counts."""

    LISTENING = "the wearer is talking"
    SPEAKING = "a sentence or a tone is playing, or is about to"
    THINKING = "a live turn waits for the rest of its reply"
    IDLE = "none of those"


class StateMachine:
    """The session's state machine, driven by the session's turns and by the speech queue.

    The speech queue holds sentences back while it is LISTENING, a follow-up cannot start while it
    is SPEAKING, and the offline queue answers only when it is IDLE.

    `live_turns` has the id of each turn that has begun, and has been neither settled nor left to
    the offline queue. There can be several, since the wearer may ask again before a reply is done.
    `busy_until` is the last time at which it was known not to be IDLE.
    """

    def __init__(self) -> None:
        self.live_turns: set[str] = set()
        self._listening = self._playing = False
        self._changed = asyncio.Event()
        self._was_busy, self.busy_until = False, clock.seconds()

    @property
    def state(self) -> SessionState:
        if self._listening:
            return SessionState.LISTENING
        if self._playing:
            return SessionState.SPEAKING
        return SessionState.THINKING if self.live_turns else SessionState.IDLE

    def set_listening(self, listening: bool) -> None:
        self._listening = listening
        self._notify()

    def set_playing(self, playing: bool) -> None:
        self._playing = playing
        self._notify()

    def open_turn(self, id: str) -> None:
        self.live_turns.add(id)
        self._notify()

    def close_turn(self, id: str) -> None:
        self.live_turns.remove(id)
        self._notify()

    async def until(self, condition: Callable[[], object]) -> None:
        """Wait for a condition, which is checked now and after each of the events above."""
        while not condition():
            await self._changed.wait()

    async def until_idle(self) -> None:
        await self.until(lambda: self.state is SessionState.IDLE)

    def _notify(self) -> None:
        if self._was_busy:
            self.busy_until = clock.seconds()
        self._was_busy = self.state is not SessionState.IDLE
        self._changed.set()  # wakes those that wait now
        self._changed.clear()
