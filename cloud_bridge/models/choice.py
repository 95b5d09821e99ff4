"""The choice of a model and a transcriber, from the settings, the keys and what is installed."""

from importlib.util import find_spec

from cloud_bridge.models import embedded
from cloud_bridge.models.base import ModelError, Transcriber, VisionModel
from cloud_bridge.models.providers import PROVIDERS, Endpoint
from cloud_bridge.settings import ServiceSettings

EMBEDDED = "embedded"
_NO_MODEL = "a model needs a name and its server's base URL"
_NO_TRANSCRIBER = (
    "transcription needs a name and a base_url under [transcriber] in the settings file, which "
    "--config names (--base-url is for the model alone)"
)


def choose_model(settings: ServiceSettings, to_call: bool = True) -> VisionModel:
    """With no name: the embedded model if it is installed, else the first provider with a key."""
    keyed = [provider.model for provider in PROVIDERS.values() if provider.key]
    name = settings.name or (EMBEDDED if has_local_extra() or not keyed else keyed[0])
    if endpoint := _endpoint(name, settings.base_url):
        from cloud_bridge.models.hosted import HostedModel

        if to_call:
            endpoint.key()  # a missing key is reported before anything starts
        return HostedModel(endpoint, settings)
    return embedded.EmbeddedModel(_repository(name, embedded.VISION, _NO_MODEL))


def choose_transcriber(settings: ServiceSettings, model: ServiceSettings) -> Transcriber:
    """With no name: the model's own provider, else Whisper, else any provider with a key."""
    own = _endpoint(model.name, None) if model.name and not model.base_url else None
    defaults = [
        PROVIDERS[own.provider].transcriber if own else None,
        EMBEDDED if has_local_extra() else None,
        *(provider.transcriber for provider in PROVIDERS.values() if provider.key),
    ]
    name = settings.name or next(filter(None, defaults), EMBEDDED)
    if endpoint := _endpoint(name, settings.base_url):
        if endpoint.provider == "anthropic":
            raise ModelError(f"{name} does not take speech: choose another transcriber")
        from cloud_bridge.models.hosted_speech import HostedTranscriber

        return HostedTranscriber(endpoint, settings.timeout_s)
    return embedded.EmbeddedTranscriber(_repository(name, embedded.WHISPER, _NO_TRANSCRIBER))


def has_local_extra() -> bool:
    """Whether the default embedded models can run. Both [embedded] and [local] install them."""
    return all(map(find_spec, ("onnx", "safetensors")))


def _endpoint(name: str, base_url: str | None) -> Endpoint | None:
    if base_url:
        return Endpoint("openai", name, base_url)
    prefix, _, rest = name.partition(":")
    for key, provider in PROVIDERS.items():
        if rest and prefix.lower() in (key, provider.prefixes[0].rstrip("-")):
            return Endpoint(key, rest)
        if name.lower().startswith(provider.prefixes):
            return Endpoint(key, name.lower())
    return None


def _repository(name: str, default: str, lacking: str) -> str:
    if name.lower() != EMBEDDED and "/" not in name:
        raise ModelError(
            f"{name} is not a known model: put google:, openai: or anthropic: before it, "
            "or give the base URL of its server"
        )
    if "/" in name and name != default:
        if not all(map(find_spec, ("torch", "transformers"))):
            raise ModelError(
                f"{name} runs in PyTorch: install Saccade's [local] extra, "
                "as `scripts/setup local` and `scripts/install bridge --local` do"
            )
        return name
    if not has_local_extra():
        others = "GEMINI_API_KEY or OPENAI_API_KEY, or Saccade's [embedded] or [local] extra"
        raise ModelError(f"{lacking}, or else {others}")
    return default
