"""The handler of every turn that goes to the model, and of "yes", "no", "undo" and "stop"."""

import asyncio
import importlib
import time
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from cloud_bridge.agent.context import PauseRequested, ToolsetName
from cloud_bridge.agent.pending import PendingChange, PendingChanges
from cloud_bridge.agent.report import as_done, as_request
from cloud_bridge.agent.undo import refuse_if_undone, undo_last
from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.answering.claims import declines
from cloud_bridge.answering.topics.inquiry import Inquiry
from cloud_bridge.core.answer import Answer
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.integrations.registry import Integrations
from cloud_bridge.models.base import NoTools
from cloud_bridge.pipeline.handlers.calls import make_calls
from cloud_bridge.pipeline.handlers.question import QuestionRun
from cloud_bridge.pipeline.turn import Replies, Turn
from cloud_bridge.retrieval.frames import FrameRetriever
from cloud_bridge.settings import BridgeSettings
from cloud_bridge.storage.wearers import Wearer
from cloud_bridge.storage.workspace import ChangeSet, FileChange
from saccade import wire
from saccade.errors import SaccadeError

FIRST_NOTICE_S = 6.0
NOTICE_EVERY_S = 20.0
_STOPS_KEPT = 20
_UNCHANGED = "I have changed nothing."

Send = Callable[[wire.Reply], None]


class _Stopped(Exception):
    """The end of work that the wearer said "stop" to while it was not yet running."""


class AgentHandler:
    """The handler that passes a question or a request to the model, and settles what it staged.

    A wearer's requests about files run one at a time. A question waits for none of them.
    """

    def __init__(
        self, answerer: Answerer, settings: BridgeSettings, integrations: Integrations
    ) -> None:
        self._answerer, self._settings, self._integrations = answerer, settings, integrations
        self._locks: dict[Wearer, asyncio.Lock] = defaultdict(asyncio.Lock)
        self.pending = PendingChanges()
        self._stoppable: dict[QuestionRun, asyncio.Task[None]] = {}
        self._stops: dict[Wearer, deque[float]] = defaultdict(partial(deque, maxlen=_STOPS_KEPT))
        if answerer.model.capabilities.uses_tools:
            importlib.import_module("cloud_bridge.agent.model")  # now, not in the first question

    async def spoken(
        self, turn: Turn, inquiry: Inquiry, retriever: FrameRetriever, ask: wire.Ask
    ) -> Replies:
        toolsets: set[ToolsetName] = {"look", "change_outside"}
        if self._settings.agent.enabled:
            toolsets |= {"read_files", "change_files"}
        if ask.has_command("pause"):
            toolsets.add("camera")
        self.pending.take(turn.wearer, turn.record.device)
        self._require_file_tools(turn.record)
        servers = await self._integrations.servers_of(turn.wearer.name)
        return self._handle(
            QuestionRun(turn, inquiry, retriever, toolsets, self._settings, servers)
        )

    async def typed(
        self, turn: Turn, inquiry: Inquiry, retriever: FrameRetriever, by_owner: bool
    ) -> Replies:
        """A typed question changes nothing. Only the owner's reaches files and MCP servers."""
        toolsets: set[ToolsetName] = {"look"}
        if by_owner and self._settings.agent.enabled:
            toolsets.add("read_files")
        servers = await self._integrations.servers_of(turn.wearer.name) if by_owner else []
        run = QuestionRun(turn, inquiry, retriever, toolsets, self._settings, servers, typed=True)
        return self._handle(run)

    async def undo(self, turn: Turn, any_age: bool) -> None:
        async with self._workspace(turn.wearer):
            await turn.commit(partial(undo_last, turn.wearer, turn.record, any_age))
            await asyncio.to_thread(turn.wearer.workspace.flush)

    async def settle(self, turn: Turn, asked: TurnRecord, agreed: bool, interrupted: bool) -> None:
        """Apply or drop the changes and the calls that the turn `asked` about.

        A yes does not count if the glasses have `interrupted` with something else since.
        """
        wearer, record = turn.wearer, turn.record
        pending = self.pending.take(wearer, record.device)
        if not agreed:
            record.response = f"All right. {_UNCHANGED}"
            return

        def apply(changes: Sequence[FileChange]) -> None:
            """They have the id and the pictures of the turn that wrote them, for erasure."""
            record.pictures = asked.pictures
            if changes:
                request = as_request(changes)
                wearer.workspace.apply(ChangeSet(asked.id, record.asked_at, request, changes))
                record.permission, record.changed = "change", [change.name for change in changes]
                record.response = " ".join(as_done(changes))

        async with self._workspace(wearer):
            stands = pending and pending.turn == asked.id and not interrupted
            if (
                pending
                and stands
                and await asyncio.to_thread(pending.is_answered_by, wearer, record)
            ):
                await make_calls(turn, pending.calls, partial(apply, pending.changes))
                await asyncio.to_thread(wearer.workspace.flush)
            else:
                record.response = f"No change is waiting for a yes any more. {_UNCHANGED}"

    def stop(self, turn: Turn) -> None:
        """Cancel the wearer's work that was asked for before this turn, also if it comes later."""
        self._stops[turn.wearer].append(turn.record.asked_at)
        for run, task in self._stoppable.items():
            if run.is_work and self._was_stopped(run.turn):
                task.cancel()

    def _was_stopped(self, turn: Turn) -> bool:
        asked_at = turn.record.asked_at
        return any(0 < at - asked_at <= wire.MAX_TURN_S for at in self._stops[turn.wearer])

    def _require_file_tools(self, record: TurnRecord) -> None:
        """Without them a change is declined, and "read my list" is a question about the picture."""
        enabled, model = self._settings.agent.enabled, self._answerer.model
        if record.permission is None or (enabled and model.capabilities.uses_tools):
            return
        if record.permission == "read":
            record.permission = None
        elif enabled:
            raise NoTools(model.name)
        else:
            raise SaccadeError("agent.enabled is false", "Working with files is turned off.")

    async def _handle(self, run: QuestionRun) -> Replies:
        """Yield the replies of the work, which runs as a task so that "stop" can cancel it."""
        record = run.turn.record
        replies: asyncio.Queue[wire.Reply | None] = asyncio.Queue()  # an answer's length bounds it
        self._stoppable[run] = work = asyncio.create_task(self._work(run, replies.put_nowait))
        work.add_done_callback(lambda _: replies.put_nowait(None))
        progress = asyncio.create_task(_report_progress(run, replies.put_nowait))
        try:
            while reply := await replies.get():
                yield reply
        finally:
            progress.cancel()
            work.cancel()
            self._stoppable.pop(run, None)
            if record.answer is None:
                record.response = " ".join(run.said)  # the wearer has heard that much
        error = _Stopped() if work.cancelled() else work.exception()
        if isinstance(error, PauseRequested):
            record.command = wire.DeviceCommand(action="pause")
            yield wire.Heard(text=record.question, no_question=True, command=record.command)
            last = _UNCHANGED if run.about_a_change else ""
        elif isinstance(error, _Stopped):
            last = f"I have stopped. {_UNCHANGED}"
        elif error:
            raise error
        else:
            return
        if last:
            record.response, record.told_at = f"{record.response} {last}".lstrip(), time.time()
            yield wire.Sentence(text=last, awaited=run.about_a_change)

    async def _work(self, run: QuestionRun, send: Send) -> None:
        turn = run.turn
        async with AsyncExitStack() as stack:
            if turn.record.permission:
                if self._was_stopped(turn):
                    raise _Stopped
                await stack.enter_async_context(self._workspace(turn.wearer))
                await asyncio.to_thread(refuse_if_undone, turn.wearer, turn.record)
            try:
                answer = await run.answer(send)
            except SaccadeError as error:
                if run.about_a_change:
                    error.spoken += f" {_UNCHANGED}"
                raise
            if run.about_a_change and self._was_stopped(turn):
                raise _Stopped
            del self._stoppable[run]  # from here on, a change may already be stored
            answer = await self._conclude(run, answer)
        for sentence in answer.sentences[len(run.said) :]:
            send(wire.Sentence(text=sentence, awaited=run.about_a_change))
        await asyncio.to_thread(run.keep_case, answer)

    async def _conclude(self, run: QuestionRun, answer: Answer) -> Answer:
        """Apply what was staged or ask for a yes, and put the whole answer on the record."""
        wearer, record, files = run.turn.wearer, run.turn.record, run.context.files

        def answer_with(ending: Sequence[str]) -> Answer:
            record.answer = answer.model_copy(update={"sentences": [*run.said, *ending]})
            record.told_at = record.told_at if run.said else time.time()
            return record.answer

        changes, calls = files.changes, run.context.held
        if not (changes or calls):
            if run.about_a_change:
                # Only its reasons or a question: the rest was written as if the work were done.
                answer = answer_with([_UNCHANGED, *filter(declines, run.held)])
            else:
                answer = answer_with([] if run.said else ["I found nothing to say."])
            if record.permission and answer.text.endswith("?"):
                record.awaits = "details"
            return answer

        if calls or not await asyncio.to_thread(files.within, record.permission):
            # The held sentences are dropped: the model wrote them as if the change had been made.
            requests = [await asyncio.to_thread(as_request, changes), *(c.request for c in calls)]
            request = ", and ".join(filter(None, requests))
            held = PendingChange(record.id, changes, run.erasures, calls)
            self.pending.put(wearer, record.device, held)
            record.awaits = "confirmation"
            return answer_with([f"Shall I {request}?"])

        def apply() -> None:
            wearer.workspace.apply(ChangeSet(record.id, record.asked_at, record.question, changes))
            record.changed = [change.name for change in changes]
            answer_with([*as_done(changes), *run.held])

        await run.turn.commit(apply)
        await asyncio.to_thread(wearer.workspace.flush)
        return record.answer or answer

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


async def _report_progress(run: QuestionRun, send: Send) -> None:
    words = "I'm working on it, and will tell you when it's done."
    await asyncio.sleep(FIRST_NOTICE_S)
    while True:
        if run.is_work and not run.said:
            send(wire.Notice(text=words))
            words = "I'm still working on it."
        await asyncio.sleep(NOTICE_EVERY_S)
