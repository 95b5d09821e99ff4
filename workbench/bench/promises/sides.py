"""The two sides' real stores, uploader and erasure, joined without a socket or a model."""

import asyncio
import sqlite3
import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from typing import cast
from unittest.mock import patch

from cloud_bridge.api import uploads
from cloud_bridge.app import open_databases
from cloud_bridge.privacy import retention
from cloud_bridge.privacy.erasure import finish_erasures
from cloud_bridge.settings import StorageSettings
from cloud_bridge.storage.devices import Caller
from cloud_bridge.storage.wearers import Wearer
from device.drivers import network
from device.settings import LinkSettings, StoreSettings
from device.storage.store import DeviceStore
from device.sync.client import BridgeClient, LinkDown
from device.sync.skill_cache import SkillCache
from device.sync.uploader import Uploader
from device.system import clock
from device.system.faults import FaultReporter
from saccade import wire
from saccade.gate import GateSettings
from saccade.reserve import keep_reserve
from workbench.bench.promises.world import Disk, Killed, World


class SimulatedBridge:
    """A bridge's data folder, as a running bridge has it open."""

    def __init__(self, disk: Disk) -> None:
        self.disk = disk

    def start(self) -> None:
        self.devices, self.wearers = open_databases(self.disk.folder, StorageSettings())
        keep_reserve(self.disk.folder)
        for wearer in self.wearers.everyone():
            finish_erasures(wearer)

    def stop(self) -> None:
        self.wearers.close()
        self.devices.close()

    def sweep(self) -> None:
        for wearer in self.wearers.everyone():
            with suppress(sqlite3.OperationalError):  # as the scheduler does, on a full disk
                retention.sweep(wearer, StorageSettings().days)

    def pair(self, name: str, wearer: str) -> str:
        if any(each.name == name for each in self.devices.all()):
            self.devices.revoke(name)
        return self.devices.pair(name, wearer)


class _Link:
    """A stand-in for the bridge's client. It `loses_reply` once, after the bridge has acted."""

    shares_originals = loses_reply = False

    def __init__(self, bridge: SimulatedBridge, token: str) -> None:
        self._bridge, self._token = bridge, token

    def take_byte_count(self) -> int:
        return 0

    async def upload(
        self,
        records: Sequence[wire.Record],
        cursor: wire.UploadCursor,
        offers_originals: bool,
        status: wire.DeviceStatus | None,
    ) -> wire.Receipt:
        upload = wire.Upload(
            now=clock.device_time(), progress=cursor, status=status, records=records
        )
        devices = self._bridge.devices
        try:
            caller, wearer = await asyncio.to_thread(self._sender)
            receipt = await uploads.accept(devices, caller, wearer, upload, time.time(), 1)
        except (Killed, sqlite3.OperationalError) as error:
            raise LinkDown("the bridge has failed") from error
        if self.loses_reply:
            self.loses_reply = False
            raise LinkDown("the reply was lost")
        return wire.unpack(wire.Receipt, wire.pack(receipt))

    async def bank_changes(self, have: str | None) -> wire.BankChanges:
        return await asyncio.to_thread(lambda: self._sender()[1].bank().changes_since(None))

    def _sender(self) -> tuple[Caller, Wearer]:
        if (caller := self._bridge.devices.find(self._token)) is None:
            raise LinkDown("the token is not known")
        return caller, self._bridge.wearers.get(caller.wearer)


class SimulatedGlasses:
    """A device's store and uploader, and its clock. They work only within `with`."""

    speed = 1.0

    def __init__(self, name: str, disk: Disk, world: World, bridge: SimulatedBridge) -> None:
        self.name, self.disk, self._world, self._bridge = name, disk, world, bridge
        self.wearer = self.token = ""

    def seconds(self) -> float:
        return self._world.now - self.booted

    def __enter__(self) -> None:
        async def is_metered() -> bool:
            return False

        self._patches = [
            patch.multiple(clock, source=self, _BOOT=self.boot),
            patch.object(network, "is_metered", is_metered),
        ]
        for each in self._patches:
            each.start()

    def __exit__(self, *_: object) -> None:
        for each in self._patches:
            each.stop()

    def start(self) -> None:
        self.boot, self.booted = uuid.uuid4(), self._world.now
        with self:
            paired = LinkSettings(url="https://bridge.example", token=self.token)
            self.store = DeviceStore(StoreSettings(folder=self.disk.folder), paired)
            self.link = _Link(self._bridge, self.token)
            client = cast(BridgeClient, self.link)
            skills = SkillCache(client, self.store.database, GateSettings())
            self.uploader = Uploader(client, self.store, skills, FaultReporter(lambda words: None))

    def stop(self) -> None:
        self.store.database.close()

    async def sync(self) -> bool:
        """One round of the health check and the uploader. It returns whether all was sent."""
        await asyncio.to_thread(self.store.database.check)
        self.uploader.hurry()
        sent = await self.uploader.drain()
        await self.uploader.expire()
        return sent
