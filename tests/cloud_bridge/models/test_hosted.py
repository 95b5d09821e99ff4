import pytest
from aiohttp import web

from cloud_bridge.core.prompt import Prompt
from cloud_bridge.models import choice, hosted
from cloud_bridge.models.base import CutOff, ModelError
from cloud_bridge.models.replies import whole_reply
from cloud_bridge.settings import ServiceSettings
from tests.fakes.model_server import chat, lost, pictures_in, refusal, texts_in
from tests.fakes.prompts import ask
from tests.support import free_port


def compatible(url, name="scripted", **settings):
    return choice.choose_model(ServiceSettings(name=name, base_url=url, **settings))


@pytest.fixture
def waits(monkeypatch):
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr(hosted, "sleep", sleep)
    return waits


@pytest.mark.parametrize("accepted", ["max_tokens", "max_completion_tokens"])
async def test_either_name_of_the_output_limit_works_and_is_remembered(model, accepted):
    def script(body):
        sent = next(key for key in body if key.startswith("max_"))
        return chat(["Yes."]) if sent == accepted else refusal(400, f"Unsupported: '{sent}'")

    model.script, client = script, compatible(model.url)
    assert (await ask(client))[0] == "Yes."
    model.requests.clear()
    await ask(client)
    assert len(model.requests) == 1


async def test_a_limit_eaten_by_thinking_is_raised_and_both_calls_are_counted(model):
    model.script = lambda body: (
        chat(["Yes."]) if body["max_tokens"] > 2000 else chat([""], finish="length")
    )
    text, usage = await ask(compatible(model.url))
    assert (text, usage.input_tokens) == ("Yes.", 1800)


@pytest.mark.parametrize(
    ("cap", "complaint"),
    [
        (1, "At most 1 image(s) may be provided in one request."),
        (5, "Too many images provided.  This model supports up to 5 images"),
        (1, "this model only supports one image while more than one image requested"),
        (2, "the request exceeds the available context size"),
    ],
)
async def test_a_server_with_a_cap_gets_the_best_pictures(model, cap, complaint):
    model.script = lambda body: (
        chat(["Yes."]) if len(pictures_in(body)) <= cap else refusal(400, complaint)
    )
    _, usage = await ask(compatible(model.url))
    assert usage.pictures == cap
    assert texts_in(model.requests[-1])[-2:] == ["picture 0", "What?"]


async def test_a_permanent_500_ends(model, waits):
    model.script = lambda body: refusal(500, "image input is not supported: provide the mmproj")
    with pytest.raises(ModelError, match="answered 500: image input is not supported"):
        await ask(compatible(model.url))
    assert len(model.requests) == 3


@pytest.mark.parametrize(
    "how", [{"headers": {"Retry-After": "12"}}, {"details": [{"retryDelay": "12.25s"}]}]
)
async def test_a_wait_is_honoured_and_announced(model, waits, how):
    model.script = lambda body: chat(["Yes."]) if waits else refusal(429, "slow down", **how)
    notices = []
    assert (await ask(compatible(model.url), notices))[0] == "Yes."
    assert waits in ([12], [12.25])
    assert "12 seconds" in notices[0]


async def test_a_daily_quota_is_not_waited_for(model, waits):
    model.script = lambda body: refusal(429, "per day", details=[{"retryDelay": "40000s"}])
    with pytest.raises(ModelError) as raised:
        await ask(compatible(model.url))
    assert (waits, raised.value.spoken) == ([], "The model's quota is used up for now.")


@pytest.mark.parametrize(
    ("shape", "tokens"), [("last", (900, 12)), ("every", (900, 12)), ("never", (None, None))]
)
async def test_usage_is_counted_once_and_an_unknown_price_is_not_zero(model, shape, tokens):
    model.script = lambda body: chat(["a ", "b ", "c."], usage=shape)
    _, usage = await ask(compatible(model.url))
    assert (usage.input_tokens, usage.output_tokens, usage.dollars) == (*tokens, None)


async def test_openais_key_is_never_sent_to_another_server(model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    await ask(compatible(model.url))
    monkeypatch.setenv("SACCADE_API_KEY", "theirs")
    await ask(compatible(model.url))
    assert [h["Authorization"] for h in model.headers] == ["Bearer none", "Bearer theirs"]


async def test_faults_name_their_cause(model, waits):
    with pytest.raises(ModelError, match=r"cannot reach scripted at http://127\.0\.0\.1"):
        await ask(compatible(f"http://127.0.0.1:{free_port()}/v1"))
    model.script = lambda body: refusal(401, "no")
    with pytest.raises(ModelError, match="refused the key in SACCADE_API_KEY"):
        await ask(compatible(model.url))
    model.script = lambda body: web.Response(text="<html>Sign in</html>", content_type="text/html")
    with pytest.raises(ModelError, match="cannot read the reply"):
        await ask(compatible(model.url))
    model.delay_s = 5
    with pytest.raises(ModelError, match="did not answer within"):
        await ask(compatible(model.url, timeout_s=0.2))


async def cut_offs(client):
    events = [event async for event in client.stream(Prompt("", [], "What?"))]
    return [event.cause for event in events if isinstance(event, CutOff)]


@pytest.mark.parametrize(
    ("finish", "causes"),
    [
        ("stop", []),
        ("eos_token", []),
        ("length", ["length"]),
        ("content_filter", ["content_filter"]),
        ("guardrail_intervened", ["no finish"]),
        (None, ["lost"]),
    ],
)
async def test_a_reply_that_did_not_end_by_itself_is_marked(model, finish, causes):
    model.script = lambda body: chat(["Take 1"], finish)
    assert (await cut_offs(compatible(model.url)), len(model.requests)) == (causes, 1)


async def test_an_endless_reply_is_cut_and_marked(model):
    model.script = lambda body: chat(["la" * hosted.MAX_REPLY_CHARS] * 3)
    assert await cut_offs(compatible(model.url)) == ["length"]


async def test_a_lost_reply_is_an_error_to_work_that_needs_it_whole(model):
    model.script = lambda body: lost(["Take 1"])
    with pytest.raises(ModelError, match="cannot reach"):
        await whole_reply(compatible(model.url), Prompt("", [], "What?"))


async def test_ollama_is_sent_the_limit_that_it_reads_and_told_not_to_think(model):
    await ask(compatible(model.url))
    [body] = model.requests
    assert (body["max_tokens"], body["reasoning_effort"]) == (hosted.OUTPUT_TOKENS, "none")


async def test_a_server_that_refuses_a_reasoning_effort_is_not_sent_one_again(model):
    model.script = lambda body: (
        refusal(400, "invalid reasoning value") if "reasoning_effort" in body else chat(["Yes."])
    )
    client = compatible(model.url)
    assert [(await ask(client))[0] for _ in range(2)] == ["Yes."] * 2
    assert len(model.requests) == 3


@pytest.mark.parametrize(
    "page", [{"status": 404}, {"status": 405}, {"text": "<html>", "content_type": "text/html"}]
)
async def test_a_base_url_without_v1_is_named(model, waits, page):
    model.script = lambda body: web.Response(**page)
    with pytest.raises(ModelError, match=f"lacks /v1, so try {model.url}$"):
        await ask(compatible(f"{model.root}/"))
    with pytest.raises(ModelError) as raised:
        await ask(compatible(model.url))
    assert "lacks" not in str(raised.value)
