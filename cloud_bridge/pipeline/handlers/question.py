"""One question or request on its way to an answer, with the tools that its turn offers."""

import asyncio
import time
from collections.abc import Callable, Collection
from dataclasses import replace

from cloud_bridge.agent.context import ToolContext, ToolsetName
from cloud_bridge.agent.staging import StagedWorkspace
from cloud_bridge.answering.answerer import AnswerEvents, SentenceCheck
from cloud_bridge.answering.executor.steps import Trace
from cloud_bridge.answering.topics.dispatch import answer_inquiry
from cloud_bridge.answering.topics.findings import with_findings_if_pointed_at
from cloud_bridge.answering.topics.inquiry import Inquiry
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
    """One turn's run of the specialists and the model, within the caps. It changes no file itself.

    Sentences are sent as they come and noted in `said`, until the turn is `about_a_change`. From
    then on they are `held`, since they may speak of a change that is never applied.
    """

    def __init__(
        self,
        turn: Turn,
        inquiry: Inquiry,
        retriever: FrameRetriever,
        toolsets: Collection[ToolsetName],
        settings: BridgeSettings,
    ) -> None:
        self.turn, self._retriever = turn, retriever
        self._inquiry, self._answerer, self._settings = inquiry, inquiry.answerer, settings
        self._query, self._trace = inquiry.query, Trace()
        permission = turn.record.permission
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
        record, inquiry = self.turn.record, self._inquiry
        self._bank = await self.turn.bank()
        events = self._request() if record.permission else answer_inquiry(inquiry, self._ask_model)
        try:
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
        finally:
            record.reading = inquiry.reading
            used = [*inquiry.pictures, *([inquiry.reading.picture] if inquiry.reading else [])]
            record.pictures = [*dict.fromkeys([*record.pictures, *used])]
            record.sources = [*dict.fromkeys(used)] or record.sources
        return answer.model_copy(update={"bank": self._bank.version})

    def keep_case(self, answer: Answer) -> None:
        """Keep it for feedback. A replay has no tools and no specialists. It blocks."""
        case = as_case(self._query, answer, self._bank)
        if self.is_work or self._query.findings or not answer.steps:
            case = case.model_copy(update={"replays": False})
        sent = [*(step.pictures for step in self._trace.steps), *self.context.fetched]
        pictures = {each.id: each for each in self._query.evidence} | self._inquiry.pictures
        keep_case(self.turn.wearer, case, answer.shown([*pictures.values()]), sent)

    async def _request(self) -> AnswerEvents:
        """A request about files goes straight to the model, with any text that it points at."""
        query = await with_findings_if_pointed_at(self._inquiry)
        query = replace(query, evidence=query.evidence[:_FIRST_PICTURES], time_note="")
        async for event in self._ask_model(query, None):
            yield event

    async def _ask_model(self, query: Query, check: SentenceCheck | None) -> AnswerEvents:
        wearer, settings = self.turn.wearer, self._settings
        self._query = replace(query, question=self._query.question)  # in the wearer's own words
        if self.turn.record.permission:
            model = BudgetedModel(self._answerer.model, wearer.ledger("agent"), settings.agent)
        else:
            ledger = wearer.ledger("questions")
            model = BudgetedModel(self._answerer.model, ledger, settings.questions)
        await asyncio.to_thread(model.check_cap)  # now, before the glasses spend data on a view
        agent, usages = self._with_tools(model)
        events = self._answerer.with_model(agent).stream(
            query,
            self._bank,
            wearer.memories,
            trace=self._trace,
            acted=self.context.change_requested,
            check=check,
        )
        async for event in events:
            if not isinstance(event, Answer):
                yield event
                continue
            cut_off = self._trace.steps[-1].cut_off
            if cut_off and (self.about_a_change or not self.said):
                cause = f"the reply of {model.name} was cut off: {cut_off.error or cut_off.cause}"
                raise ModelError(cause, "The model broke off.")
            yield event.model_copy(update={"steps": max(event.steps, len(usages))})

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
