"""Glasses and a bridge with no socket, no model and no waiting between them."""

import asyncio
import time
import uuid
from contextlib import asynccontextmanager, closing

from cloud_bridge.api import uploads
from cloud_bridge.privacy.erasure import reapply_erasures
from cloud_bridge.settings import StorageSettings
from cloud_bridge.storage import backup
from cloud_bridge.storage.devices import DeviceRegistry
from cloud_bridge.storage.wearers import WearerRegistry
from device.settings import LinkSettings, StoreSettings
from device.storage.store import DeviceStore
from device.sync.client import LinkDown
from device.sync.skill_cache import SkillCache
from device.sync.uploader import Uploader
from device.system import clock
from device.system.faults import FaultReporter
from saccade import wire
from saccade.gate import GateSettings
from tests.support import column, keyframe


class BareBridge:
    """A bridge's data folder, open."""

    def __init__(self, data):
        self.data = data
        self.open()

    def open(self):
        self.devices = DeviceRegistry(self.data)
        self.wearers = WearerRegistry(self.data, StorageSettings())

    def close(self):
        self.wearers.close()
        self.devices.close()

    def restore(self, source, disk_lost=False):
        self.close()
        if disk_lost:
            self.data.rename(self.data.with_name(f"lost-{time.monotonic_ns()}"))
        backup.restore(source, self.data, reapply_erasures)
        self.open()

    def keyframes(self, wearer):
        return sorted(column(self.data / f"wearers/{wearer}.db", "SELECT id FROM keyframes"))


class DirectLink:
    """A stand-in for BridgeClient that calls `uploads.accept`. `sent` has every upload."""

    shares_originals = False

    def __init__(self, bridge, token):
        self.bridge, self.token, self.sent = bridge, token, []

    def take_byte_count(self):
        return 0

    def _caller(self):
        if (caller := self.bridge.devices.find(self.token)) is None:
            raise LinkDown("the bridge refused the token")
        return caller, self.bridge.wearers.get(caller.wearer)

    async def upload(self, records, cursor=None, offers_originals=False, status=None):
        upload = wire.Upload(
            now=clock.device_time(), progress=cursor, status=status, records=records
        )
        caller, wearer = await asyncio.to_thread(self._caller)
        self.sent.append(upload := wire.unpack(wire.Upload, data := wire.pack(upload)))
        devices = self.bridge.devices
        receipt = await uploads.accept(devices, caller, wearer, upload, time.time(), len(data))
        return wire.unpack(wire.Receipt, wire.pack(receipt))

    async def bank_changes(self, have):
        return await asyncio.to_thread(lambda: self._caller()[1].bank().changes_since(None))


class ReleasedBridgeLink(DirectLink):
    """The link to a bridge of the first release, which reads and writes none of the later keys."""

    async def upload(self, records, cursor=None, offers_originals=False, status=None):
        status = status and status.model_copy(update={"erasure_cursor": None})
        receipt = await super().upload(records, cursor, offers_originals, status)
        return receipt.model_copy(update={"wearer": None})


class FakeTime:
    """The board's boot and clock, and the date, which go on together from `utc`."""

    speed = 1.0

    def __init__(self, monkeypatch, utc=1.8e9):
        self.utc, self._monkeypatch = utc, monkeypatch
        monkeypatch.setattr(clock, "source", self)
        monkeypatch.setattr(time, "time", lambda: self.utc)
        self.reboot()

    def seconds(self):
        return self.t

    def wait(self, seconds):
        self.t += seconds
        self.utc += seconds

    def reboot(self, off_s=0):
        self._monkeypatch.setattr(clock, "_BOOT", uuid.uuid4())
        self.t, self.utc = 10, self.utc + off_s + 10


class BareGlasses:
    """One run of a device's store and uploader. `said` has what they tell the wearer."""

    def __init__(self, bridge, token, folder, url="https://bridge.example", link=DirectLink):
        settings = StoreSettings(folder=folder)
        self.store = DeviceStore(settings, LinkSettings(url=url, token=token))
        self.link, self.said = link(bridge, token), []
        self.skills = SkillCache(self.link, self.store.database, GateSettings())
        faults = FaultReporter(self.said.append)
        self.uploader = Uploader(self.link, self.store, self.skills, faults)

    def see(self, original=b"original"):
        """Store a keyframe of this moment, and return its id."""
        self.store.add_keyframe(seen := keyframe(self.store.new_id()), original)
        return seen.id

    async def sync(self):
        self.uploader.hurry()
        return await self.uploader.drain()

    def close(self):
        self.store.database.close()


@asynccontextmanager
async def running(*arguments, **options):
    with closing(await asyncio.to_thread(BareGlasses, *arguments, **options)) as glasses:
        yield glasses
