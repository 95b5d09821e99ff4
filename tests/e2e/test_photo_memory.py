"""The memory of a real bridge while phones' photos come through the chat API."""

import asyncio
import base64
import io
import json
import re
from functools import cache
from pathlib import Path

import aiohttp
import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image

from tests.support import scene, until, write_toml

SMALL_PRINT = [f"Clause {n}: the tenant pays {n * 37 + 100} pounds a month." for n in range(1, 9)]


@cache
def phone_photo(format):
    """12 megapixels with a sensor's grain, and capitals that are 13 pixels tall."""
    pixels = cv2.GaussianBlur(cv2.resize(scene(2), (4032, 3024)), (0, 0), 3)
    cv2.rectangle(pixels, (1500, 1200, 700, 420), (240, 240, 240), -1)
    for row, line in enumerate(SMALL_PRINT):
        place = 1560, 1290 + 30 * row
        cv2.putText(pixels, line, place, cv2.FONT_HERSHEY_SIMPLEX, 0.6, (20,) * 3, 1, cv2.LINE_AA)
    pixels = cv2.add(pixels, np.random.default_rng(0).integers(0, 6, pixels.shape, np.uint8))
    pillow_heif.register_heif_opener()
    quick = {"PNG": {"compress_level": 1}, "HEIF": {"enc_params": {"preset": "ultrafast"}}}
    Image.fromarray(pixels).save(
        file := io.BytesIO(),
        format,
        quality=60 if format == "HEIF" else 95,
        **quick.get(format, {}),
    )
    return file.getvalue()


def chat_about(photo, question):
    url = f"data:image/*;base64,{base64.b64encode(photo).decode()}"
    parts = [{"type": "text", "text": question}, {"type": "image_url", "image_url": {"url": url}}]
    return json.dumps({"messages": [{"role": "user", "content": parts}]}).encode()


async def answers(bridge, body, tokens):
    async def answer(token):
        headers = {"Authorization": f"Bearer {token}"}
        async with client.post(route, data=io.BytesIO(body), headers=headers) as reply:
            assert reply.status == 200, await reply.text()
            return (await reply.json())["choices"][0]["message"]["content"]

    route = "/v1/chat/completions"
    async with aiohttp.ClientSession(bridge.url) as client:
        return await asyncio.gather(*map(answer, tokens))


def peak_mb(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6


@pytest.mark.realtime
@pytest.mark.timeout(300)
@pytest.mark.parametrize("format", ["JPEG", "PNG", "HEIF"])
async def test_eight_photos_at_once_take_under_600_mb(bridge, model, start, format):
    tokens = [bridge.devices.pair(f"script-{n}", f"wearer-{n % 4}", "program") for n in range(8)]
    services = dict.fromkeys(("model", "transcriber"), bridge.service)
    write_toml(bridge.data / "bridge.toml", index=bridge.index, **services)
    process = start("saccade-bridge", "serve", "--data", bridge.data, "--port", bridge.port)
    body, answer = chat_about(phone_photo(format), "What is this?"), model.script

    async def when_all_have_come(request):
        while len(model.requests) < len(tokens):  # noqa: ASYNC110 - another thread's loop
            await asyncio.sleep(0.05)
        return answer(model.requests[-1])

    model.script = lambda body: when_all_have_come
    await until(lambda: "Listening" in process.log.read_text(), 120)
    assert all("cat" in each for each in await answers(bridge, body, tokens))
    assert peak_mb(process) < 600


@pytest.mark.models
async def test_small_print_in_a_large_photo_is_read(bridge):
    bridge.perception = {}
    async with bridge.up():
        body = chat_about(phone_photo("JPEG"), "Read this.")
        (said,) = await answers(bridge, body, [bridge.token])
    assert [line for line in SMALL_PRINT if line not in said] == []
