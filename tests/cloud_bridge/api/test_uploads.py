import asyncio
import threading
import time

import pytest

from cloud_bridge import limits
from cloud_bridge.api import uploads
from device.sync.client import LinkDown
from saccade import pictures
from tests.support import keyframe, scene


async def test_a_bridge_that_is_behind_turns_uploads_away_until_it_has_room(bridge, monkeypatch):
    busy, free, image_descriptor = threading.Event(), threading.Event(), uploads.image_descriptor

    def slowly(picture):
        busy.set()
        free.wait(30)
        return image_descriptor(picture)

    monkeypatch.setattr(limits, "UPLOADS_AT_ONCE", 1)
    monkeypatch.setattr(uploads, "image_descriptor", slowly)
    token = bridge.devices.pair("bo")
    async with bridge.up(), bridge.link() as ada, bridge.link(token=token) as bo:
        first = asyncio.create_task(ada.upload([keyframe("k1")]))
        await asyncio.to_thread(busy.wait, 30)
        with pytest.raises(LinkDown, match="asks for a pause"):
            await bo.upload([keyframe("k2")])
        free.set()
        assert (await first).stored == ["k1"]
        assert (await bo.upload([keyframe("k2")])).stored == ["k2"]


async def test_a_bad_record_is_refused_alone_and_a_repeat_is_harmless(bridge):
    wide = pictures.encode(scene(0, (5000, 8)), "jpeg", 50)
    bad = {"wide": wide, "cut": keyframe("x").picture[:-40]}
    records = [keyframe(id).model_copy(update={"picture": data}) for id, data in bad.items()]
    async with bridge.up(), bridge.link() as link:
        for _ in range(2):
            receipt = await link.upload([*records, keyframe("good")])
            assert (receipt.stored, list(receipt.refused)) == (["good"], ["wide", "cut"])
    assert [each.id for each in bridge.wearer.timeline.before(time.time(), 9)] == ["good"]
