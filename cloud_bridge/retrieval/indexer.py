"""Indexing each wearer's keyframes in the background, without holding up a question."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from math import inf

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.core.times import DAY_S
from cloud_bridge.jobs.budget import BudgetedModel, CapReached
from cloud_bridge.jobs.priority import ForegroundActivity
from cloud_bridge.models.base import ModelError, VisionModel
from cloud_bridge.models.choice import can_embed
from cloud_bridge.retrieval.describers import CaptionDescriber, Describer, EmbeddingDescriber
from cloud_bridge.settings import IndexSettings
from cloud_bridge.storage.ledger import Ledger
from cloud_bridge.storage.wearers import Wearer
from saccade.errors import SaccadeError

CHECK_S = 5
RETRY_S = 300
_QUEUED = 64
_LANES = 8
_CAP_CHECK_S = 60
_PARTIAL_SHEET_S = 600
_HOURS_WORN = 12

log = logging.getLogger(__name__)


def choose_describer(settings: IndexSettings, answerer: Answerer) -> Describer | None:
    method = settings.method
    if method == "embeddings" and not can_embed():
        raise ModelError('index.method "embeddings" needs Saccade\'s [local] extra')
    if method == "captions" and answerer.model.small:
        raise ModelError(
            f"{answerer.model.name} cannot caption sheets: choose another index.method"
        )
    if method == "none":
        return None
    return (
        EmbeddingDescriber()
        if method != "captions" and can_embed()
        else CaptionDescriber(answerer.ranker.embed)
    )


class Indexer:
    def __init__(
        self,
        describer: Describer,
        model: VisionModel,
        settings: IndexSettings,
        floor: ForegroundActivity,
    ) -> None:
        self._describer = describer
        self._model = model
        self._settings = settings
        self._floor = floor
        self._remote = describer.paid and not model.own  # so it takes nothing from a question
        self._idle: dict[Wearer, tuple[int, float]] = {}
        self._retry_at: dict[Wearer, float] = {}

    async def run(self, everyone: Callable[[], list[Wearer]]) -> None:
        while True:
            wearers = iter(await asyncio.to_thread(everyone))
            lanes = (self._go_through(wearers) for _ in range(_LANES if self._remote else 1))
            await asyncio.sleep(0 if any(await asyncio.gather(*lanes)) else CHECK_S)

    async def _go_through(self, wearers: Iterator[Wearer]) -> int:
        done = 0
        for wearer in wearers:
            if time.monotonic() < self._retry_at.get(wearer, 0):
                continue
            try:
                done += await self.step(wearer)
            except Exception as error:  # one wearer's fault must not stop another's index
                self._retry_at[wearer] = time.monotonic() + RETRY_S
                expected = isinstance(error, SaccadeError | TimeoutError)
                log.warning("The index will try again: %s", error, exc_info=not expected)
        return done

    async def step(self, wearer: Wearer, at_once: bool = False) -> int:
        """Index some keyframes, and return how many. `at_once` does not spread out the cap."""
        describer, added = self._describer, wearer.timeline.additions
        seen, until = self._idle.get(wearer, (0, 0))
        if seen == added and time.monotonic() < until and not at_once:
            return 0
        if await asyncio.to_thread(wearer.timeline.before, time.time() + DAY_S, 1):
            await describer.load()
        ledger = Ledger(wearer.database, "index")
        ids = await asyncio.to_thread(self._due, wearer, ledger, at_once)
        if not ids:  # with nothing new, only a cap that has eased can make more due
            self._idle[wearer] = added, time.monotonic() + _CAP_CHECK_S if describer.paid else inf
        model, done = BudgetedModel(self._model, ledger, self._settings, self._floor), 0
        with suppress(CapReached):
            for start in range(0, len(ids), describer.batch):
                if not self._remote:
                    await self._floor.free()
                previews = await asyncio.to_thread(
                    _previews, wearer, ids[start:][: describer.batch]
                )
                entries = await describer.describe([*previews.values()], model) if previews else []
                described = dict(zip(previews, entries, strict=True))
                await asyncio.to_thread(wearer.index.add, describer.space, described)
                done += len(described)
        return done

    def _due(self, wearer: Wearer, ledger: Ledger, at_once: bool) -> list[str]:
        describer, settings = self._describer, self._settings
        if not describer.paid:
            return wearer.index.waiting(describer.space, 0, _QUEUED, most_novel=False)
        calls, dollars, _ = ledger.spent(days=1 / 24)
        if not at_once and (
            calls * _HOURS_WORN >= settings.daily_calls
            or dollars * _HOURS_WORN >= settings.daily_dollars
        ):
            return []
        since = 0 if at_once else time.time() - DAY_S
        ids = wearer.index.waiting(describer.space, since, describer.batch, most_novel=True)
        rested = not ledger.spent(days=_PARTIAL_SHEET_S / DAY_S)[0]
        return ids if len(ids) == describer.batch or rested or at_once else []


def _previews(wearer: Wearer, ids: list[str]) -> dict[str, bytes]:
    return {id: picture for id in ids if (picture := wearer.timeline.picture(id))}
