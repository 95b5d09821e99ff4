"""The storing of the records and originals that glasses upload."""

import asyncio
from contextlib import suppress

from cloud_bridge.core.images import decode
from cloud_bridge.core.similarity import image_descriptor
from cloud_bridge.jobs.priority import at_low_priority
from cloud_bridge.privacy.erasure import erase, is_erased
from cloud_bridge.storage.wearers import Wearer
from saccade import wire
from saccade.errors import SaccadeError


def keep_original(wearer: Wearer, original: wire.Original) -> None:
    """Store an original. One that cannot be read counts as gone, so it is not asked for again."""
    picture = None
    with suppress(SaccadeError):
        picture = original.picture if original.picture and decode(original.picture) else None
    wearer.originals.add(original.id, picture)


async def accept(
    device: str, wearer: Wearer, upload: wire.Upload, arrived: float, size: int
) -> wire.Receipt:
    """Store an upload. Each record is judged alone, so that a bad one holds up no others."""
    descriptors, refused = {}, {}
    for record in upload.records:
        try:
            if isinstance(record, wire.UnknownRecord):
                raise SaccadeError("this bridge does not know that kind of record")
            if isinstance(record, wire.Keyframe):
                descriptors[record.id] = await at_low_priority(image_descriptor, record.picture)
        except SaccadeError as error:
            refused[record.id] = str(error)
    accepted = [record for record in upload.records if record.id not in refused]
    timeline, cursor, status = wearer.timeline, upload.progress, upload.status

    def store() -> wire.Receipt:
        timeline.anchor(upload.now, arrived)
        for erasure in (record for record in accepted if isinstance(record, wire.Erasure)):
            if erasure.id not in wearer.erasures.deletions():
                erase(wearer, erasure)
        with wearer.database.write():
            erased = is_erased(wearer)
            seen = (r for r in accepted if isinstance(r, wire.Keyframe | wire.Revisit))
            kept = [r for r in seen if not erased(r.at, timeline.locate(r.at, upload.now))]
            timeline.add(device, upload.now, kept, descriptors)
            lost = wearer.upload_cursors.advance(device, cursor, bool(accepted)) if cursor else None
            wearer.device_status.note(device, size, status, cursor.store if cursor else "")
            wearer.erasures.done_on(device, status.forgotten if status else [])
        return wire.Receipt(
            stored=[record.id for record in accepted],
            refused=refused,
            bank=wearer.bank().version,
            utc=arrived,
            resend_from=lost,
            originals_wanted=wearer.originals.wanted(device) if upload.offers_originals else [],
            forget=wearer.erasures.due_on(device) if status else [],
        )

    return await asyncio.to_thread(store)
