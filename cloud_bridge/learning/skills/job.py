"""Running each wearer's evolver in the background of a bridge."""

import asyncio
import logging
import sqlite3
import time
from contextlib import AbstractAsyncContextManager, suppress

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.jobs.priority import ForegroundActivity
from cloud_bridge.learning.skills.evolver import SkillEvolver
from cloud_bridge.models.base import VisionModel
from cloud_bridge.models.choice import choose_model
from cloud_bridge.settings import BridgeSettings, EvolverSettings
from cloud_bridge.storage.devices import DeviceRegistry
from cloud_bridge.storage.proposals import Proposal
from cloud_bridge.storage.wearers import Wearer, WearerRegistry
from saccade.errors import SaccadeError
from saccade.files import locked_async

CHECK_S = 60
RETRY_S = 900

log = logging.getLogger(__name__)


class EvolverBusy(SaccadeError):
    """Another process is evolving this wearer's skills."""


def sole_evolver(wearer: Wearer) -> AbstractAsyncContextManager[None]:
    busy = EvolverBusy("the evolver is already at work for this wearer")
    return locked_async(wearer.database.path.with_suffix(".evolving"), busy)


async def load_writer(settings: EvolverSettings, answerer: Answerer) -> VisionModel:
    """The model that writes skills. With none named, the answering one does."""
    if settings.model.name is None:
        return answerer.model
    writer = await asyncio.to_thread(choose_model, settings.model)
    await writer.load()
    return writer


async def evolve_now(wearer: Wearer, settings: BridgeSettings) -> list[Proposal]:
    """One round, in a process of its own."""
    waiting = await asyncio.to_thread(
        lambda: wearer.cases.failures() or wearer.proposals.by_digest("pending")
    )
    if not waiting:
        raise SaccadeError("there is nothing to learn from: no new answer has been called wrong")
    model = await asyncio.to_thread(choose_model, settings.model)
    answerer = await Answerer.load(model, settings.answers)
    if not answerer.takes_skills:
        raise SaccadeError(
            f"{model.name} is given no skills: name the model that answers, "
            "or set answers.instruct_small_model"
        )
    writer = await load_writer(settings.evolver, answerer)
    async with sole_evolver(wearer):
        evolver = SkillEvolver(wearer, answerer, writer, settings.evolver, ForegroundActivity())
        return await evolver.step(demanded=True)


class Schedule:
    def __init__(
        self,
        answerer: Answerer,
        writer: VisionModel,
        settings: EvolverSettings,
        floor: ForegroundActivity,
    ) -> None:
        self._parts = (answerer, writer, settings, floor)

    async def run(
        self, devices: DeviceRegistry, wearers: WearerRegistry, news: asyncio.Event
    ) -> None:
        while True:
            news.clear()
            with suppress(sqlite3.DatabaseError):  # requests report it
                for name in await asyncio.to_thread(devices.wearers):
                    try:
                        await self._tend(name, await asyncio.to_thread(wearers.get, name))
                    except Exception:  # one wearer's fault must not stop another's learning
                        log.exception("The evolver of %s broke", name)
            with suppress(TimeoutError):
                await asyncio.wait_for(news.wait(), CHECK_S)

    async def _tend(self, name: str, wearer: Wearer) -> None:
        if 0 < await asyncio.to_thread(wearer.proposals.mark, "retry_at") - time.time() <= RETRY_S:
            return
        try:
            with suppress(EvolverBusy):
                async with sole_evolver(wearer):
                    for each in await SkillEvolver(wearer, *self._parts).step():
                        log.info("Skill %s of %s: %s", each.skill.name, name, each.outcome)
        except Exception as error:
            await asyncio.to_thread(wearer.proposals.set_mark, "retry_at", time.time() + RETRY_S)
            if not isinstance(error, SaccadeError):
                raise
            log.warning("The evolver of %s will try again: %s", name, error)
