"""The skill evolver as a background job, and as one round on demand."""

import asyncio
import logging
from contextlib import AbstractAsyncContextManager, suppress

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.jobs.priority import ForegroundActivity
from cloud_bridge.jobs.scheduler import BackgroundJob
from cloud_bridge.learning.skills.evolver import SkillEvolver
from cloud_bridge.models.base import VisionModel
from cloud_bridge.models.choice import choose_model
from cloud_bridge.settings import BridgeSettings, EvolverSettings
from cloud_bridge.storage.proposals import Proposal
from cloud_bridge.storage.wearers import Wearer
from saccade.errors import SaccadeError
from saccade.files import locked_async

CHECK_S = 60
RETRY_S = 900

log = logging.getLogger(__name__)


class EvolverBusy(SaccadeError):
    """A refusal to evolve a wearer's skills, because another process is doing so."""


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
    pending = await asyncio.to_thread(wearer.proposals.by_digest, "pending")
    if not pending and not await asyncio.to_thread(wearer.cases.failures):
        raise SaccadeError("there is nothing to learn from: no new answer has been called wrong")
    model = await asyncio.to_thread(choose_model, settings.model)
    answerer = await Answerer.load(model, settings.answers)
    if not answerer.policy.takes_skills:
        raise SaccadeError(
            f"{model.name} is given no skills: name the model that answers, "
            "or set answers.instruct_small_model"
        )
    writer = await load_writer(settings.evolver, answerer)
    async with sole_evolver(wearer):
        evolver = SkillEvolver(wearer, answerer, writer, settings.evolver)
        return await evolver.step(demanded=True)


def evolver_job(
    answerer: Answerer,
    writer: VisionModel,
    settings: EvolverSettings,
    foreground: ForegroundActivity,
    feedback_received: asyncio.Event,
) -> BackgroundJob:
    async def step(wearer: Wearer) -> None:
        with suppress(EvolverBusy):
            async with sole_evolver(wearer):
                evolver = SkillEvolver(wearer, answerer, writer, settings, foreground)
                for each in await evolver.step():
                    log.info("Skill %s of %s: %s", each.skill.name, wearer.name, each.outcome)

    return BackgroundJob("evolver", step, CHECK_S, RETRY_S, wake=feedback_received)
