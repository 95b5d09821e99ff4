"""One database for each wearer, so that no query can reach another's data."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from cloud_bridge.seeds import seed_bank
from cloud_bridge.settings import StorageSettings
from cloud_bridge.storage import (
    cases,
    device_status,
    erasures,
    index,
    ledger,
    memories,
    originals,
    prompt_images,
    proposals,
    timeline,
    turns,
    upload_cursors,
    workspace,
)
from cloud_bridge.storage.devices import plain_name
from saccade.database import Database
from saccade.errors import SaccadeError
from saccade.skills import history
from saccade.skills.bank import Bank

BANK_VERSIONS_KEPT = 500


class Wearer:
    def __init__(self, path: Path, settings: StorageSettings) -> None:
        parts = (
            timeline,
            turns,
            history,
            upload_cursors,
            cases,
            memories,
            ledger,
            originals,
            index,
            erasures,
            workspace,
            device_status,
            prompt_images,
        )
        self.database = Database(path, *(part.schema for part in parts))
        self.evolution = path.parent.with_name("evolution") / path.stem
        self.timeline = timeline.Timeline(self.database, settings.keyframes_mb * 1e6)
        self.turns = turns.TurnStore(self.database, settings.answers)
        self.upload_cursors = upload_cursors.UploadCursorStore(self.database)
        self.bank_history = history.BankHistory(self.database, BANK_VERSIONS_KEPT)
        self.cases = cases.CaseStore(self.database, settings.judged)
        self.prompt_images = prompt_images.PromptImageStore(self.database, self.cases)
        self.device_status = device_status.DeviceStatusStore(self.database)
        self.memories = memories.MemoryStore(self.database, settings.memories)
        self.originals = originals.OriginalStore(self.database)
        self.ledger = ledger.Ledger(self.database)
        self.proposals = proposals.ProposalStore(self.database)
        self.index = index.KeyframeIndex(self.database, lambda: self.timeline.moves)
        self.erasures = erasures.ErasureLog(self.database)
        files = path.parent.with_name(workspace.FOLDER) / path.stem
        self.workspace = workspace.Workspace(self.database, files)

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
    def __init__(self, data: Path, settings: StorageSettings) -> None:
        self._folder = data / "wearers"
        self._settings = settings
        self._open: dict[str, Wearer] = {}
        self._lock = threading.Lock()

    def get(self, name: str) -> Wearer:
        name = plain_name(name)
        with self._lock:
            if name not in self._open:
                self._open[name] = Wearer(self._folder / f"{name}.db", self._settings)
                with suppress(OSError):  # the next request for the agent reports it
                    self._open[name].workspace.settle()
            return self._open[name]

    def everyone(self) -> list[Wearer]:
        """Those whose databases can be opened. A request reports one that cannot."""
        found = []
        for path in sorted(self._folder.glob("*.db")):
            with suppress(SaccadeError):
                found.append(self.get(path.stem))
        return found

    def close(self) -> None:
        with self._lock:
            for wearer in self._open.values():
                wearer.close()
