"""The device's copy of the skill bank."""

import asyncio
import logging

from device.storage.database import StorageFault, retried
from device.sync.client import BridgeClient
from saccade.database import Database
from saccade.errors import SaccadeError
from saccade.gate import GateSettings
from saccade.skills.bank import Bank, apply_changes
from saccade.skills.history import BankHistory
from saccade.skills.skill import Skill

VERSIONS_KEPT = 2

log = logging.getLogger(__name__)


class SkillCache:
    """The bridge's current skill bank and the version before it, kept in the device's database."""

    def __init__(self, client: BridgeClient, database: Database, own_gate: GateSettings) -> None:
        self._client = client
        self._own_gate = own_gate
        self._gate: GateSettings | None = None
        self._history = BankHistory(database, VERSIONS_KEPT)
        self._syncing = asyncio.Lock()
        self._unusable: str | None = None

    async def current(self) -> Bank | None:
        try:
            return await asyncio.to_thread(retried(self._history.current))
        except SaccadeError as error:
            log.warning("Cannot read the skill bank: %s", error)
            return None

    async def version(self) -> str | None:
        return bank.version if (bank := await self.current()) else None

    async def gate(self) -> GateSettings:
        """The bank's gate settings, except where the device's own file has its own."""
        if self._gate is None:
            bank = await self.current()
            try:
                self._gate = self._own_gate.over(bank.gate if bank else {})
            except SaccadeError as error:
                log.warning("Ignoring the bridge's gate settings: %s", error)
                self._gate = self._own_gate
        return self._gate

    async def skill(self, digest: str, version: str) -> Skill:
        """The skill with this digest. If it is not here yet, the bank's `version` is fetched."""
        if (skill := await asyncio.to_thread(self._history.skill, digest)) is None:
            await self.sync(version)
            skill = await asyncio.to_thread(self._history.skill, digest)
        if skill is None:
            raise SaccadeError(f"the skill cache has no skill {digest}")
        return skill

    async def sync(self, version: str) -> None:
        """Fetch the changes that lead to the bridge's version, and switch to it all at once."""
        async with self._syncing:
            have = await self.current()
            if version in (self._unusable, have and have.version):
                return
            changes = await self._client.bank_changes(have.version if have else None)
            try:
                bank = await asyncio.to_thread(
                    self._history.change, lambda old: apply_changes(old, changes), "synced"
                )
            except StorageFault:
                raise
            except SaccadeError as error:
                self._unusable = version  # fetching it again would only cost data
                log.warning("Keeping the skill bank as it is: %s", error)
            else:
                self._gate = None
                log.info("Skill bank %s: %d skills", bank.version, len(bank.skills))
