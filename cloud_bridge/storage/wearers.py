"""The wearers' databases: one for each, so that no query can reach another's data."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from cloud_bridge.seeds import seed_bank
from cloud_bridge.settings import StorageSettings
from cloud_bridge.storage import (
    announcements,
    cases,
    device_status,
    erasures,
    expired_keyframes,
    index,
    known_hours,
    ledger,
    memories,
    originals,
    prompt_images,
    proposals,
    reminders,
    timeline,
    turns,
    unfinished_erasures,
    upload_cursors,
    watches,
    workspace,
)
from cloud_bridge.storage.bank import BankStore
from cloud_bridge.storage.devices import plain_name
from cloud_bridge.storage.ledger import JobName, Ledger
from cloud_bridge.storage.opening import open_database
from cloud_bridge.storage.store import Store
from saccade.errors import SaccadeError
from saccade.skills import history
from saccade.skills.bank import Bank

BANK_VERSIONS_KEPT = 500
_WITH_SCHEMAS = (  # in this order, since one's triggers may be on another's tables
    *(timeline, turns, history, upload_cursors, cases, memories, ledger, originals, index),
    *(erasures, workspace, device_status, prompt_images, unfinished_erasures, known_hours),
    *(expired_keyframes, reminders, watches, announcements),
)

log = logging.getLogger(__name__)


class Wearer:
    """One wearer's database, and the stores in it.

    `data` is the bridge's data folder, and `evolution` is view evolution's.
    """

    def __init__(self, path: Path, settings: StorageSettings) -> None:
        self.name = path.stem
        self.data = data = path.parent.parent
        self.database = database = open_database(path, *(each.schema for each in _WITH_SCHEMAS))
        self.evolution = data / "evolution" / self.name
        self.timeline = timeline.Timeline(database, settings.keyframes_mb * 1e6)
        self.expired_keyframes = expired_keyframes.ExpiredKeyframes(database)
        self.turns = turns.TurnStore(database, settings.answers)
        self.upload_cursors = upload_cursors.UploadCursorStore(database)
        self.bank_history = BankStore(database, BANK_VERSIONS_KEPT)
        self.cases = cases.CaseStore(database, settings.judged)
        self.prompt_images = prompt_images.PromptImageStore(database, self.cases)
        self.device_status = device_status.DeviceStatusStore(database)
        self.memories = memories.MemoryStore(database, settings.memories)
        self.originals = originals.OriginalStore(database)
        self.proposals = proposals.ProposalStore(database)
        self.index = index.KeyframeIndex(database, lambda: self.timeline.moves)
        self.erasures = erasures.ErasureLog(database)
        self.unfinished_erasures = unfinished_erasures.UnfinishedErasures(database)
        self.known_hours = known_hours.KnownHours(database)
        self.reminders = reminders.ReminderCopies(database)
        self.watches = watches.WatchStore(database)
        self.announcements = announcements.AnnouncementStore(database)
        self.workspace = workspace.Workspace(database, data / workspace.FOLDER / self.name)

    @property
    def stores(self) -> list[Store]:
        """Every store, for erasure and export. Any job's ledger stands for them all."""
        return [*(s for s in vars(self).values() if isinstance(s, Store)), self.ledger("questions")]

    def ledger(self, job: JobName) -> Ledger:
        return Ledger(self.database, job)

    def close(self) -> None:
        self.database.close()

    def bank(self) -> Bank:
        return self.bank_history.current() or self.bank_history.change(
            lambda current: current or seed_bank(), "the seed skills", at=time.time()
        )

    def change_bank(self, edit: Callable[[Bank], Bank], reason: str) -> Bank:
        with self.database.write():
            return self.set_bank(edit(self.bank()), reason)

    def set_bank(self, bank: Bank, reason: str, evidence: Sequence[str] = ()) -> Bank:
        return self.bank_history.change(lambda _: bank, reason, evidence, time.time())


class WearerRegistry:
    """The open databases of all of a bridge's wearers, by name."""

    def __init__(self, data: Path, settings: StorageSettings) -> None:
        self._folder = data / "wearers"
        self._settings = settings
        self._open: dict[str, Wearer] = {}
        self._reported: set[Path] = set()
        self._lock = threading.Lock()

    def get(self, name: str) -> Wearer:
        name = plain_name(name)
        with self._lock:
            if name not in self._open:
                self._open[name] = Wearer(self._folder / f"{name}.db", self._settings)
                with suppress(OSError):  # the next request for the agent reports it
                    self._open[name].workspace.flush()
            return self._open[name]

    def everyone(self) -> list[Wearer]:
        """Those whose databases can be opened. One that cannot is logged, once."""
        found = []
        for path in sorted(self._folder.glob("*.db")):
            try:
                found.append(self.get(path.stem))
            except SaccadeError as error:
                if path not in self._reported:
                    log.error("Cannot serve %s: %s", path.stem, error)
                self._reported.add(path)
        return found

    def close(self) -> None:
        with self._lock:
            for wearer in self._open.values():
                wearer.close()
