"""A turn while it is being handled, and the one place where its record is stored."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import datetime, tzinfo

from cloud_bridge.core.query import Query
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.pipeline.device_requests import DeviceCamera, DeviceRenderer
from cloud_bridge.retrieval.frames import RetrievedFrames
from cloud_bridge.storage.room import room_to_write
from cloud_bridge.storage.wearers import Wearer
from saccade.skills.bank import Bank
from saccade.wire import Reply

_PREVIOUS_TURN_S = 60

Replies = AsyncIterator[Reply]


@dataclass
class Turn:
    """One utterance or typed question while it is being handled, with its record so far.

    `check_access` raises if its caller has been revoked since it began.
    `renderer` fetches views from the glasses, and `camera` new photos, if they can send them.
    `previous` is the task of the turn whose reply the wearer last heard, if that is still running.
    A turn that is not to be `kept`, such as an echo, leaves no record.
    """

    wearer: Wearer
    record: TurnRecord
    check_access: Callable[[], Awaitable[None]]
    renderer: DeviceRenderer | None = None
    camera: DeviceCamera | None = None
    previous: asyncio.Task[None] | None = None
    kept: bool = True

    def query(self, question: str, frames: RetrievedFrames, zone: tzinfo | None) -> Query:
        """The query for this turn's question. Its pictures go on the record, for erasure."""
        self.record.pictures = [each.id for each in frames.evidence]
        self.record.sources = [frames.best_match.id] if frames.best_match else []
        return Query(
            question,
            frames.evidence,
            asked_at=self.record.asked_at,
            id=self.record.id,
            originals=self.renderer,
            time_note=frames.time_note,
            now=datetime.fromtimestamp(self.record.asked_at, zone),
        )

    async def bank(self) -> Bank:
        """The wearer's bank, with whose skills the glasses are then asked to render."""
        bank = await asyncio.to_thread(self.wearer.bank)
        if self.renderer:
            self.renderer.bank = bank
        return bank

    async def wait_for_previous(self) -> None:
        """Wait for the previous turn: the wearer may object to an answer still being written."""
        if self.previous:
            await asyncio.wait([self.previous], timeout=_PREVIOUS_TURN_S)

    async def commit(
        self, effect: Callable[[], object] | None = None, erases: bool = False
    ) -> None:
        """Store the record, in one transaction with the turn's `effect` on the wearer's data.

        So a turn that is sent again finds its record, and has no effect a second time.
        One that `erases`, is about privacy or is a command is stored even on a full disk.
        """
        urgent = erases or self.record.kind in ("privacy", "command")

        def store() -> None:
            room = room_to_write(self.wearer.data) if urgent else nullcontext()
            with room, self.wearer.database.write():
                if effect:
                    effect()
                self.wearer.turns.add(self.record)

        if effect:
            await self.check_access()
        await asyncio.to_thread(store)
