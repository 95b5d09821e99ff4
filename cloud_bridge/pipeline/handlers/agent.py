"""The handler of requests for the workspace agent, and of "undo that"."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import datetime
from functools import partial

from cloud_bridge.agent.loop import AgentRun
from cloud_bridge.agent.prompts import agent_prompt
from cloud_bridge.agent.report import report
from cloud_bridge.agent.staging import StagedWorkspace
from cloud_bridge.agent.tools import Toolbox
from cloud_bridge.agent.undo import refuse_if_undone, undo_last
from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.answering.sentences import splitter_for
from cloud_bridge.core.answer import Answer
from cloud_bridge.core.prompt import Picture
from cloud_bridge.core.query import Query
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.intents.search import parse_keywords
from cloud_bridge.jobs.budget import BudgetedModel
from cloud_bridge.learning.feedback import as_case, keep_case
from cloud_bridge.models.base import NoTools
from cloud_bridge.pipeline.turn import Replies, Turn
from cloud_bridge.retrieval.frames import FrameRetriever
from cloud_bridge.settings import AgentSettings
from cloud_bridge.storage.wearers import Wearer
from cloud_bridge.storage.workspace import INSTRUCTION_FILES, ChangeSet
from saccade import wire
from saccade.errors import SaccadeError

FIRST_NOTICE_S = 6.0
NOTICE_EVERY_S = 20.0
_FIRST_PICTURES = 3  # it has a tool to look for more


class AgentHandler:
    """The handler that runs the agent on a wearer's files, one request at a time."""

    def __init__(self, answerer: Answerer, settings: AgentSettings) -> None:
        self._answerer, self._settings = answerer, settings
        self._locks: dict[Wearer, asyncio.Lock] = defaultdict(asyncio.Lock)

    @property
    def available(self) -> bool:
        return self._settings.enabled and self._answerer.model.capabilities.uses_tools

    async def undo(self, turn: Turn, any_age: bool) -> None:
        async with self._workspace(turn.wearer):
            await turn.commit(partial(undo_last, turn.wearer, turn.record, any_age))
            await asyncio.to_thread(turn.wearer.workspace.flush)

    async def settle(self, turn: Turn, asked: TurnRecord, agreed: bool) -> None:
        """Apply or drop the changes that the turn `asked` about."""
        raise NotImplementedError

    def stop(self, turn: Turn) -> None:
        """Cancel the wearer's work that was asked for before this turn."""

    async def handle(self, turn: Turn, query: Query, retriever: FrameRetriever) -> Replies:
        """Yield notices while the agent works, and its report once the changes are stored."""
        if not self._settings.enabled:
            raise SaccadeError("agent.enabled is false", "Working with files is turned off.")
        if not self.available:
            raise NoTools(self._answerer.model.name)
        notices: asyncio.Queue[str | None] = asyncio.Queue()  # a few for each step at most
        query = replace(query, evidence=query.evidence[:_FIRST_PICTURES])
        work = asyncio.create_task(self._work(turn, query, retriever, notices.put_nowait))
        work.add_done_callback(lambda _: notices.put_nowait(None))
        progress = asyncio.create_task(_report_progress(notices.put_nowait))
        try:
            while notice := await notices.get():
                yield wire.Notice(text=notice)
        finally:
            progress.cancel()
            work.cancel()
        for sentence in (await work).sentences:
            yield wire.Sentence(text=sentence, awaited=bool(turn.record.changed))

    async def _work(
        self, turn: Turn, query: Query, retriever: FrameRetriever, notify: Callable[[str], None]
    ) -> Answer:
        wearer, record, limits, started = turn.wearer, turn.record, self._settings, time.monotonic()
        async with self._workspace(wearer):
            await asyncio.to_thread(refuse_if_undone, wearer, record)
            permission, bank = record.permission or "read", await turn.bank()
            files = StagedWorkspace(
                wearer.workspace.folder, permission, INSTRUCTION_FILES, inert=True
            )
            toolbox = Toolbox(files, partial(self._search_keyframes, turn, retriever))
            model = BudgetedModel(self._answerer.model, wearer.ledger("agent"), limits)
            run = AgentRun(model, toolbox, limits.steps, limits.request_dollars)

            prepare = partial(self._answerer.prepare, query, bank, wearer.memories)
            executor, context = await asyncio.to_thread(prepare)
            pictures = (await executor.first_prompt()).pictures
            now = datetime.fromtimestamp(query.asked_at, retriever.zone)
            prompt = await asyncio.to_thread(
                agent_prompt, files, context, pictures, query.question, now
            )
            try:
                words = await run.run(prompt, notify)
            except SaccadeError as error:
                if permission != "read":
                    error.spoken += " I have changed nothing."
                raise

            seconds, usage = time.monotonic() - started, run.usage
            answer = Answer(
                sentences=report(words, toolbox, splitter_for(query, self._answerer.settings)),
                frames=[each.id for each in query.evidence],
                skills=context.skills.hot,
                memories=context.memories.ids,
                steps=len(run.steps),
                bank=bank.version,
                model=model.name,
                input_tokens=usage.input_tokens,
                output_tokens=usage.output_tokens,
                dollars=usage.dollars,
                first_sentence_s=seconds,
                seconds=seconds,
            )

            def apply_changes() -> None:
                if changes := files.changes:
                    wearer.workspace.apply(
                        ChangeSet(record.id, record.asked_at, record.question, changes)
                    )
                record.answer, record.told_at = answer, time.time()
                record.changed = [change.name for change in changes]

            await turn.commit(apply_changes)
            await asyncio.to_thread(wearer.workspace.flush)
            case = as_case(query, answer, bank).model_copy(update={"replays": False})
            sent = [pictures[::-1], *run.pictures_fetched]
            await asyncio.to_thread(keep_case, wearer, case, query.evidence, sent)
        return answer

    async def _search_keyframes(
        self, turn: Turn, retriever: FrameRetriever, keywords: str
    ) -> list[Picture]:
        search = parse_keywords(keywords, retriever.asked.utc, retriever.zone)
        count = self._answerer.max_keyframes(photos=1 if retriever.photo else 0)
        found = (await asyncio.to_thread(retriever.retrieve, keywords, search, count)).evidence
        turn.record.pictures += [each.id for each in found]
        earlier = [each for each in found if not each.fresh]
        return await asyncio.to_thread(
            lambda: [Picture(each.caption, each.jpeg) for each in earlier]
        )

    @asynccontextmanager
    async def _workspace(self, wearer: Wearer) -> AsyncIterator[None]:
        """Hold a wearer's workspace, and make a fault of the disk into one that can be spoken."""
        async with self._locks[wearer]:
            try:
                await asyncio.to_thread(wearer.workspace.prepare)
                yield
            except TimeoutError:
                raise
            except OSError as error:
                raise SaccadeError(str(error), "The bridge can't write your files.") from error


async def _report_progress(notify: Callable[[str], None]) -> None:
    await asyncio.sleep(FIRST_NOTICE_S)
    notify("I'm working on it, and will tell you when it's done.")
    while True:
        await asyncio.sleep(NOTICE_EVERY_S)
        notify("I'm still working on it.")
