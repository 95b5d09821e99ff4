"""The interface of an agent in the arena, and Saccade's own agent behind it."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from cloud_bridge.agent.context import ToolContext
from cloud_bridge.agent.staging import StagedWorkspace
from cloud_bridge.answering.context import RetrievedContext
from cloud_bridge.answering.prompts import build_prompt
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.prompt import Picture, Prompt, Usage, total
from cloud_bridge.models.base import (
    CutOff,
    ModelError,
    ModelUnavailable,
    NoTools,
    ToolCalls,
    VisionModel,
)
from saccade.errors import SaccadeError
from saccade.folder import Folder

STEPS = 30
ROUND_S = 600


@dataclass(frozen=True)
class Assignment:
    """All that an agent is given for one round. It has nothing of the answer or the checker.

    Each of the `frames` is a file in the workspace, named by its id. They also go into the prompt
    if `show_frames`.
    """

    request: str
    workspace: Folder
    frames: Sequence[Evidence]
    show_frames: bool
    context: RetrievedContext
    dollars: float


@dataclass(frozen=True)
class Attempt:
    """An agent's reply for one round, and its cost. One with an `error` has failed the round."""

    reply: str
    usage: Usage
    steps: int | None = None
    error: str | None = None


class Backend(Protocol):
    """An agent that can play rounds."""

    model: str

    async def attempt(self, assignment: Assignment) -> Attempt:
        """Play one round.

        Raise `ModelUnavailable` for a failure that is not the agent's, so it is not scored.
        """


class SaccadeAgent:
    """The agent that works on a wearer's files, as a backend."""

    def __init__(self, model: VisionModel) -> None:
        if not model.capabilities.uses_tools:
            raise NoTools(model.name)
        self.model, self._model = model.name, model

    async def attempt(self, assignment: Assignment) -> Attempt:
        from cloud_bridge.agent.model import AgentModel  # it loads the providers' library

        files = StagedWorkspace(assignment.workspace)
        pictures = [Picture(each.caption, each.jpeg) for each in assignment.frames[::-1]]

        async def look(_keywords: str) -> Sequence[Picture]:
            return pictures

        shown = pictures if assignment.show_frames else []
        prompt = build_prompt("", assignment.context, shown, assignment.request)
        context = ToolContext({"look", "read_files", "change_files"}, files, look, "change")
        agent = AgentModel(self._model, context, STEPS, assignment.dollars)
        try:
            async with asyncio.timeout(ROUND_S):
                reply = await _last_reply(agent, prompt)
            for change in files.changes:
                await asyncio.to_thread(assignment.workspace.write, change.name, change.after)
        except ModelUnavailable:
            raise
        except (SaccadeError, TimeoutError) as error:
            cause = str(error) or f"over {ROUND_S} s"
            return Attempt("", total(agent.usages), len(agent.usages), cause)
        return Attempt(reply, total(agent.usages), len(agent.usages))


async def _last_reply(agent: VisionModel, prompt: Prompt) -> str:
    """The text that follows the agent's last use of a tool."""
    reply = ""
    async for event in agent.stream(prompt):
        match event:
            case str():
                reply += event
            case ToolCalls():
                reply = ""
            case CutOff():
                raise event.error or ModelError(f"the reply was cut off: {event.cause}")
    return reply
