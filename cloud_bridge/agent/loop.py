"""Calling the model and its tools in turn, until it has finished or is at a limit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from cloud_bridge.agent.tools import Toolbox
from cloud_bridge.core.prompt import Prompt, Usage, total
from cloud_bridge.models.tool_calls import ChatContext, ModelResponse, ToolModel, ToolResult
from saccade.errors import SaccadeError

MAX_CALLS_A_STEP = 12
_TOO_MANY = ToolResult(f"Refused: one step may have up to {MAX_CALLS_A_STEP} calls")


class OverLimit(SaccadeError):
    """The work is unfinished, so its draft is dropped."""


@dataclass
class AgentRun:
    """`moves` can be read at any time, for progress or for the bill of work that failed."""

    model: ToolModel
    toolbox: Toolbox
    steps: int
    dollars: float
    moves: list[tuple[ModelResponse, Sequence[ToolResult]]] = field(default_factory=list)

    @property
    def usage(self) -> Usage:
        return total([move.usage for move, _ in self.moves])

    async def run(self, prompt: Prompt, notify: Callable[[str], None] = lambda _: None) -> str:
        """Return the model's last words."""
        for _ in range(self.steps):
            if self.moves and (spent := self.usage.dollars or 0) and spent >= self.dollars:
                raise OverLimit(
                    f"the work cost ${spent:.3f} unfinished, and its limit is ${self.dollars:g}",
                    "That was costing more than I may spend on one request.",
                )
            move = await self.model.move(
                ChatContext(prompt, self.toolbox.tools, self.moves), notify
            )
            outcomes = [await self.toolbox.use(call) for call in move.calls[:MAX_CALLS_A_STEP]]
            self.moves.append((move, outcomes + [_TOO_MANY] * (len(move.calls) - len(outcomes))))
            if not move.calls:
                return move.text
        raise OverLimit(
            f"the work was unfinished at its limit of {self.steps} steps",
            "That was taking more steps than I may use.",
        )
