"""The services that every route can reach, and the keys under which a request carries them."""

import asyncio
from dataclasses import dataclass, field
from functools import partial

from aiohttp import web

from cloud_bridge.access import AccessWatch
from cloud_bridge.announcing.announcer import Announcer
from cloud_bridge.announcing.watcher import Watcher
from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.integrations.registry import Integrations
from cloud_bridge.intents.recognizer import IntentRecognizer
from cloud_bridge.jobs.priority import ForegroundActivity
from cloud_bridge.limits import Limits
from cloud_bridge.models.base import Transcriber
from cloud_bridge.perception.specialists import Specialists
from cloud_bridge.pipeline.manager import TurnManager
from cloud_bridge.pipeline.prediction import EndPredictor
from cloud_bridge.pipeline.read_ahead import ReadAhead
from cloud_bridge.pipeline.router import IntentRouter
from cloud_bridge.pipeline.transcription import (
    SpeculativeTranscription,
    TurnStages,
    UtteranceBuffer,
)
from cloud_bridge.retrieval.describers import Describer
from cloud_bridge.retrieval.episodes import EpisodeFinder
from cloud_bridge.retrieval.search import IndexSearch
from cloud_bridge.settings import BridgeSettings
from cloud_bridge.storage.devices import Caller, DeviceRegistry
from cloud_bridge.storage.wearers import Wearer, WearerRegistry


@dataclass
class LoadedModels:
    """The models that a bridge runs on. With no `describer`, keyframes are not indexed.

    Making one blocks.
    """

    transcriber: Transcriber
    answerer: Answerer
    describer: Describer | None = None
    recognizer: IntentRecognizer = field(init=False)
    predictor: EndPredictor = field(init=False)

    def __post_init__(self) -> None:
        self.recognizer = IntentRecognizer(self.answerer.ranker.embed)
        self.predictor = EndPredictor()


class Services:
    """The long-lived parts of a running bridge, which its routes and background jobs share."""

    def __init__(
        self,
        settings: BridgeSettings,
        models: LoadedModels,
        devices: DeviceRegistry,
        wearers: WearerRegistry,
    ) -> None:
        self.settings, self.models, self.devices, self.wearers = settings, models, devices, wearers
        self.access = AccessWatch(devices)
        self.search = IndexSearch(models.describer)
        self._stages = TurnStages(
            models.transcriber, models.recognizer, models.answerer, self.search, models.predictor
        )
        self.foreground = ForegroundActivity()
        self.feedback_received = asyncio.Event()  # wakes the evolver
        self.specialists = Specialists(settings.perception)
        self.announcer = Announcer(devices, settings.answers.zone)
        self.watcher = Watcher(self.specialists, self.announcer, self.foreground)
        self.episodes = EpisodeFinder(models.describer)
        self.integrations = Integrations(settings, devices)
        router = IntentRouter(
            models.answerer,
            models.recognizer,
            self.watcher,
            self.search,
            self.episodes,
            self.integrations,
            settings,
            self.feedback_received,
        )
        self.turn_manager = TurnManager(
            router, self.foreground, self.access, settings.answers.device_wait_s
        )
        self.limits = Limits(settings.server, lambda: self.turn_manager.full)

    def new_utterance(self, caller: Caller, wearer: Wearer) -> UtteranceBuffer:
        start = partial(SpeculativeTranscription, self._stages, caller.name, wearer)
        read_ahead = ReadAhead(self.models.answerer.model, self.settings.perception.enabled)
        return UtteranceBuffer(start, read_ahead)


SERVICES = web.AppKey("services", Services)
CALLER = web.RequestKey("caller", Caller)
WEARER = web.RequestKey("wearer", Wearer)
