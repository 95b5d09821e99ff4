"""One question or request on its way through the model, with the tools that its turn offers."""

import asyncio
import time
from collections.abc import Callable, Collection
from dataclasses import replace

from cloud_bridge.agent.context import ToolContext, ToolsetName
from cloud_bridge.agent.staging import StagedWorkspace
from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.answering.executor.steps import Trace
from cloud_bridge.core.answer import Answer
from cloud_bridge.core.prompt import Picture, Usage
from cloud_bridge.core.query import Query
from cloud_bridge.intents.search import parse_keywords
from cloud_bridge.jobs.budget import BudgetedModel
from cloud_bridge.learning.feedback import as_case, keep_case
from cloud_bridge.models.base import ModelError, VisionModel
from cloud_bridge.pipeline.turn import Turn
from cloud_bridge.retrieval.frames import FrameRetriever
from cloud_bridge.settings import BridgeSettings
from cloud_bridge.storage.workspace import INSTRUCTION_FILES
from saccade import wire

_FIRST_PICTURES = 3  # of a request about files, which has a tool to look for more


class QuestionRun:
    """One turn's run of the model, within the owner's caps. It changes no file itself.

    Sentences are sent as they come and noted in `said`, until the turn is `about_a_change`. From
    then on they are `held`, since they may speak of a change that is never applied.
    """

    def __init__(
        self,
        turn: Turn,
        query: Query,
        retriever: FrameRetriever,
        toolsets: Collection[ToolsetName],
        answerer: Answerer,
        settings: BridgeSettings,
    ) -> None:
        self.turn, self._retriever = turn, retriever
        self._answerer, self._settings = answerer, settings
        permission = turn.record.permission
        if permission:
            query = replace(query, evidence=query.evidence[:_FIRST_PICTURES], time_note="")
        self._query, self._trace = query, Trace()
        files = StagedWorkspace(turn.wearer.workspace.folder, INSTRUCTION_FILES, inert=True)
        self.context = ToolContext(toolsets, files, self._search, permission, retriever.zone)
        self.erasures = turn.wearer.erasures.additions
        self.said: list[str] = []
        self.held: list[str] = []

    @property
    def is_work(self) -> bool:
        """Whether it is more than a plain question."""
        return self.context.permission is not None or self._trace.used_tools

    @property
    def about_a_change(self) -> bool:
        return self.context.change_requested or self.context.tried_to_change

    async def answer(self, send: Callable[[wire.Reply], None]) -> Answer:
        wearer, record, settings = self.turn.wearer, self.turn.record, self._settings
        if record.permission:
            model = BudgetedModel(self._answerer.model, wearer.ledger("agent"), settings.agent)
        else:
            ledger = wearer.ledger("questions")
            model = BudgetedModel(self._answerer.model, ledger, settings.questions)
        # The cap is checked now, before the glasses spend data on a view.
        self._bank, _ = await asyncio.gather(self.turn.bank(), asyncio.to_thread(model.check_cap))
        agent, usages = self._with_tools(model)
        events = self._answerer.with_model(agent).stream(
            self._query,
            self._bank,
            wearer.memories,
            trace=self._trace,
            acted=self.context.change_requested,
        )
        async for event in events:
            if isinstance(event, Answer):
                answer = event
            elif isinstance(event, wire.Notice):
                send(event)
            elif self.about_a_change:
                self.held.append(event.text)
            else:
                if not self.said:
                    record.told_at = time.time()
                self.said.append(event.text)
                send(event)
        cut_off = self._trace.steps[-1].cut_off
        if cut_off and (self.about_a_change or not self.said):
            cause = f"the reply of {model.name} was cut off: {cut_off.error or cut_off.cause}"
            raise ModelError(cause, "The model broke off.")
        return answer.model_copy(update={"steps": max(answer.steps, len(usages))})

    def keep_case(self, answer: Answer) -> None:
        """Keep it for feedback. Work is not replayed, since a replay has no tools. It blocks."""
        case = as_case(self._query, answer, self._bank)
        if self.is_work:
            case = case.model_copy(update={"replays": False})
        sent = [*(step.pictures for step in self._trace.steps), *self.context.fetched]
        keep_case(self.turn.wearer, case, answer.shown(self._query.evidence), sent)

    def _with_tools(self, model: VisionModel) -> tuple[VisionModel, list[Usage]]:
        """The model as an agent if it can be one, and the list in which that notes its calls."""
        if not model.capabilities.uses_tools:
            return model, []
        from cloud_bridge.agent.model import AgentModel

        limits = self._settings.agent
        agent = AgentModel(model, self.context, limits.steps, limits.request_dollars)
        return agent, agent.usages

    async def _search(self, keywords: str) -> list[Picture]:
        retriever = self._retriever
        search = parse_keywords(keywords, retriever.asked.utc, retriever.zone)
        count = self._answerer.max_keyframes(photos=1 if retriever.photo else 0)
        found = (await asyncio.to_thread(retriever.retrieve, keywords, search, count)).evidence
        self.turn.record.pictures += [each.id for each in found]
        earlier = [each for each in found if not each.fresh]
        return await asyncio.to_thread(
            lambda: [Picture(each.caption, each.jpeg) for each in earlier]
        )
