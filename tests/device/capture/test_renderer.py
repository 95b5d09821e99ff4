"""Views rendered from the originals on the device."""

import cv2
import numpy as np
import pytest

from device.capture.renderer import OriginalRenderer
from saccade import pictures, wire
from saccade.errors import SaccadeError
from saccade.skills.bank import Bank
from tests.fakes.model_server import pictures_in
from tests.fakes.room import worn
from tests.support import held_label, question, skill, until

LABEL = held_label()


READ = skill("read", view={"focus": "text"}, layout={"keep_overview": False})


@pytest.fixture
def reading(bridge, room, model):
    room.board.sensor_resolution, room.board.picture = (2304, 1296), LABEL
    model.transcript = "What does this label say?"
    return bridge


async def answer_to_a_question(bridge, room):
    async with bridge.up(), worn(bridge) as glasses:
        room.ask()
        await until(lambda: glasses.session.answered)
    return bridge.wearer.turns.latest(1)[0].answer


@pytest.mark.realtime
async def test_small_print_is_read_from_a_crop_and_the_original_stays(
    reading, room, model, monkeypatch
):
    sent, pack = [], wire.pack
    monkeypatch.setattr(wire, "pack", lambda message: sent.append(message) or pack(message))
    answer = await answer_to_a_question(reading, room)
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


@pytest.mark.realtime
async def test_the_preview_serves_if_the_original_is_gone(reading, room, monkeypatch):
    monkeypatch.setattr("device.storage.store.PHOTOS_KEPT", 0)
    reading.wearer.set_bank(Bank([READ]), "test")
    async with worn(reading):  # only a question that has waited needs the stored original
        room.ask()
        await until(lambda: room.has_said("I'll keep your question"))
    async with reading.up(), worn(reading) as glasses:
        await until(lambda: glasses.session.answered)
    assert reading.wearer.turns.latest(1)[0].answer.views == ["crop from the preview"]


@pytest.mark.realtime
async def test_a_live_question_is_rendered_from_memory(reading, room, monkeypatch):
    monkeypatch.setattr("device.storage.store.PHOTOS_KEPT", 0)
    reading.wearer.set_bank(Bank([READ]), "test")
    assert (await answer_to_a_question(reading, room)).views == ["crop from the original"]


async def test_no_request_fetches_a_whole_original(store):
    class OneSkill:
        async def skill(self, digest, bank):
            if digest != READ.digest:
                raise SaccadeError("no such skill")
            return READ

    store.add_question(asked := question("q1"))
    store.add_photo(asked, pictures.encode(LABEL, "jpeg", 88))
    renderer = OriginalRenderer(store, OneSkill())
    requests = [wire.ViewRequest(id="q1", long_edge=4096)]
    want = wire.WantViews(number=0, bank="b", skill=READ.digest, requests=requests)
    (view,) = (await renderer.render({}, want)).views
    assert cv2.imdecode(np.frombuffer(view.picture, np.uint8), 0).size <= 0.51 * 2304 * 1296
    assert (await renderer.render({}, want.model_copy(update={"skill": "other"}))).views == [None]
    renderer.close()
