"""What a backend is given for a round, and the wearer's own agent as one."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from cloud_bridge.agent import prompts
from cloud_bridge.agent.loop import AgentRun
from cloud_bridge.agent.staging import StagedWorkspace
from cloud_bridge.agent.tools import Toolbox
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.prompt import Picture, Prompt, Usage
from cloud_bridge.models.base import ModelUnavailable, VisionModel
from cloud_bridge.models.tool_calls import NoTools, ToolModel
from saccade.errors import SaccadeError
from saccade.folder import Folder

STEPS = 30
ROUND_S = 600


@dataclass(frozen=True)
class Assignment:
    """It has nothing of the answer, the checker or the feedback.

    Each of the `frames` is also in the workspace, under its id. They are sent if `shows` is set.
    """

    request: str
    workspace: Folder
    frames: Sequence[Evidence]
    shows: bool
    counsel: prompts.RetrievedContext
    dollars: float


@dataclass(frozen=True)
class Attempt:
    """One with an `error` has failed the round."""

    reply: str
    usage: Usage
    steps: int | None = None
    error: str | None = None


class Backend(Protocol):
    model: str

    async def attempt(self, assignment: Assignment) -> Attempt:
        """Raise `Unavailable` if it says nothing of the agent, so that the round is run again."""


class OwnAgent:
    def __init__(self, model: VisionModel) -> None:
        self.model = model.name
        if not isinstance(model, ToolModel):
            raise NoTools(model.name)
        self._user = model

    async def attempt(self, assignment: Assignment) -> Attempt:
        draft, counsel = StagedWorkspace(assignment.workspace, "change"), assignment.counsel
        pictures = [Picture(each.caption, each.jpeg) for each in assignment.frames[::-1]]

        async def look(_sought: str) -> Sequence[Picture]:
            return pictures

        def brief() -> Prompt:
            return Prompt(
                prompts.RULES + prompts.workspace_instructions(draft) + counsel.skills,
                pictures * assignment.shows,
                assignment.request,
                "\n\n".join(filter(None, [counsel.notes, prompts.files_note(draft)])),
                prompts.REPLY_TOKENS,
            )

        work = AgentRun(self._user, Toolbox(draft, look), STEPS, assignment.dollars)
        try:
            async with asyncio.timeout(ROUND_S):
                reply = await work.run(await asyncio.to_thread(brief))
            for change in draft.changes:
                await asyncio.to_thread(assignment.workspace.write, change.name, change.after)
        except ModelUnavailable:
            raise
        except (SaccadeError, TimeoutError) as error:
            return Attempt("", work.usage, len(work.moves), str(error) or f"over {ROUND_S} s")
        return Attempt(reply, work.usage, len(work.moves))
