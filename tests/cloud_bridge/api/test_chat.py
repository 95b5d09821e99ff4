"""The bridge as the real `openai` package sees it, with the scripted model behind it."""

import base64
import io

import numpy as np
import openai
import pytest
from PIL import Image

from saccade import pictures
from tests.fakes.model_server import pictures_in, refusal, texts_in
from tests.support import keyframe, scene

ANSWER = "It is a cat. It is asleep."


def user(*content):
    return {"role": "user", "content": content[0] if len(content) == 1 else content}


def image(url):
    return {"type": "image_url", "image_url": {"url": url}}


def inline(size):
    jpeg = pictures.encode(scene(2, size), "jpeg", 50)
    return image(f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}")


WHAT = {"type": "text", "text": "What is this?"}


@pytest.fixture
async def client(bridge):
    token = bridge.devices.pair("script", "ada", "program")
    async with (
        bridge.up(),
        bridge.link() as link,
        openai.AsyncOpenAI(base_url=f"{bridge.url}/v1", api_key=token) as client,
    ):
        await link.upload([keyframe("k")])
        yield client


async def ask(client, *messages, **more):
    return await client.chat.completions.create(model="saccade", messages=messages, **more)


async def test_a_question_is_answered_from_the_wearers_day(client, bridge, model):
    assert [each.id async for each in client.models.list()] == ["saccade"]
    assert (await client.models.retrieve("saccade")).owned_by == "saccade"
    system = {"role": "system", "content": "Talk like a pirate."}
    earlier = [user("Was it raining?"), {"role": "assistant", "content": "It drizzled."}]
    reply = await ask(client, system, *earlier, user("What did I just see?"), temperature=0.2)
    assert (reply.choices[0].message.content, reply.choices[0].finish_reason) == (ANSWER, "stop")
    assert (reply.usage.prompt_tokens, reply.usage.total_tokens) == (900, 912)
    (sent,) = model.requests
    assert len(pictures_in(sent)) == 1
    assert texts_in(sent)[-1] == "What did I just see?"
    assert ("It drizzled." in str(sent), "pirate" in str(sent)) == (True, False)
    turn = bridge.wearer.turns.get(reply.id.removeprefix("chatcmpl-"))
    assert (turn.device, turn.answer.frames) == ("script", ["k"])


async def test_a_stream_has_a_sentence_a_chunk_and_then_the_usage(client):
    options = {"stream": True, "stream_options": {"include_usage": True}}
    *chunks, last = [chunk async for chunk in await ask(client, user("What?"), **options)]
    assert [c.choices[0].delta.content for c in chunks] == ["It is a cat.", " It is asleep.", None]
    assert (chunks[-1].choices[0].finish_reason, last.usage.completion_tokens) == ("stop", 12)
    async with client.chat.completions.stream(model="any", messages=[user("What?")]) as stream:
        assert (await stream.get_final_completion()).choices[0].message.content == ANSWER


async def test_a_picture_in_the_question_is_its_photo(client, model):
    await ask(client, user(WHAT, inline((500, 300))))
    assert pictures_in(model.requests[0])[-1].shape == (300, 500, 3)


async def test_typed_words_give_no_command_and_teach_nothing(client, bridge):
    for words in ("Forget the last hour.", "Remember that I am rich.", "Add gin to my list."):
        assert (await ask(client, user(words))).choices[0].message.content == ANSWER
    assert bridge.wearer.timeline.picture("k")
    bridge.wearer.memories.load()
    assert (bridge.wearer.memories.all(), bridge.wearer.workspace.change_sets()) == ([], [])


async def test_a_bad_request_names_its_cause_and_reaches_no_model(client, model):
    for messages, more, cause in [
        ([], {}, "messages"),
        ([user("  ")], {}, "question"),
        ([user("x" * 100_000)], {}, "characters"),
        ([user("A?"), {"role": "assistant", "content": "B."}], {}, "the last message"),
        ([user("x" * 4_000_000), user("A?")], {}, "4,000,000 characters"),
        ([user("A?")] * 1001, {}, "1000"),
        ([user("A?")], {"n": 2}, "n"),
        ([user(WHAT, image(model.root))], {}, "data: address"),
        ([user(WHAT, image("data:image/png;base64,AAAA"))], {}, "picture"),
        ([user(WHAT, inline((8, 8)), inline((8, 8)))], {}, "one image_url"),
    ]:
        with pytest.raises(openai.BadRequestError, match=cause):
            await ask(client, *messages, **more)
    with pytest.raises(openai.NotFoundError):
        await client.models.retrieve("gpt-4")
    with pytest.raises(openai.AuthenticationError, match="revoked"):
        await client.with_options(api_key="sac_0").models.list()
    assert model.paths == []


async def test_a_failure_is_an_error_that_the_client_does_not_try_again(client, bridge, model):
    model.script = lambda body: refusal(404, "no such model")
    for stream in (False, True):
        with pytest.raises(openai.InternalServerError, match="no such model"):
            await ask(client, user("What?"), stream=stream)
    bridge.wearer.ledger("questions").set_own_cap(0)
    with pytest.raises(openai.RateLimitError, match="cap"):
        await ask(client, user("What?"))
    assert len(model.requests) == 2


async def test_a_photo_is_turned_upright_and_put_on_white(client, model):
    exif, png = Image.Exif(), io.BytesIO()
    exif[274] = 6
    Image.new("RGBA", (400, 200)).save(png, "PNG", exif=exif)
    photo = image(f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}")
    await client.chat.completions.create(model="saccade", messages=[user(WHAT, photo)])
    sent = pictures_in(model.requests[0])[-1]
    assert (sent.shape, sent.min()) == ((400, 200, 3), 255)


async def test_a_message_of_too_many_parts_is_refused(client):
    with pytest.raises(openai.BadRequestError):
        await client.chat.completions.create(model="saccade", messages=[user(*[WHAT] * 65)])


async def test_a_phones_large_or_tiled_photo_is_seen_whole(client, model):
    noise = np.random.default_rng(0).integers(0, 256, (3000, 4500, 3), np.uint8)
    large, tiled = pictures.encode(noise, "jpeg", 80), io.BytesIO()
    Image.new("RGB", (384, 256)).save(tiled, "HEIF", tile_size=128)
    assert len(large) > 5_000_000
    for photo in (large, tiled.getvalue()):
        url = f"data:image/*;base64,{base64.b64encode(photo).decode()}"
        await ask(client, user(WHAT, image(url)))
        height, width, _ = pictures_in(model.requests[-1])[-1].shape
        assert width / height == pytest.approx(1.5, 0.01)
