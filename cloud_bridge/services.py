"""What every route can reach, and whom a request has been found to come from."""

from dataclasses import dataclass, field

from aiohttp import web

from cloud_bridge.limits import Limits
from cloud_bridge.pipeline.manager import TurnManager
from cloud_bridge.settings import BridgeSettings
from cloud_bridge.storage.devices import Caller, DeviceRegistry
from cloud_bridge.storage.wearers import Wearer, WearerRegistry


@dataclass
class Services:
    devices: DeviceRegistry
    wearers: WearerRegistry
    turns: TurnManager
    settings: BridgeSettings
    limits: Limits = field(init=False)

    def __post_init__(self) -> None:
        self.limits = Limits(self.settings.server, lambda: self.turns.full)


SERVICES = web.AppKey("bridge", Services)
CALLER = web.RequestKey("caller", Caller)
WEARER = web.RequestKey("wearer", Wearer)
