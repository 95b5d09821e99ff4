"""The storing of the records and originals that glasses upload."""

import asyncio
import logging
import sqlite3
from contextlib import suppress

from cloud_bridge.core.images import decode
from cloud_bridge.core.similarity import image_descriptor
from cloud_bridge.jobs.priority import at_low_priority
from cloud_bridge.privacy.device_erasures import UploadedErasures, signed
from cloud_bridge.privacy.erasure import is_erased
from cloud_bridge.privacy.handover import REFUSAL, Handover
from cloud_bridge.storage.devices import Caller, DeviceRegistry
from cloud_bridge.storage.offers import ReleaseOffers
from cloud_bridge.storage.wearers import Wearer
from saccade import wire
from saccade.errors import SaccadeError
from saccade.tokens import wearer_tag

log = logging.getLogger(__name__)


def keep_original(wearer: Wearer, original: wire.Original) -> None:
    """Store an original. One that cannot be read counts as gone, so it is not asked for again."""
    picture = None
    with suppress(SaccadeError):
        picture = original.picture if original.picture and decode(original.picture) else None
    wearer.originals.add(original.id, picture)


async def accept(
    devices: DeviceRegistry,
    caller: Caller,
    wearer: Wearer,
    upload: wire.Upload,
    arrived: float,
    size: int,
) -> wire.Receipt:
    """Store an upload. Each record is judged alone, so that a bad one holds up no others."""
    intake = await asyncio.to_thread(_Intake, devices, caller, wearer, upload, arrived)
    await asyncio.to_thread(intake.carry_out_erasures)
    descriptors = {}
    for record in intake.accepted():
        if isinstance(record, wire.Keyframe):
            try:
                descriptors[record.id] = await at_low_priority(image_descriptor, record.picture)
            except SaccadeError as error:
                intake.refused[record.id] = str(error)
    return await asyncio.to_thread(intake.store, descriptors, size)


class _Intake:
    """The steps that one upload goes through. Each blocks, and so does making one."""

    def __init__(
        self,
        devices: DeviceRegistry,
        caller: Caller,
        wearer: Wearer,
        upload: wire.Upload,
        arrived: float,
    ) -> None:
        self._device, self._wearer = caller.name, wearer
        self._upload, self._arrived = upload, arrived
        self._status = upload.status or wire.DeviceStatus()
        self._keys = devices.signing_keys(caller.wearer)
        self._erasures = UploadedErasures(wearer, upload.now, arrived, self._keys)
        store = upload.progress.store if upload.progress else None
        self._handover = Handover(
            devices, caller, wearer, upload.now, arrived, self._status.wearer, store
        )
        self.refused: dict[str, str] = {}
        for record in upload.records:
            if isinstance(record, wire.UnknownRecord):
                self.refused[record.id] = "this bridge does not know that kind of record"
            elif self._handover.is_anothers(record):
                self.refused[record.id] = REFUSAL

    def accepted(self) -> list[wire.UploadedRecord]:
        return [record for record in self._upload.records if record.id not in self.refused]

    def carry_out_erasures(self) -> None:
        """This comes before any write that a full disk would refuse."""
        with suppress(sqlite3.OperationalError):
            self._wearer.timeline.anchor(self._upload.now, self._arrived)
        erasures = [each for each in self.accepted() if isinstance(each, wire.Erasure)]
        for id, reason in self._erasures.carry_out(erasures).items():
            log.warning("An erasure from %s is refused: %s", self._device, reason)
            self.refused[id] = reason

    def store(self, descriptors: dict[str, bytes], size: int) -> wire.Receipt:
        device, wearer, upload, status = self._device, self._wearer, self._upload, self._status
        accepted, timeline, cursor = self.accepted(), wearer.timeline, upload.progress
        self._handover.note_upload(upload, REFUSAL in self.refused.values())
        with wearer.database.write():
            timeline.anchor(upload.now, self._arrived)
            if seen := [r for r in accepted if isinstance(r, wire.Keyframe | wire.Revisit)]:
                self._erasures.end_logged_spans()
                erased = is_erased(wearer)
                kept = [r for r in seen if not erased(r.at, timeline.locate(r.at, upload.now))]
                timeline.add(device, upload.now, kept, descriptors)
            if status.reminders is not None and not self._handover.is_open:
                self._copy_reminders(status.reminders)
            self._note_deletions_done()
            lost = mark = None
            if cursor and (lost := wearer.upload_cursors.lost_since(device, cursor)) is None:
                mark = wearer.upload_cursors.advance(device, cursor, bool(accepted), self._arrived)
            wearer.device_status.note(device, size, upload.status, cursor.store if cursor else "")
        handed_over = self._handover.is_open
        takes_forget = upload.status and not status.erasure_cursor
        due = wearer.erasures.due_on(device) if takes_forget else []
        return wire.Receipt(
            stored=[record.id for record in accepted],
            refused=self.refused,
            bank=wearer.bank().version,
            utc=self._arrived,
            steady_since=wearer.known_hours.steady_since(self._arrived),
            mark=mark,
            resend_from=lost,
            originals_wanted=wearer.originals.wanted(device) if upload.offers_originals else [],
            forget=[self._handover.deletion()] if handed_over else due,
            erased=self._erasure_update(),
            wearer=wearer_tag(wearer.name),
            handed_over=handed_over,
            release=ReleaseOffers(wearer.data).by_wearer().get(wearer.name),
            announces=True,
            newest_watch=next((each.id for each in reversed(wearer.watches.all())), None),
        )

    def _copy_reminders(self, reminders: list[wire.Reminder]) -> None:
        """The glasses may still list one that they have yet to hear has been erased."""
        wearer, erased = self._wearer, is_erased(self._wearer) if reminders else None
        dated = [(each, wearer.timeline.locate(each.at, self._upload.now)) for each in reminders]
        kept = [(each, moment) for each, moment in dated if erased and not erased(each.at, moment)]
        wearer.reminders.replace(self._device, kept, self._arrived)

    def _note_deletions_done(self) -> None:
        wearer, cursor = self._wearer, self._upload.progress
        if self._status.erasure_cursor:
            wearer.erasures.done_up_to(self._device, self._status.erasure_cursor)
        elif cursor and not wearer.upload_cursors.follows_on(self._device, cursor):
            wearer.erasures.done_up_to(self._device, wire.LOG_START)  # a salvaged or cloned store
        else:
            wearer.erasures.done_on(self._device, self._status.forgotten)

    def _erasure_update(self) -> wire.ErasureUpdate | None:
        wearer, now, cursor = self._wearer, self._upload.now, self._status.erasure_cursor
        if not (update := wearer.erasures.after(cursor) if cursor else None):
            return None
        whole = wearer.erasures.deletions()
        erasures = [
            signed(wearer, each, whole[each.id], self._keys) if each.id in whole else each
            for each in update.erasures
        ]
        starts = (wire.DeviceTime(boot=boot, t=0) for boot in (now.boot, *self._status.undated))
        moments = {start.boot: wearer.timeline.locate(start, now) for start in starts}
        boots = {boot: moment.utc for boot, moment in moments.items() if moment.certain}
        return update.model_copy(update={"erasures": erasures, "boots": boots})
