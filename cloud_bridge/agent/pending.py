"""The changes that wait for a wearer's yes. They are only in memory, so a restart drops them."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from cloud_bridge.core.calls import PreparedCall
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.storage.wearers import Wearer
from cloud_bridge.storage.workspace import FileChange

WAIT_S = 120
_TURNS_SEARCHED = 50


@dataclass(frozen=True)
class PendingChange:
    """The changes and calls that one `turn` held, and the count of `erasures` when it began."""

    turn: str
    changes: Sequence[FileChange]
    erasures: int
    calls: Sequence[PreparedCall] = ()
    offered_at: float = field(default_factory=time.time)

    def is_answered_by(self, wearer: Wearer, yes: TurnRecord) -> bool:
        """Whether the yes was the next thing said after the offer, "repeat" aside. It blocks."""
        between = [
            each
            for each in wearer.turns.latest(_TURNS_SEARCHED)
            if each.device == yes.device
            and each.asked_at > self.offered_at
            and not (each.command and each.command.action == "repeat")
        ]
        unerased = wearer.erasures.additions == self.erasures
        return unerased and not between and yes.asked_at >= self.offered_at


class PendingChanges:
    """At most one pending change for each pair of glasses, which is dropped after `WAIT_S`."""

    def __init__(self) -> None:
        self._waiting: dict[tuple[Wearer, str], tuple[PendingChange, asyncio.TimerHandle]] = {}

    def put(self, wearer: Wearer, device: str, pending: PendingChange) -> None:
        self.take(wearer, device)
        expiry = asyncio.get_running_loop().call_later(WAIT_S, self.take, wearer, device)
        self._waiting[wearer, device] = pending, expiry

    def take(self, wearer: Wearer, device: str) -> PendingChange | None:
        if (wearer, device) not in self._waiting:
            return None
        pending, expiry = self._waiting.pop((wearer, device))
        expiry.cancel()
        return pending
