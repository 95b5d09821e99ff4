"""One question or request on its way to an answer, with the tools that its turn offers."""

import asyncio
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from cloud_bridge.agent.context import ToolContext, ToolsetName
from cloud_bridge.agent.staging import StagedWorkspace
from cloud_bridge.answering.answerer import AnswerEvents, SentenceCheck
from cloud_bridge.answering.executor.steps import Trace
from cloud_bridge.answering.lean import DeclineWatch, has_full_call, photo_px
from cloud_bridge.answering.prompts import picture_of
from cloud_bridge.answering.topics.dispatch import answer_inquiry
from cloud_bridge.answering.topics.findings import with_findings_if_pointed_at
from cloud_bridge.answering.topics.inquiry import Inquiry
from cloud_bridge.core.answer import Answer
from cloud_bridge.core.prompt import Picture, Usage
from cloud_bridge.core.query import Query
from cloud_bridge.intents.responses import response
from cloud_bridge.intents.search import parse_keywords
from cloud_bridge.jobs.budget import BudgetedModel
from cloud_bridge.learning.feedback import as_case, keep_case
from cloud_bridge.models.base import ModelError, VisionModel
from cloud_bridge.pipeline.turn import Turn
from cloud_bridge.retrieval.frames import FrameRetriever
from cloud_bridge.settings import BridgeSettings
from cloud_bridge.storage.workspace import INSTRUCTION_FILES
from saccade import wire

if TYPE_CHECKING:
    from cloud_bridge.integrations.mcp_servers import McpServer

_FIRST_PICTURES = 3  # of a request about files, which has a tool to look for more


class QuestionRun:
    """One turn's run of the specialists and the model, within the caps. It changes no file itself.

    Sentences are sent as they come and noted in `said`, until the turn is `about_a_change`. From
    then on they are `held`, since they may speak of a change that is never applied. The photo of a
    `typed` question is never reduced, since it was attached to be seen.
    """

    def __init__(
        self,
        turn: Turn,
        inquiry: Inquiry,
        retriever: FrameRetriever,
        toolsets: Collection[ToolsetName],
        settings: BridgeSettings,
        servers: Sequence["McpServer"] = (),
        typed: bool = False,
    ) -> None:
        self.turn, self._retriever, self._typed = turn, retriever, typed
        self._inquiry, self._answerer, self._settings = inquiry, inquiry.answerer, settings
        self._query, self._trace = inquiry.query, Trace()
        permission = turn.record.permission
        files = StagedWorkspace(turn.wearer.workspace.folder, INSTRUCTION_FILES, inert=True)
        self.context = ToolContext(toolsets, files, self._search, permission, retriever.zone)
        self.context.calls = inquiry.calls = turn.record.calls
        self.context.servers = servers if inquiry.answerer.model.capabilities.uses_tools else ()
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

        def say(sentence: wire.Sentence) -> None:
            if not self.said:
                record.told_at = time.time()
            self.said.append(sentence.text)
            send(sentence)

        def name_silent(server: str) -> None:
            say(wire.Sentence(text=response("server_silent", server=server)))

        self.context.on_silent = name_silent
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
                    say(event)
        finally:
            record.reading = inquiry.reading
            used = [*inquiry.pictures, *([inquiry.reading.picture] if inquiry.reading else [])]
            used += inquiry.summarised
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
        """Make a lean call if that may do, and a full one if it may not or does not."""
        subject = self._inquiry.subject
        for_servers = bool(self.context.servers) and subject.topic == "other"
        is_plain = not (self.turn.record.permission or subject.may_need_tools or for_servers)
        if is_plain and self._inquiry.capable and self._settings.questions.lean:
            watch = DeclineWatch(check)
            lean = replace(query, lean=True, photo_px=None if self._typed else photo_px(subject))
            async for event in self._call(lean, watch if has_full_call(query) else check):
                if not watch.declined:
                    yield event
            if not watch.declined:
                return
            query = await asyncio.to_thread(self._with_more_keyframes, query)
        await self._name_servers_that_are_down()
        async for event in self._call(query, check):
            yield event

    async def _name_servers_that_are_down(self) -> None:
        """Only those whose tools are not known, and so cannot be missed when one is called."""
        for server in self.context.servers:
            if await server.is_newly_missed(self.turn.wearer.name):
                self.context.report_silent(server.name)

    def _with_more_keyframes(self, query: Query) -> Query:
        """The query for a full call, with the steps that the lean one has left. It blocks."""
        retriever, known = self._retriever, {each.id for each in query.evidence}
        count = self._answerer.max_keyframes(photos=1 if retriever.photo else 0)
        found = retriever.chosen()
        if found is None:
            search = retriever.search_for(query.question)
            found = retriever.retrieve(query.question, search, count).evidence
        more = [each for each in found if each.id not in known]
        evidence = [*query.evidence, *more][: max(len(found), len(known))]
        steps = max(self._settings.answers.steps - len(self._trace.steps), 1)
        return replace(query, evidence=evidence, steps=steps)

    async def _call(self, query: Query, check: SentenceCheck | None) -> AnswerEvents:
        wearer, settings, earlier = self.turn.wearer, self._settings, len(self._trace.steps)
        record = self.turn.record  # its pictures are those that an erasure must follow
        record.pictures = [*dict.fromkeys([*record.pictures, *(e.id for e in query.evidence)])]
        self._query = replace(query, question=self._query.question)  # in the wearer's own words
        if self.turn.record.permission:
            model = BudgetedModel(self._answerer.model, wearer.ledger("agent"), settings.agent)
        else:
            ledger = wearer.ledger("questions")
            model = BudgetedModel(self._answerer.model, ledger, settings.questions)
        await asyncio.to_thread(model.check_cap)  # now, before the glasses spend data on a view
        agent, usages = (model, []) if query.lean else self._with_tools(model)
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
            yield event.model_copy(update={"steps": max(event.steps, earlier + len(usages))})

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
        coarse = self._settings.answers.coarse_previews
        return await asyncio.to_thread(lambda: [picture_of(each, None, coarse) for each in earlier])
