"""Storing what the glasses send."""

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
    """It blocks. One that cannot be read counts as gone, or it would be asked for without end."""
    picture = None
    with suppress(SaccadeError):
        picture = original.picture if original.picture and decode(original.picture) else None
    wearer.originals.add(original.id, picture)


async def take(
    device: str, wearer: Wearer, upload: wire.Upload, arrived: float, size: int
) -> wire.Receipt:
    """One bad record must not hold up the rest of an outbox, so each is judged alone."""
    descriptors, refused = {}, {}
    for record in upload.records:
        try:
            if isinstance(record, wire.UnknownRecord):
                raise SaccadeError("this bridge does not know that kind of record")
            if isinstance(record, wire.Keyframe):
                descriptors[record.id] = await at_low_priority(image_descriptor, record.picture)
        except SaccadeError as error:
            refused[record.id] = str(error)
    return await asyncio.to_thread(
        _store, device, wearer, upload, arrived, size, descriptors, refused
    )


def _store(
    device: str,
    wearer: Wearer,
    upload: wire.Upload,
    arrived: float,
    size: int,
    descriptors: dict[str, bytes],
    refused: dict[str, str],
) -> wire.Receipt:
    accepted = [record for record in upload.records if record.id not in refused]
    timeline, progress, status = wearer.timeline, upload.progress, upload.status
    timeline.anchor(upload.now, arrived)
    for erasure in (record for record in accepted if isinstance(record, wire.Erasure)):
        if erasure.id not in wearer.erasures.deletions():
            erase(wearer, erasure)
    with wearer.database.write():
        erased = is_erased(wearer)
        sights = (record for record in accepted if isinstance(record, wire.Keyframe | wire.Revisit))
        kept = [
            each for each in sights if not erased(each.at, timeline.locate(each.at, upload.now))
        ]
        timeline.add(device, upload.now, kept, descriptors)
        known = (
            wearer.upload_cursors.advance(device, progress, bool(accepted)) if progress else None
        )
        wearer.device_status.note(device, size, status, progress.store if progress else "")
        wearer.erasures.done_on(device, status.forgotten if status else [])
    return wire.Receipt(
        stored=[record.id for record in accepted],
        refused=refused,
        bank=wearer.bank().version,
        utc=arrived,
        resend_from=known,
        originals_wanted=wearer.originals.wanted(device) if upload.offers_originals else [],
        forget=wearer.erasures.due_on(device) if status else [],
    )
