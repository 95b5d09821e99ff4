"""Reading, aiming, barcodes and guidance, through the whole device and a real bridge."""

import asyncio
import base64

import aiohttp
import cv2
import numpy as np
import pytest
import zxingcpp
from aiohttp import web

from cloud_bridge.answering.topics import aim, reading
from cloud_bridge.perception import objects
from saccade import pictures
from saccade.views.drawing import Box
from tests.fakes.picamera import Board
from tests.fakes.room import worn
from tests.support import ask, column, files_under, held_label, question, scene, until

pytestmark = pytest.mark.realtime

LINES = ("TAKE TWO TABLETS", "AFTER EACH MEAL", "KEEP IT COOL", "SEE YOUR DOCTOR", "USE BY MARCH")
CODE = "4006381333931"


@pytest.fixture(autouse=True)
def with_specialists(bridge, room, monkeypatch):
    bridge.perception = {}
    room.board = Board(monkeypatch, sensor=(2304, 1296))
    room.board.picture = scene(1)


def with_code(text, kind="EAN13"):
    code = zxingcpp.create_barcode(text, getattr(zxingcpp.BarcodeFormat, kind))
    bars, picture = np.array(code.to_image(scale=5)), scene(2, (2304, 1296))
    picture[400 : 400 + bars.shape[0], 900 : 900 + bars.shape[1]] = bars[..., None]
    return picture


@pytest.mark.models
async def test_a_label_is_read_from_a_crop_after_a_photo_that_was_too_dark(bridge, model, room):
    label = cv2.rotate(held_label(LINES), cv2.ROTATE_180)
    room.board.picture = label // 12

    async def turn_on_the_light():
        await until(lambda: room.has_said("turning on a light"))
        room.board.picture = label

    async with bridge.up(), worn(bridge) as glasses:
        said, _ = await asyncio.gather(room.say(glasses, model, "Read this"), turn_on_the_light())
    assert said.endswith(f"It's too dark. Try turning on a light. {' '.join(LINES)}")
    assert model.requests == []
    (record,) = bridge.wearer.turns.latest(1)
    (kept,) = bridge.wearer.cases.evidence(record.id)
    assert cv2.imdecode(np.frombuffer(kept.picture, np.uint8), 0).mean() > 60


async def test_a_wearer_who_does_not_move_hears_the_advice_once(bridge, model, room, monkeypatch):
    monkeypatch.setattr(aim, "MOVE_S", 0.5)
    room.board.picture = scene(1) // 12
    async with bridge.up(), worn(bridge) as glasses:
        said = await room.say(glasses, model, "What is in front of me?")
    assert said == "I can't tell from this picture. It's too dark. Try turning on a light."


@pytest.mark.models
async def test_a_reading_goes_on_from_the_button_press_and_is_erased_with_its_time(
    bridge, model, room, monkeypatch
):
    monkeypatch.setattr(reading, "PART_WORDS", 10)
    room.board.picture, room.playing_s = held_label(LINES), 0.5
    async with bridge.up(), worn(bridge) as glasses:
        asking = asyncio.create_task(room.say(glasses, model, "Read this"))
        await until(lambda: LINES[1] in room.said)
        glasses.session.on_gesture("down")
        await asking
        room.board.picture, room.playing_s = scene(1), 0
        assert (await room.say(glasses, model, "Continue")).startswith(" ".join(LINES[1:]))
        assert await room.say(glasses, model, "Spell tablets") == "TABLETS: T, A, B, L, E, T, S."
        await room.say(glasses, model, "Forget the last five minutes")
        await until(lambda: b"YOUR DOCTOR" not in files_under(bridge.data))
        assert "not in the middle" in await room.say(glasses, model, "Start from the beginning")


@pytest.mark.models
async def test_a_client_that_renders_nothing_has_its_own_photo_read(bridge, model):
    model.transcript, label = "What does this label say?", held_label(LINES)
    near = pictures.photo(label[400:900, 1300:2000])
    address = (
        f"data:image/jpeg;base64,{base64.b64encode(pictures.encode(label, 'jpeg', 90)).decode()}"
    )
    content = [
        {"type": "text", "text": "Read this"},
        {"type": "image_url", "image_url": {"url": address}},
    ]
    async with bridge.up(), bridge.link() as link, aiohttp.ClientSession() as http:
        replies = await ask(link, question("q1").model_copy(update={"photo": near}))
        response = await http.post(
            f"{bridge.url}/v1/chat/completions",
            json={"messages": [{"role": "user", "content": content}]},
            headers={"Authorization": f"Bearer {bridge.token}"},
        )
        typed = (await response.json())["choices"][0]["message"]["content"]
    assert [reply.text for reply in replies if reply.kind == "sentence"] == [*LINES]
    assert {reply.kind for reply in replies} == {"heard", "sentence", "done"}
    assert typed == " ".join(LINES)


async def test_a_product_keeps_the_name_that_it_was_last_given(bridge, model, room):
    room.board.picture = with_code(CODE)
    async with bridge.up(), worn(bridge) as glasses:
        for name in ("the soy milk", "the oat milk"):
            said = await room.say(glasses, model, f"Remember this is {name}")
            assert said == f"I'll remember that the product with this barcode is {name}."
        said = await room.say(glasses, model, "What product is this?")
        assert said == "Going by its barcode, this is the oat milk."
        room.board.picture = scene(1)
        assert "couldn't read a barcode" in await room.say(
            glasses, model, "Remember this is my hat"
        )
    facts = column(bridge.data / "wearers/ada.db", "SELECT text FROM memories ORDER BY seq")
    assert facts == [f"The product with barcode {CODE} is the oat milk", "this is my hat"]
    assert model.requests == []


@pytest.fixture
async def food_facts():
    """A server that knows one product. It gives its address, and the paths that were asked for."""
    asked = []

    async def product(request):
        asked.append(request.path)
        fields = {"product_name": "Oat drink", "brands": "Acme", "allergens_tags": ["en:gluten"]}
        return web.json_response({"status": 1, "product": fields})

    app = web.Application()
    app.router.add_get("/{path:.*}", product)
    await (runner := web.AppRunner(app)).setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    yield f"http://127.0.0.1:{runner.addresses[0][1]}", asked
    await runner.cleanup()


@pytest.mark.parametrize("allowed", [False, True])
async def test_only_a_product_is_looked_up_and_only_if_allowed(
    bridge, model, room, food_facts, allowed
):
    url, asked = food_facts
    bridge.perception = {"open_food_facts": allowed, "open_food_facts_url": url}
    async with bridge.up(), worn(bridge) as glasses:
        room.board.picture = with_code(f"{url}/erase", "QRCode")
        assert (await room.say(glasses, model, "Scan this code")).startswith("The QR code says:")
        room.board.picture = with_code(CODE)
        said = await room.say(glasses, model, "Scan this code")
    assert asked == ([f"/api/v2/product/{CODE}"] if allowed else [])
    assert ("as Acme, Oat drink. The allergens that it lists are: gluten." in said) == allowed
    assert "The barcode is 4 0 0, 6 3 8" in said


class RedThingDetector:
    def find(self, picture, thing):
        pixels = cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_COLOR)
        x, y, w, h = cv2.boundingRect(cv2.inRange(pixels, (0, 0, 200), (60, 60, 255)))
        box = np.array([x, y, x + w, y + h]) / (pixels.shape[1::-1] * 2)
        return objects.Sighting(Box(*box.tolist()), 0.5, True, None) if w else None


def with_a_red_thing(x):
    picture = cv2.cvtColor(scene(1)[..., 0], cv2.COLOR_GRAY2BGR)
    return cv2.circle(picture, (x, 240), 30, (0, 0, 255), -1)


@pytest.mark.parametrize("stops", [False, True])
async def test_guidance_follows_new_frames_until_it_is_done_or_stopped(
    bridge, model, room, monkeypatch, stops
):
    monkeypatch.setattr(objects, "ObjectDetector", RedThingDetector)
    room.board.picture = with_a_red_thing(60)
    async with bridge.up(), worn(bridge) as glasses:
        model.transcript = "Help me find my mug"
        room.ask()
        await until(lambda: room.has_said("at 11 o'clock"))
        if stops:
            await room.say(glasses, model, "Stop")
        else:
            room.board.picture = with_a_red_thing(320)
            await until(lambda: "I can see your mug straight ahead." in room.said)
        await glasses.session.settled()
    assert not room.has_said("stopped looking")
