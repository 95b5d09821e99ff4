"""The router, which decides what a turn's words mean and passes the turn to its handler."""

import asyncio
import secrets
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.times import Moment
from cloud_bridge.intents.commands import is_echo, parse_command
from cloud_bridge.intents.feedback import FeedbackIntent, parse_feedback
from cloud_bridge.intents.files import parse_undo, permission_for
from cloud_bridge.pipeline.handlers.agent import AgentHandler
from cloud_bridge.pipeline.handlers.command import handle_command
from cloud_bridge.pipeline.handlers.feedback import FeedbackHandler
from cloud_bridge.pipeline.handlers.question import QuestionHandler
from cloud_bridge.pipeline.transcription import SpeculativeTranscription, UtteranceBuffer
from cloud_bridge.pipeline.turn import Replies, Turn
from cloud_bridge.retrieval.frames import FrameRetriever
from cloud_bridge.retrieval.search import IndexSearch
from cloud_bridge.settings import BridgeSettings
from saccade import wire
from saccade.errors import SaccadeError


def typed_id() -> str:
    return f"typed-{secrets.token_hex(12)}"


@dataclass(frozen=True)
class TypedQuestion:
    """A question from the page or the chat API. It is never taken for a command or feedback."""

    question: str
    id: str = field(default_factory=typed_id)
    photo: bytes | None = None
    history: Sequence[tuple[str, str]] = ()


class IntentRouter:
    """The stage that reads a turn's words, and yields the replies of the handlers for them.

    In order of precedence, a spoken turn is an echo, a command for the glasses, an undo, feedback,
    a request for the agent, or a question. Feedback may be followed by one of the last two.
    """

    def __init__(
        self,
        answerer: Answerer,
        search: IndexSearch,
        settings: BridgeSettings,
        feedback_received: asyncio.Event,
    ) -> None:
        self._answerer, self._search = answerer, search
        self._feedback_received = feedback_received
        self._questions = QuestionHandler(answerer, settings.questions)
        self._agent = AgentHandler(answerer, settings.agent)

    async def spoken(self, turn: Turn, ask: wire.Ask, utterance: UtteranceBuffer) -> Replies:
        record = turn.record
        with closing(utterance.finish(ask)) as transcription:
            asked = await transcription.asked
            record.asked_at, record.dated = asked.utc, asked.certain
            record.question, record.transcription_s = await transcription.text
            words = record.question
            if not words and not ask.question.follow_up:
                raise SaccadeError("no words were heard", "I didn't catch that.")
            if not words or is_echo(words, ask):
                turn.kept = False
            elif ask.takes_commands and (command := parse_command(words, ask.question, asked)):
                yield await handle_command(turn, command, ask)
            elif ask.commands_only:
                return
            elif parse_undo(words):
                yield wire.Heard(text=words, no_question=True)
                yield await self._agent.undo(turn)
            else:
                async for reply in self._converse(turn, ask.question, transcription):
                    yield reply

    async def typed(self, turn: Turn, typed: TypedQuestion) -> Replies:
        wearer, now = turn.wearer, turn.record.asked_at
        turn.record.question = typed.question
        zone = await asyncio.to_thread(wearer.device_status.zone) or self._answerer.settings.zone
        photo = Evidence(typed.id, typed.photo, 0, fresh=True) if typed.photo else None
        retriever = FrameRetriever(wearer, self._search, Moment(now), zone, photo)
        frames = await asyncio.to_thread(self._answerer.retrieve_frames, typed.question, retriever)
        query = replace(turn.query(typed.question, frames), history=typed.history)
        async for reply in self._questions.handle(turn, query):
            yield reply

    async def _converse(
        self, turn: Turn, sent: wire.Question, transcription: SpeculativeTranscription
    ) -> Replies:
        """Handle any feedback, and then the request or the question, if there is one."""
        record, words = turn.record, turn.record.question
        if intent := parse_feedback(words):
            await turn.wait_for_previous()
        history = await asyncio.to_thread(turn.wearer.turns.leading_to, record)
        record.permission = permission_for(words, intent, history[-1] if history else None)
        if record.permission == "read" and not self._agent.available:
            record.permission = None  # the pictures may answer it
        feedback = await self._feedback(turn, intent, sent.after)
        question = feedback.intent.question if feedback else words
        yield wire.Heard(text=words, no_question=not question)

        if feedback:
            yield await feedback.handle()
            await asyncio.to_thread(turn.wearer.memories.load)  # now, not in the next question
            self._feedback_received.set()
        if not question:
            return

        retriever, photo_warning = await transcription.retriever
        frames = await transcription.frames(question)
        if photo_warning and not (frames.time_note or record.permission == "read"):
            yield wire.Notice(text=photo_warning)
        query = replace(
            turn.query(question, frames),
            history=[(each.question, " ".join(each.sentences)) for each in history],
            follow_up=sent.follow_up,
            low_vision=sent.low_vision,
        )
        if record.permission:
            replies = self._agent.handle(turn, query, retriever)
        else:
            replies = self._questions.handle(turn, query)
        async for reply in replies:
            yield reply

    async def _feedback(
        self, turn: Turn, intent: FeedbackIntent | None, after: str | None
    ) -> FeedbackHandler | None:
        """The handler for a turn's feedback, if in its context it is feedback."""
        if intent is None or (turn.record.permission and intent.kind != "wrong"):
            return None
        if turn.record.permission:  # "no, oat milk" marks the agent's work wrong, and mends it
            intent = replace(intent, question=turn.record.question)
        embed = self._answerer.ranker.embed
        handler = await asyncio.to_thread(FeedbackHandler, turn, intent, after, embed)
        return handler if handler.applies else None
