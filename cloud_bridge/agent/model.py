"""The agent, which is pydantic-ai's loop behind the interface of a model.

Import it only for a model that uses tools, since pydantic-ai is slow to load.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from dataclasses import replace
from typing import Any

import pydantic_ai
from pydantic_ai import Agent, RunContext, RunUsage, UsageLimits
from pydantic_ai.exceptions import AgentRunError, UsageLimitExceeded
from pydantic_ai.messages import ModelMessage, ModelRequest, ModelResponse, TextPart
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.toolsets import ToolsetTool, WrapperToolset

from cloud_bridge.agent.context import ToolContext
from cloud_bridge.agent.outside_tools import outside_toolset
from cloud_bridge.agent.prompts import with_tool_rules, with_workspace
from cloud_bridge.agent.tools import TOOLSETS
from cloud_bridge.core.prompt import Prompt, Usage, total
from cloud_bridge.models.base import (
    BadRequest,
    ModelError,
    ModelEvent,
    NoTools,
    ToolCalls,
    VisionModel,
)
from cloud_bridge.models.metering import CallMeter, price_note
from saccade.errors import SaccadeError

TOOL_CALLS_A_STEP = 12  # on average

# With its banner comes a daily request to its makers, for the latest version.
pydantic_ai.BANNER_ENABLED = False
_AGENT = Agent(name="saccade", deps_type=ToolContext)


class OverLimit(SaccadeError):
    """An agent run that hit its limit of steps or cost, so that its staged changes are dropped."""


class AgentModel(VisionModel):
    """A model that runs the tools of one turn itself, and streams all that it writes meanwhile.

    `usages` has each of its calls so far, also after a failure. The limits are for all of them.
    """

    def __init__(
        self, model: VisionModel, context: ToolContext, max_steps: int, max_dollars: float
    ) -> None:
        self.name, self.capabilities = model.name, model.capabilities
        self.usages: list[Usage] = []
        self._model, self._context = model, context
        self._max_steps, self._allowance = max_steps, _Allowance(model, max_dollars)
        self._toolsets = [each for name, each in TOOLSETS.items() if name in context.toolsets]
        self._toolsets += [outside_toolset(context)] if context.servers else []

    async def stream(self, prompt: Prompt) -> AsyncIterator[ModelEvent]:
        events: asyncio.Queue[ModelEvent | None] = asyncio.Queue()  # the limits bound it
        first = len(self.usages)
        calls = _Calls(self._model, self.usages, self._allowance, events.put_nowait)
        run = asyncio.create_task(self._run(prompt, calls))
        run.add_done_callback(lambda _: events.put_nowait(None))
        try:
            while (event := await events.get()) is not None:
                yield event
            await run
        finally:
            if run.cancel():
                await asyncio.wait([run])  # so that the call that is cut off has been booked
        yield replace(total(self.usages[first:]), pictures=self.usages[first].pictures)

    async def _run(self, plain: Prompt, calls: "_Calls") -> None:
        """Make the first call, and start the loop only if that asks for a tool.

        So a plain answer does not wait for the loop to be set up.
        """
        context = self._context
        context.files.discard()  # after a zoom the model starts afresh, and would add a line twice
        tools = [tool.tool_def for toolset in self._toolsets for tool in toolset.tools.values()]
        calls.prompt = replace(with_tool_rules(plain), tools=tools)
        if context.permission:
            calls.prompt = await asyncio.to_thread(with_workspace, calls.prompt, context.files)
        try:
            response = await calls.call(calls.prompt)
        except (NoTools, BadRequest):  # servers refuse tools in more words than are known
            if context.change_requested:
                raise
            response = await calls.call(plain)
        if response.tool_calls:
            await self._loop(calls, [ModelRequest.user_text_prompt(plain.question), response])

    async def _loop(self, calls: "_Calls", history: list[ModelMessage]) -> None:
        limits = UsageLimits(
            request_limit=self._max_steps, tool_calls_limit=self._max_steps * TOOL_CALLS_A_STEP
        )
        try:
            await _AGENT.run(
                model=calls,
                message_history=history,
                toolsets=[_FaultsAsResults(each) for each in self._toolsets],
                deps=self._context,
                retries=self._max_steps * TOOL_CALLS_A_STEP,  # only the limits end a run
                usage=RunUsage(requests=len(self.usages)),
                usage_limits=limits,
            )
        except UsageLimitExceeded as error:
            raise OverLimit(
                f"the work was unfinished at its limit of {self._max_steps} steps",
                "That was taking more steps than I may use.",
            ) from error
        except AgentRunError as error:
            raise ModelError(f"{self.name} misused its tools: {str(error)[:300]}") from error


class _Allowance:
    """The dollars that one request may cost, and the meters of its calls so far."""

    def __init__(self, model: VisionModel, dollars: float) -> None:
        self._model, self._dollars = model, dollars
        self.meters: list[CallMeter] = []

    def check(self) -> None:
        """Raise OverLimit if it is used up. It blocks."""
        if (spent := sum(meter.counted() for meter in self.meters)) > self._dollars:
            cause = f"the work cost ${spent:.3f} unfinished; its limit is ${self._dollars:g}"
            raise OverLimit(
                "; ".join(filter(None, [cause, price_note(self._model)])),
                "That was costing more than I may spend on one request.",
            )


class _Calls(Model):
    """The model that pydantic-ai sees, whose requests go through a `VisionModel`.

    That keeps the handling of a server's quirks and the booking of cost in one place each.
    """

    model_name = system = "saccade"
    prompt: Prompt

    def __init__(
        self,
        model: VisionModel,
        usages: list[Usage],
        allowance: _Allowance,
        emit: Callable[[ModelEvent], None],
    ) -> None:
        super().__init__()
        self._model, self._usages, self._allowance, self._emit = model, usages, allowance, emit

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        await asyncio.to_thread(self._allowance.check)
        return await self.call(replace(self.prompt, later=messages[1:]))

    async def call(self, prompt: Prompt) -> ModelResponse:
        """Emit a reply's events. Return its tool calls, or else a response that ends the run."""
        response = ModelResponse([TextPart("[The reply has been streamed.]")])
        self._allowance.meters.append(meter := CallMeter(self._model, prompt))
        async for event in self._model.stream(prompt):
            meter.note(event)
            if isinstance(event, Usage):
                self._usages.append(event)
                continue
            if isinstance(event, ToolCalls):
                response = event.response
            self._emit(event)
        return response


class _FaultsAsResults(WrapperToolset[ToolContext]):
    """A toolset whose faults go back to the model as results, so that it can try another way."""

    async def call_tool(
        self,
        name: str,
        tool_args: dict[str, Any],
        ctx: RunContext[ToolContext],
        tool: ToolsetTool[ToolContext],
    ) -> Any:
        try:
            return await super().call_tool(name, tool_args, ctx, tool)
        except SaccadeError as error:
            return f"Refused: {error}"
        except OSError as error:
            return f"Failed: {error.strerror}"
