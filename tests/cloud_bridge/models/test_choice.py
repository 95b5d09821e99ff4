import pytest

from cloud_bridge.models import choice
from cloud_bridge.models.base import ModelError
from cloud_bridge.settings import ServiceSettings
from tests.fakes.prompts import ask
from tests.support import spoken_question


@pytest.fixture
def providers(model, monkeypatch):
    """A bridge without PyTorch, whose SDKs all lead to the scripted server."""
    monkeypatch.setattr(choice, "has_local_extra", lambda: False)
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", model.root)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", model.root)


@pytest.mark.parametrize("key", ["GEMINI_API_KEY", "OPENAI_API_KEY", "ANTHROPIC_API_KEY"])
async def test_each_provider_answers_and_is_priced(providers, monkeypatch, key):
    monkeypatch.setenv(key, "k")
    text, usage = await ask(choice.choose_model(ServiceSettings()))
    assert text.startswith("It is a cat.")
    assert (usage.pictures, usage.input_tokens, usage.output_tokens) == (9, 900, 12)
    assert 0 < usage.dollars < 0.01


@pytest.mark.parametrize("key", ["GEMINI_API_KEY", "OPENAI_API_KEY"])
async def test_the_same_key_transcribes(providers, model, monkeypatch, key):
    monkeypatch.setenv(key, "k")
    transcriber = choice.choose_transcriber(ServiceSettings(), ServiceSettings())
    await transcriber.load()
    assert await transcriber.transcribe(spoken_question()) == model.transcript


def test_what_is_missing_is_named(providers):
    for name, missing in [
        (None, "local"),
        ("claude-x", "ANTHROPIC_API_KEY"),
        ("llava", "base URL"),
    ]:
        with pytest.raises(ModelError, match=missing):
            choice.choose_model(ServiceSettings(name=name))
