"""The providers of hosted models. Each is imported only if used: all take 6 s and 200 MB."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from cloud_bridge.models.base import ModelError

if TYPE_CHECKING:
    from pydantic_ai.models import Model
    from pydantic_ai.providers.openai import OpenAIProvider


@dataclass(frozen=True)
class Provider:
    """A provider's key variables, the prefixes of its models' names, and its default models."""

    keys: tuple[str, ...]
    prefixes: tuple[str, ...]
    model: str
    transcriber: str | None

    @property
    def key(self) -> str | None:
        return next(filter(None, (os.environ.get(name, "").strip() for name in self.keys)), None)


PROVIDERS = {
    "google": Provider(
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        ("gemini-",),
        model="gemini-3.8-flash",
        transcriber="gemini-3.5-flash-lite",
    ),
    "openai": Provider(
        ("OPENAI_API_KEY",),
        ("gpt-", "o3", "o4", "whisper-1"),
        model="gpt-6-luna",
        transcriber="gpt-transcribe",
    ),
    "anthropic": Provider(("ANTHROPIC_API_KEY",), ("claude-",), "claude-haiku-5-5", None),
}
COMPATIBLE_KEY = "SACCADE_API_KEY"


@dataclass(frozen=True)
class Endpoint:
    """A model at a provider. With a `base_url`, at any server that speaks OpenAI's protocol."""

    provider: str
    name: str
    base_url: str | None = None

    def __str__(self) -> str:
        return f"{self.name} at {self.base_url or self.provider}"

    @property
    def address_hint(self) -> str:
        """The end of a message about an address at which no API was found."""
        if not self.base_url or "/v1" in urlsplit(self.base_url).path:
            return ""
        return f"; the base URL lacks /v1, so try {self.base_url.rstrip('/')}/v1"

    def key(self) -> str:
        if self.base_url:  # never empty, or the client would send OPENAI_API_KEY to that server
            return os.environ.get(COMPATIBLE_KEY, "").strip() or "none"
        if key := PROVIDERS[self.provider].key:
            return key
        raise ModelError(f"{self.name} needs {PROVIDERS[self.provider].keys[0]} to be set")

    def openai(self) -> "OpenAIProvider":
        from pydantic_ai.providers.openai import OpenAIProvider

        return OpenAIProvider(base_url=self.base_url, api_key=self.key())

    def connect(self, old_limit_name: bool = False) -> "Model":
        if self.provider == "google":
            from pydantic_ai.models.google import GoogleModel
            from pydantic_ai.providers.google import GoogleProvider

            return GoogleModel(self.name, provider=GoogleProvider(api_key=self.key()))
        if self.provider == "anthropic":
            from pydantic_ai.models.anthropic import AnthropicModel
            from pydantic_ai.providers.anthropic import AnthropicProvider

            return AnthropicModel(self.name, provider=AnthropicProvider(api_key=self.key()))

        from pydantic_ai.models.openai import (
            OpenAIChatModel,
            OpenAIResponsesModel,
            OpenAIResponsesModelSettings,
        )
        from pydantic_ai.profiles.openai import OpenAIModelProfile

        if not self.base_url:
            # OpenAI's Chat Completions refuses tools on a model that always reasons. Responses
            # takes them, but keeps each request unless it is told not to.
            unstored = OpenAIResponsesModelSettings(openai_store=False)
            return OpenAIResponsesModel(self.name, provider=self.openai(), settings=unstored)
        quirks = OpenAIModelProfile(
            openai_chat_supports_max_completion_tokens=not old_limit_name,
            # Some servers repeat the totals in every chunk. The last is right for all of them.
            openai_chat_streaming_repeats_usage_totals=True,
            openai_chat_streaming_requires_finish_reason=True,
            openai_chat_function_tools_require_reasoning_off=False,  # the server decides that
        )
        return OpenAIChatModel(self.name, provider=self.openai(), profile=quirks)
