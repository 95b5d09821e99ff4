"""The agent's loop, which calls the model and its tools in turn until it ends or hits a limit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from cloud_bridge.agent.tools import Toolbox
from cloud_bridge.core.prompt import Picture, Prompt, Usage, total
from cloud_bridge.models.base import VisionModel
from cloud_bridge.models.tool_calls import ChatContext, ModelResponse, ToolResult
from saccade.errors import SaccadeError

MAX_CALLS_A_STEP = 12
_TOO_MANY = ToolResult(f"Refused: one step may have up to {MAX_CALLS_A_STEP} calls")


class OverLimit(SaccadeError):
    """An agent run that hit its limit of steps or cost, so that its staged changes are dropped."""


@dataclass
class AgentRun:
    """One request's run of the agent. `steps` can be read at any time, also after a failure."""

    model: VisionModel
    toolbox: Toolbox
    max_steps: int
    max_dollars: float
    steps: list[tuple[ModelResponse, Sequence[ToolResult]]] = field(default_factory=list)

    @property
    def usage(self) -> Usage:
        return total([response.usage for response, _ in self.steps])

    @property
    def pictures_fetched(self) -> list[list[Picture]]:
        """The pictures that tools returned, for each step that had any."""
        steps = ([p for each in results for p in each.pictures] for _, results in self.steps)
        return [*filter(None, steps)]

    async def run(self, prompt: Prompt, notify: Callable[[str], None] = lambda _: None) -> str:
        """Return the model's last words."""
        chat = ChatContext(prompt, self.toolbox.tools, self.steps)
        for _ in range(self.max_steps):
            if (spent := self.usage.dollars or 0) and spent >= self.max_dollars:
                raise OverLimit(
                    f"the work cost ${spent:.3f} unfinished; its limit is ${self.max_dollars:g}",
                    "That was costing more than I may spend on one request.",
                )
            response = await self.model.respond(chat, notify)
            results = [await self.toolbox.use(call) for call in response.calls[:MAX_CALLS_A_STEP]]
            results += [_TOO_MANY for _ in response.calls[MAX_CALLS_A_STEP:]]
            self.steps.append((response, results))
            if not response.calls:
                return response.text
        raise OverLimit(
            f"the work was unfinished at its limit of {self.max_steps} steps",
            "That was taking more steps than I may use.",
        )
