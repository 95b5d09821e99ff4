"""The bridge put together: its models, its background jobs and its port."""

import asyncio
import logging
import os
import ssl
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from aiohttp import web

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.jobs.scheduler import BackgroundJob, Scheduler
from cloud_bridge.learning.skills.job import evolver_job, load_writer
from cloud_bridge.models.base import VisionModel
from cloud_bridge.models.choice import choose_model, choose_transcriber
from cloud_bridge.models.metering import price_note
from cloud_bridge.privacy.erasure import erasure_job
from cloud_bridge.privacy.retention import retention_job
from cloud_bridge.retrieval.indexer import Indexer, choose_describer
from cloud_bridge.routes import make_app
from cloud_bridge.services import LoadedModels, Services
from cloud_bridge.settings import BridgeSettings, ServerSettings, StorageSettings
from cloud_bridge.storage.devices import DeviceRegistry
from cloud_bridge.storage.room import room_to_write
from cloud_bridge.storage.wearers import WearerRegistry
from saccade.errors import SaccadeError
from saccade.files import require_file

log = logging.getLogger(__name__)


async def load_models(settings: BridgeSettings) -> LoadedModels:
    model = await asyncio.to_thread(choose_model, settings.model)
    transcriber = await asyncio.to_thread(choose_transcriber, settings.transcriber, settings.model)
    answerer = await Answerer.load(model, settings.answers)
    await _warn_if_unpriced(model)
    await transcriber.load()
    embed = answerer.ranker.embed
    describer = await asyncio.to_thread(choose_describer, settings.index, model, embed)
    return await asyncio.to_thread(LoadedModels, transcriber, answerer, describer)


async def _warn_if_unpriced(model: VisionModel) -> None:
    if note := await asyncio.to_thread(price_note, model):
        log.warning("Note that %s", note)


async def background_jobs(services: Services) -> list[BackgroundJob]:
    settings, answerer = services.settings, services.models.answerer
    jobs = [retention_job(settings.storage.days), erasure_job(), services.watcher.job()]
    if describer := services.models.describer:
        jobs.append(Indexer(describer, answerer.model, settings.index, services.foreground).job())
    if settings.evolver.enabled and answerer.policy.takes_skills:
        writer, wake = await load_writer(settings.evolver, answerer), services.feedback_received
        if writer is not answerer.model:
            await _warn_if_unpriced(writer)
        jobs.append(evolver_job(answerer, writer, settings.evolver, services.foreground, wake))
    return jobs


def open_databases(data: Path, settings: StorageSettings) -> tuple[DeviceRegistry, WearerRegistry]:
    """Open them all, even on a full disk, where the owner needs the page to make room."""
    with room_to_write(data):
        devices, wearers = DeviceRegistry(data), WearerRegistry(data, settings)
        wearers.everyone()
    return devices, wearers


@asynccontextmanager
async def serving(data: Path, settings: BridgeSettings, models: LoadedModels) -> AsyncIterator[str]:
    """Run a bridge on a data folder, and yield the address that it listens on."""
    server = settings.server
    async with AsyncExitStack() as stack:
        devices, wearers = await asyncio.to_thread(open_databases, data, settings.storage)
        stack.push_async_callback(asyncio.to_thread, devices.close)
        stack.push_async_callback(asyncio.to_thread, wearers.close)
        services, scheduler = Services(settings, models, devices, wearers), Scheduler(wearers)
        stack.callback(services.specialists.close)
        stack.push_async_callback(services.turn_manager.close)
        await services.integrations.start()
        jobs = map(scheduler.run, await background_jobs(services))
        for work in (services.integrations.run(), *jobs):
            task = asyncio.create_task(work)
            stack.push_async_callback(asyncio.wait, [task])
            stack.callback(task.cancel)
        app, context = make_app(services), await asyncio.to_thread(tls, server)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=2, keepalive_timeout=90)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        stack.callback(services.announcer.close)
        site = web.TCPSite(runner, server.host, server.port, ssl_context=context)
        try:
            await site.start()
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
            raise SaccadeError(f"cannot listen on {server.host}:{server.port}: {cause}") from error
        yield server.address(runner.addresses[0][1])


def tls(server: ServerSettings) -> ssl.SSLContext | None:
    if server.certificate is None:
        return None
    for path in filter(None, (server.certificate, server.private_key)):
        require_file(path)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(server.certificate, server.private_key, password="")
    except ssl.SSLError as error:
        raise SaccadeError(
            f"{server.certificate} needs to be a PEM certificate, with its own unencrypted key"
        ) from error
    return context
