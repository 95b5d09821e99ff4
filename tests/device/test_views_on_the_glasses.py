"""Views through a real device and a real bridge."""

import asyncio

import cv2
import numpy as np
import pytest

from cloud_bridge.answering.executor.renderers import DeviceRenderer
from cloud_bridge.privacy.erasure import erase_memory
from device.capture.renderer import OriginalRenderer
from device.drivers import network
from saccade import pictures, wire
from saccade.errors import SaccadeError
from saccade.skills.bank import Bank
from tests.fakes.model_server import pictures_in
from tests.fakes.room import worn
from tests.fakes.talk import Talk
from tests.support import held_label, question, skill, until, uplink

LABEL = held_label()
READ = skill("read", view={"focus": "text"}, layout={"keep_overview": False})


@pytest.fixture
def reading(bridge, room, model):
    room.board.sensor_resolution, room.board.picture = (2304, 1296), LABEL
    model.transcript = "What does this label say?"
    return bridge


async def ask(bridge, room):
    async with bridge.up(), worn(bridge) as glasses:
        room.ask()
        await until(lambda: glasses.conversation.answered)
    return bridge.wearer.turns.latest(1)[0].answer


async def test_small_print_is_read_from_a_crop_and_the_original_stays(
    reading, room, model, monkeypatch
):
    sent, pack = [], wire.pack
    monkeypatch.setattr(wire, "pack", lambda message: sent.append(message) or pack(message))
    answer = await ask(reading, room)
    assert (answer.interface, answer.steps) == ("read-text", 1)
    assert "crop from the original" in answer.views
    crop = pictures_in(model.requests[0])[-1]
    assert cv2.matchTemplate(LABEL, crop, cv2.TM_CCOEFF_NORMED).max() > 0.97  # pixel for pixel
    (views,) = [each.views for each in sent if isinstance(each, wire.RenderedViews)]
    (photo,) = [each.photo for each in sent if isinstance(each, wire.TurnPart) and each.photo]
    for picture in [photo, *(view.picture for view in views)]:
        assert max(cv2.imdecode(np.frombuffer(picture, np.uint8), 1).shape) <= 1280
    assert not any(isinstance(each, wire.Original) for each in sent)
    assert reading.wearer.originals.ids() == set()


async def test_the_preview_serves_if_the_original_is_gone(reading, room, monkeypatch):
    monkeypatch.setattr("device.storage.store.PHOTOS_KEPT", 0)
    reading.wearer.set_bank(Bank([READ]), "test")
    assert (await ask(reading, room)).views == ["crop from the preview"]


async def test_the_preview_serves_if_the_device_goes_away(reading, model):
    reading.wearer.set_bank(Bank([READ]), "test")
    asked = question("q1").model_copy(update={"photo": pictures.photo(LABEL), "source_px": 2304})
    wanted = asyncio.Event()

    async def never(want):
        wanted.set()
        await asyncio.Future()

    async with reading.up(), reading.link() as link:
        asking = asyncio.create_task(link.ask(asked, lambda _: None, never))
        await asyncio.wait_for(wanted.wait(), 20)
        asking.cancel()
        exchange = await until(lambda: reading.wearer.turns.get("q1"), 5)
    assert exchange.answer.views == ["crop from the preview"]


async def test_silent_glasses_are_waited_for_once():
    wants, order = [], wire.ViewRequest(id="a", long_edge=100)
    glasses = DeviceRenderer(2304, 0.01, wants.append)
    glasses.bank = "b"
    assert [await glasses.render(READ, [order]) for _ in range(3)] == [[None]] * 3
    assert len(wants) == 1


async def test_no_order_fetches_a_whole_original(store):
    class Replica:
        async def skill(self, digest, bank):
            if digest != READ.digest:
                raise SaccadeError("no such skill")
            return READ

    store.add_question(question("q1"), pictures.encode(LABEL, "jpeg", 88))
    renderer, orders = (
        OriginalRenderer(store, Replica()),
        [wire.ViewRequest(id="q1", long_edge=4096)],
    )
    want = wire.WantViews(number=0, bank="b", skill=READ.digest, requests=orders)
    (view,) = (await renderer.fill(want)).views
    assert cv2.imdecode(np.frombuffer(view.picture, np.uint8), 0).size <= 0.51 * 2304 * 1296
    assert (await renderer.fill(want.model_copy(update={"skill": "other"}))).views == [None]
    renderer.close()


@pytest.mark.parametrize(
    ("shares", "metered", "arrives"),
    [(True, False, True), (True, True, False), (False, False, False)],
)
async def test_only_a_judged_original_is_shared_and_forgetting_erases_it(
    bridge, model, store, monkeypatch, shares, metered, arrives
):
    async def is_metered():
        return metered

    monkeypatch.setattr(network, "is_metered", is_metered)
    for id in ("q1", "q2"):
        store.add_question(question(id), pictures.encode(LABEL, "jpeg", 88))
    async with bridge.up(), bridge.link(share_originals=shares) as link:
        talk = Talk(link, model)
        for words in ("What is this?", "What is that?", "No, it's a dog."):
            await talk(words)
        assert await uplink(link, store).drain()
    assert bridge.wearer.originals.ids() == ({"q2"} if arrives else set())
    erase_memory(bridge.wearer, bridge.wearer.memories.get("q2"))
    assert bridge.wearer.originals.ids() == set()
