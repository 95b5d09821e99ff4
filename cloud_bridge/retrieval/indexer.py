"""The indexer, which describes keyframes in the background without holding up a question."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf

from cloud_bridge.core.similarity import Vector
from cloud_bridge.core.times import DAY_S
from cloud_bridge.jobs.budget import BudgetedModel, CapReached
from cloud_bridge.jobs.priority import ForegroundActivity
from cloud_bridge.jobs.scheduler import BackgroundJob
from cloud_bridge.models.base import ModelError, VisionModel
from cloud_bridge.models.choice import has_local_extra
from cloud_bridge.retrieval.describers import CaptionDescriber, Describer, EmbeddingDescriber
from cloud_bridge.settings import IndexSettings
from cloud_bridge.storage.ledger import Ledger
from cloud_bridge.storage.wearers import Wearer

CHECK_S = 5
RETRY_S = 300
_QUEUED = 64
_LANES = 8
_CAP_CHECK_S = 60
_PARTIAL_SHEET_S = 600
_HOURS_WORN = 12


def choose_describer(
    settings: IndexSettings, model: VisionModel, embed: Callable[[str], Vector]
) -> Describer | None:
    method = settings.method
    if method == "embeddings" and not has_local_extra():
        raise ModelError('index.method "embeddings" needs Saccade\'s [local] extra')
    if method == "captions" and not model.capabilities.follows_instructions:
        raise ModelError(f"{model.name} cannot caption sheets: choose another index.method")
    if method == "none":
        return None
    return (
        EmbeddingDescriber()
        if method != "captions" and has_local_extra()
        else CaptionDescriber(embed)
    )


@dataclass
class Indexer:
    """The background job that describes new keyframes, and adds them to the wearer's index."""

    describer: Describer
    model: VisionModel
    settings: IndexSettings
    foreground: ForegroundActivity = field(default_factory=ForegroundActivity)
    _idle: dict[Wearer, tuple[int, float]] = field(default_factory=dict)

    @property
    def _remote(self) -> bool:
        """Whether the work is done elsewhere, and so takes nothing from a question."""
        return self.describer.paid and self.model.capabilities.concurrent

    def job(self) -> BackgroundJob:
        lanes = _LANES if self._remote else 1
        return BackgroundJob("index", self.step, CHECK_S, RETRY_S, lanes=lanes)

    async def step(self, wearer: Wearer, at_once: bool = False) -> int:
        """Index some keyframes, and return how many. `at_once` does not spread out the cap."""
        describer, added = self.describer, wearer.timeline.additions
        seen, until = self._idle.get(wearer, (0, 0))
        if seen == added and time.monotonic() < until and not at_once:
            return 0
        if await asyncio.to_thread(wearer.timeline.before, time.time() + DAY_S, 1):
            await describer.load()
        ledger = wearer.ledger("index")
        ids = await asyncio.to_thread(self._due, wearer, ledger, at_once)
        if not ids:  # with nothing new, only a cap that has eased can make more due
            self._idle[wearer] = added, time.monotonic() + _CAP_CHECK_S if describer.paid else inf
        model, done = BudgetedModel(self.model, ledger, self.settings, self.foreground), 0
        with suppress(CapReached):
            for start in range(0, len(ids), describer.batch):
                if not self._remote:
                    await self.foreground.idle()
                batch = ids[start : start + describer.batch]
                previews = await asyncio.to_thread(_previews, wearer, batch)
                entries = await describer.describe([*previews.values()], model) if previews else []
                described = dict(zip(previews, entries, strict=True))
                await asyncio.to_thread(wearer.index.add, describer.space, described)
                done += len(described)
        return done

    def _due(self, wearer: Wearer, ledger: Ledger, at_once: bool) -> list[str]:
        describer, settings = self.describer, self.settings
        if not describer.paid:
            return wearer.index.waiting(describer.space, 0, _QUEUED, most_novel=False)
        calls, dollars = ledger.spent(days=1 / 24)[0], ledger.counted(days=1 / 24)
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
