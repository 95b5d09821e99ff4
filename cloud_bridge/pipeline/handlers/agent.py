"""A wearer's spoken requests to the agent, and "undo that"."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from pathlib import PurePath

from cloud_bridge.agent import prompts
from cloud_bridge.agent import undo as undoing
from cloud_bridge.agent.loop import AgentRun
from cloud_bridge.agent.staging import StagedWorkspace
from cloud_bridge.agent.tools import KeyframeSearch, Toolbox
from cloud_bridge.answering import low_vision
from cloud_bridge.answering.answerer import Answerer, so_far
from cloud_bridge.answering.sentences import SentenceSplitter
from cloud_bridge.core.answer import Answer
from cloud_bridge.core.prompt import Prompt
from cloud_bridge.core.query import Query
from cloud_bridge.core.turn_record import Permission, TurnRecord
from cloud_bridge.core.words import key_words
from cloud_bridge.intents.feedback import FeedbackIntent
from cloud_bridge.intents.files import parse_permission
from cloud_bridge.jobs.budget import booked
from cloud_bridge.learning.feedback import as_case, keep_case
from cloud_bridge.models.tool_calls import ChatContext, ModelResponse, NoTools, ToolModel
from cloud_bridge.settings import AgentSettings
from cloud_bridge.storage.ledger import Ledger
from cloud_bridge.storage.wearers import Wearer
from cloud_bridge.storage.workspace import INSTRUCTION_FILES, ChangeSet, FileChange
from saccade import wire
from saccade.errors import SaccadeError

FIRST_NOTICE_S = 6.0
NOTICE_EVERY_S = 20.0

_SPOKEN = """\
Your last reply is spoken aloud. Say what you did, or the answer, in one or two short sentences \
with no markup and no file names. If you cannot tell what is meant, change nothing and ask.

"""


@dataclass
class _Booked:
    """A model whose calls count against the wearer's daily cap."""

    model: ToolModel
    ledger: Ledger
    cap: AgentSettings

    async def move(self, dialogue: ChatContext, notify: Callable[[str], None]) -> ModelResponse:
        async with booked(self.ledger, self.cap) as bill:
            bill.append((move := await self.model.move(dialogue, notify)).usage)
        return move


class AgentHandler:
    """One wearer's are done one at a time, in the order in which they were heard."""

    def __init__(self, answerer: Answerer, settings: AgentSettings) -> None:
        self._answerer = answerer
        self._settings = settings
        self._locks: dict[Wearer, asyncio.Lock] = defaultdict(asyncio.Lock)

    def leave(
        self, words: str, remark: FeedbackIntent | None, last: TurnRecord | None
    ) -> Permission | None:
        """What the words allow, if they are for the agent. They may lean on the `last` turn."""
        leave = parse_permission(words, at_work=bool(last and last.permission))
        if remark and remark.kind in ("remember", "forget"):  # but "remember to add" is a request
            return leave if leave != "read" and remark.text.startswith("to ") else None
        if last and last.permission and not leave:
            corrects = remark and remark.kind == "wrong" and remark.text
            asked_back = last.sentences[-1].endswith("?") and not words.endswith("?")
            if last.changed and corrects:
                leave = "change"
            elif asked_back and not last.changed and (not remark or remark.kind == "statement"):
                leave = last.permission
        able = self._settings.enabled and isinstance(self._answerer.model, ToolModel)
        return None if leave == "read" and not able else leave

    async def undo(self, wearer: Wearer, turn: TurnRecord) -> None:
        async with self._turn_at(wearer):
            await asyncio.to_thread(undoing.undo_last, wearer, turn)

    async def do(
        self,
        wearer: Wearer,
        turn: TurnRecord,
        query: Query,
        eyes: KeyframeSearch,
        zone: tzinfo | None,
        say: Callable[[wire.Reply], None],
    ) -> None:
        """The turn is stored with its changes, so one that is sent again is not done again."""
        model, limits, started = self._answerer.model, self._settings, time.monotonic()
        if not limits.enabled:
            raise SaccadeError("agent.enabled is false", "Working with files is turned off.")
        if not isinstance(model, ToolModel):
            raise NoTools(model.name)
        async with _news(say), self._turn_at(wearer):
            await asyncio.to_thread(undoing.refuse_if_undone, wearer, turn)
            draft = StagedWorkspace(
                wearer.workspace.folder, turn.permission or "read", INSTRUCTION_FILES, inert=True
            )
            capped = _Booked(model, Ledger(wearer.database, "agent"), limits)
            work = AgentRun(capped, Toolbox(draft, eyes), limits.steps, limits.request_dollars)
            prompt, counsel = await self._prompt(wearer, draft, query, zone)
            try:
                words = await work.run(prompt, lambda text: say(wire.Notice(text=text)))
            except SaccadeError as error:
                error.spoken += " I have changed nothing." * (draft.permission != "read")
                raise
            seconds, usage = time.monotonic() - started, work.usage
            turn.told_at, turn.changed = time.time(), [change.name for change in draft.changes]
            turn.answer = Answer(
                sentences=self._report(words, work.toolbox, query),
                frames=[each.id for each in query.evidence],
                skills=counsel.hot,
                memories=counsel.memories,
                steps=len(work.moves),
                bank=counsel.bank.version,
                model=model.name,
                input_tokens=usage.input_tokens,
                output_tokens=usage.output_tokens,
                dollars=usage.dollars,
                first_sentence_s=seconds,
                seconds=seconds,
            )
            await asyncio.to_thread(_store, wearer, turn, draft.changes)
            case = as_case(query, turn.answer, counsel.bank).model_copy(update={"replays": False})
            looked = [[p for each in outcomes for p in each.pictures] for _, outcomes in work.moves]
            sent = [prompt.pictures[::-1], *filter(None, looked)]
            await asyncio.to_thread(keep_case, wearer, case, query.evidence, sent)
        for sentence in turn.answer.sentences:
            say(wire.Sentence(text=sentence, awaited=bool(turn.changed)))

    @asynccontextmanager
    async def _turn_at(self, wearer: Wearer) -> AsyncIterator[None]:
        async with self._locks[wearer]:
            try:
                await asyncio.to_thread(wearer.workspace.prepare)
                yield
            except TimeoutError:
                raise
            except OSError as error:
                raise SaccadeError(str(error), "The bridge can't write your files.") from error

    async def _prompt(
        self, wearer: Wearer, draft: StagedWorkspace, query: Query, zone: tzinfo | None
    ) -> tuple[Prompt, prompts.RetrievedContext]:
        answerer = self._answerer

        def brief() -> tuple[Prompt, prompts.RetrievedContext]:
            counsel = prompts.retrieve_context(query, wearer, answerer.ranker, answerer.settings)
            now = f"It is {datetime.fromtimestamp(query.asked_at, zone):%A %Y-%m-%d %H:%M}."
            notes = [counsel.notes, so_far(query.earlier), prompts.files_note(draft), now]
            return Prompt(
                prompts.RULES + _SPOKEN + prompts.workspace_instructions(draft) + counsel.skills,
                [],
                query.question,
                "\n\n".join(filter(None, notes)),
                prompts.REPLY_TOKENS,
            ), counsel

        prompt, counsel = await asyncio.to_thread(brief)
        prepared = await asyncio.to_thread(answerer.prepare, query, counsel.bank)
        views = await prepared.executor.first_prompt()
        return replace(prompt, pictures=views.pictures), counsel

    def _report(self, words: str, toolbox: Toolbox, query: Query) -> list[str]:
        """A model may claim what it did not do, or keep quiet about what it did."""
        cutter, draft = SentenceSplitter(self._answerer.settings.max_words), toolbox.draft
        sentences = [*cutter.feed(words), *cutter.finish()]
        if query.low_vision:
            caution = low_vision.AssuranceFilter(query.question)
            sentences = [kept for each in sentences for kept in caution(each)]
        if not draft.changes:
            nothing = ["I have changed nothing."] * (
                draft.permission != "read" or toolbox.overstepped
            )
            return [*nothing, *sentences] or ["I found nothing to say."]
        told = set(key_words(" ".join(sentences)))
        unsaid = [c for c in draft.changes if not told >= set(key_words(_aloud(c))) or not told]
        return sentences + [f"I changed {_listed(unsaid)}."] * bool(unsaid)


@asynccontextmanager
async def _news(say: Callable[[wire.Reply], None]) -> AsyncIterator[None]:
    async def report() -> None:
        await asyncio.sleep(FIRST_NOTICE_S)
        say(wire.Notice(text="I'm working on it, and will tell you when it's done."))
        while True:
            await asyncio.sleep(NOTICE_EVERY_S)
            say(wire.Notice(text="I'm still working on it."))

    task = asyncio.create_task(report())
    try:
        yield
    finally:
        task.cancel()


def _aloud(change: FileChange) -> str:
    return PurePath(change.name).stem.replace("-", " ").replace("_", " ")


def _listed(changes: Sequence[FileChange]) -> str:
    names = [_aloud(change)[:60] for change in changes]
    return " and ".join(names if len(names) <= 3 else [*names[:2], f"{len(names) - 2} more files"])


def _store(wearer: Wearer, turn: TurnRecord, changes: Sequence[FileChange]) -> None:
    try:
        with wearer.database.write():
            if changes:
                wearer.workspace.do(ChangeSet(turn.id, turn.asked_at, turn.question, changes))
            wearer.turns.add(turn)
    except SaccadeError:
        turn.answer, turn.changed = None, []
        raise
    wearer.workspace.settle()
