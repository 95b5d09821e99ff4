"""Putting the bridge together and opening its port."""

import asyncio
import os
import ssl
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from aiohttp import web

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.learning.skills.job import Schedule, load_writer
from cloud_bridge.models.choice import choose_model, choose_transcriber
from cloud_bridge.pipeline.manager import TurnManager
from cloud_bridge.privacy.retention import keep_expiring
from cloud_bridge.retrieval.indexer import Indexer, choose_describer
from cloud_bridge.routes import make_app
from cloud_bridge.services import Services
from cloud_bridge.settings import BridgeSettings, ServerSettings
from cloud_bridge.storage.devices import DeviceRegistry
from cloud_bridge.storage.wearers import WearerRegistry
from saccade.errors import SaccadeError
from saccade.files import require_file


async def load_turns(settings: BridgeSettings) -> TurnManager:
    model = await asyncio.to_thread(choose_model, settings.model)
    transcriber = await asyncio.to_thread(choose_transcriber, settings.transcriber, settings.model)
    answerer = await Answerer.load(model, settings.answers)
    await transcriber.load()
    return TurnManager(transcriber, answerer, choose_describer(settings.index, answerer), settings)


@asynccontextmanager
async def serving(data: Path, settings: BridgeSettings, turns: TurnManager) -> AsyncIterator[str]:
    """Yields the address that the bridge listens on."""
    server = settings.server
    async with AsyncExitStack() as stack:
        devices = await asyncio.to_thread(DeviceRegistry, data)
        stack.callback(devices.close)
        wearers = WearerRegistry(data, settings.storage)
        stack.callback(wearers.close)
        stack.push_async_callback(turns.close)

        def in_the_background(work: Coroutine[None, None, None]) -> None:
            task = asyncio.create_task(work)
            stack.push_async_callback(asyncio.wait, [task])
            stack.callback(task.cancel)

        in_the_background(keep_expiring(wearers.everyone, settings.storage.days))
        if turns.describer:
            indexer = Indexer(turns.describer, turns.answerer.model, settings.index, turns.floor)
            in_the_background(indexer.run(wearers.everyone))
        if settings.evolver.enabled and turns.answerer.takes_skills:
            writer = await load_writer(settings.evolver, turns.answerer)
            schedule = Schedule(turns.answerer, writer, settings.evolver, turns.floor)
            in_the_background(schedule.run(devices, wearers, turns.news))
        app = make_app(Services(devices, wearers, turns, settings))
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=2, keepalive_timeout=90)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        site = web.TCPSite(runner, server.host, server.port, ssl_context=tls(server))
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
