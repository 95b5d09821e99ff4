"""The records of a conversation in which a model calls tools."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cloud_bridge.core.prompt import Picture, Prompt, Usage


@dataclass(frozen=True)
class Tool:
    """A tool as it is described to a model, with the JSON schema of its arguments."""

    name: str
    description: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class ToolCall:
    """A model's request to run a tool. `arguments` is whatever it wrote for JSON."""

    name: str
    arguments: str


@dataclass(frozen=True)
class ModelResponse:
    """One reply of a model in an agent's run: text, tool calls, or both.

    `reply` is the provider's own form, which it wants back whole: Gemini signs its calls.
    """

    text: str
    calls: Sequence[ToolCall]
    usage: Usage
    reply: Any = None


@dataclass(frozen=True)
class ToolResult:
    """What a tool gives back to the model."""

    text: str
    pictures: Sequence[Picture] = ()


@dataclass(frozen=True)
class ChatContext:
    """All that a model is sent for a step: the prompt, the tools, and the steps so far."""

    prompt: Prompt
    tools: Sequence[Tool] = ()
    steps: Sequence[tuple[ModelResponse, Sequence[ToolResult]]] = ()
