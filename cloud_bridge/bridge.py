"""What every route can reach, and whom a request has been found to come from."""

from dataclasses import dataclass, field

from aiohttp import web

from cloud_bridge.limits import Limits
from cloud_bridge.settings import BridgeSettings
from cloud_bridge.storage.devices import Device, Devices
from cloud_bridge.storage.wearers import Wearer, Wearers
from cloud_bridge.talk.turns import Turns


@dataclass
class Bridge:
    devices: Devices
    wearers: Wearers
    turns: Turns
    settings: BridgeSettings
    limits: Limits = field(init=False)

    def __post_init__(self) -> None:
        self.limits = Limits(self.settings.server, lambda: self.turns.full)


BRIDGE = web.AppKey("bridge", Bridge)
CALLER = web.RequestKey("caller", Device)
WEARER = web.RequestKey("wearer", Wearer)
