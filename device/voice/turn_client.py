"""Carrying one turn to the bridge, and finishing with it once it has been replied to."""

import asyncio
from collections.abc import AsyncIterable

from device.storage.store import DeviceStore
from device.sync.client import BridgeClient, LinkDown, Render
from device.system.faults import Faults
from device.voice.commands import CommandHandler
from device.voice.replies import ReplyHandler
from saccade import wire


class TurnClient:
    """`storing` is held while a question's original is on its way to the card."""

    def __init__(
        self,
        link: BridgeClient,
        render: Render,
        store: DeviceStore,
        orders: CommandHandler,
        faults: Faults,
    ) -> None:
        self._link = link
        self._render = render
        self._store = store
        self._orders = orders
        self._faults = faults
        self.storing = asyncio.Lock()
        self.last_told: str | None = None
        self.answered = 0

    async def send(
        self, id: str, messages: AsyncIterable[wire.TurnPart | wire.Ask], telling: ReplyHandler
    ) -> LinkDown | None:
        def hear(reply: wire.Reply) -> None:
            self._faults.clear("link")
            telling.hear(reply)
            if isinstance(reply, wire.Sentence):
                self.last_told = id

        async def render(want: wire.WantViews) -> wire.RenderedViews:
            async with self.storing:
                return await self._render(want)

        try:
            await self._link.converse(messages, hear, render)
        except LinkDown as fault:
            return fault
        return None

    async def conclude(self, question: wire.Question, telling: ReplyHandler) -> None:
        if telling.order:
            await self._orders.obey(telling.order, telling.late)
        await asyncio.to_thread(self._store.settle_question, question.id)
        self.answered += telling.done
