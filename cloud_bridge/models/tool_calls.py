"""What the agent knows about a model that can use tools."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from cloud_bridge.core.prompt import Picture, Prompt, Usage
from cloud_bridge.models.base import ModelUnavailable


class NoTools(ModelUnavailable):
    def __init__(self, model: str) -> None:
        super().__init__(
            f"{model} cannot use tools: name a model that can",
            "This model can't use tools, so I can't work with your files.",
        )


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class ToolCall:
    """`arguments` is whatever the model wrote for JSON."""

    name: str
    arguments: str


@dataclass(frozen=True)
class ModelResponse:
    """`reply` is the provider's own, which it wants back whole: Gemini signs its calls."""

    text: str
    calls: Sequence[ToolCall]
    usage: Usage
    reply: Any = None


@dataclass(frozen=True)
class ToolResult:
    text: str
    pictures: Sequence[Picture] = ()


@dataclass(frozen=True)
class ChatContext:
    """Each move so far comes with an outcome for each of its calls."""

    prompt: Prompt
    tools: Sequence[Tool]
    moves: Sequence[tuple[ModelResponse, Sequence[ToolResult]]]


@runtime_checkable
class ToolModel(Protocol):
    async def move(self, dialogue: ChatContext, notify: Callable[[str], None]) -> ModelResponse: ...
