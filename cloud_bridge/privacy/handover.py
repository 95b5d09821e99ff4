"""The guard against glasses whose store still holds what another wearer saw and said.

Glasses that keep a store to one wearer say whose it is, and need no guard. Of any others, the
bridge learns that they have changed hands from their name or their store's id. It then takes from
them only what they have seen since, until they have erased the rest.
"""

import re
import time
from dataclasses import dataclass

from cloud_bridge.storage.devices import Caller, DeviceRegistry, HandoverState
from cloud_bridge.storage.wearers import Wearer
from saccade import wire
from saccade.tokens import wearer_tag

REFUSAL = "it is from before these glasses were paired to this wearer"
_SPOKEN = "I dropped a question from before these glasses were paired to you."
# Glasses begin each id with a random epoch, and need a new start, and so a new epoch, for a token.
_EPOCH = re.compile(r"([0-9a-f]{12})-\d+")
_START_S = 1  # glasses upload as soon as they have started, and a restart takes longer than this


@dataclass
class Handover:
    """The judge of whose records a request holds. Its `now` was shortly before `arrived`, in UTC.

    `claim` is the tag of the wearer whose store the glasses know it to be, and `store` its id.
    Every method blocks, and so does making one.
    """

    devices: DeviceRegistry
    caller: Caller
    wearer: Wearer
    now: wire.DeviceTime
    arrived: float
    claim: str | None
    store: str | None = None

    def __post_init__(self) -> None:
        self._vouched = self.claim == wearer_tag(self.caller.wearer)
        self._state, paired_at, self._noted_at = self.devices.handover(self.caller.name)
        # Within one boot, they may have run on with the old token long after the new was issued.
        restarted = self.store and self.arrived - self.now.t < paired_at
        self._since = self._noted_at or max(paired_at, self.arrived - _START_S if restarted else 0)
        known = self._state == "possible" and self._is_anothers_origin(self.store)
        self.is_open = not self._vouched and (self._state == "open" or known or bool(self.claim))

    def is_anothers(self, record: wire.Record | wire.Question) -> bool:
        if self._vouched:
            return False
        if self._is_anothers_origin(_epoch(record.id)):
            return True
        if not self.is_open:
            return False
        if record.at.boot == self.now.boot:
            return self.arrived - self.now.t + record.at.t < self._since
        moment = self.wearer.timeline.locate(record.at, self.now)
        return not moment.certain or moment.utc < self._since

    def deletion(self) -> wire.Deletion:
        """The deletion of all from before the handover, and of every earlier boot."""
        end = max(self._since, self.arrived - self.now.t + 1)
        return wire.Deletion(id=f"handover-{self._since:.0f}", start=0, end=end)

    def note_upload(self, upload: wire.Upload, refused_any: bool) -> None:
        """Learn the store and the epochs of an upload, and end a handover that it completes."""
        erased = upload.status is not None and self.deletion().id in upload.status.forgotten
        self.is_open &= refused_any or not erased
        epochs = {_epoch(each.id) for each in upload.records if each.kind != "erasure"}
        origins = [each for each in epochs if each and not self._is_anothers_origin(each)]
        if self.store and not self.is_open:
            origins.append(self.store)
        self.devices.note_origins(self.caller.wearer, origins)
        noted: tuple[HandoverState, float | None]
        noted = ("open", self._since) if self.is_open else ("none", None)
        # An upload with no cursor, such as the doctor's, shows nothing of the store.
        if self.store and noted != (self._state, self._noted_at):
            self.devices.set_handover(self.caller.name, self.caller.wearer, *noted)

    def refusal(self, ask: wire.Ask) -> wire.Done | wire.Failed | None:
        """The only reply to a turn that may be another wearer's, which is then not listened to.

        Waiting speech is checked for commands before the first upload shows whose store it is in.
        So it is passed as having none, and is judged when it comes again, after that upload.
        """
        if self.is_anothers(ask.question):
            return wire.Done() if ask.commands_only else wire.Failed(cause=REFUSAL, spoken=_SPOKEN)
        if self._vouched or self._state == "none" or self._noted_at or not ask.commands_only:
            return None
        doubted = self.is_open or self.devices.serves_others(self.caller.wearer)
        return wire.Done() if doubted else None

    def _is_anothers_origin(self, origin: str | None) -> bool:
        return bool(origin and self.devices.wearer_of(origin) not in (None, self.caller.wearer))


def refusal_of(
    devices: DeviceRegistry, caller: Caller, wearer: Wearer, ask: wire.Ask
) -> wire.Done | wire.Failed | None:
    """The reply to an Ask that has just arrived, if it is not to be listened to. It blocks."""
    return Handover(devices, caller, wearer, ask.now, time.time(), ask.wearer).refusal(ask)


def _epoch(id: str) -> str | None:
    return found[1] if (found := _EPOCH.fullmatch(id)) else None
