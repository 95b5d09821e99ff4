"""The router, which passes a turn to the handler for its intent."""

import asyncio
import secrets
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.answering.speech.spoken_form import spoken_form
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.intent import Intent
from cloud_bridge.core.times import Moment
from cloud_bridge.intents.responses import response
from cloud_bridge.intents.transcript import is_echo
from cloud_bridge.pipeline.handlers.agent import AgentHandler
from cloud_bridge.pipeline.handlers.clock import tell_time
from cloud_bridge.pipeline.handlers.command import handle_command
from cloud_bridge.pipeline.handlers.feedback import FeedbackHandler
from cloud_bridge.pipeline.handlers.privacy import handle_privacy
from cloud_bridge.pipeline.transcription import SpeculativeTranscription, UtteranceBuffer
from cloud_bridge.pipeline.turn import Replies, Turn
from cloud_bridge.pipeline.understanding import Understanding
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
    reads_files: bool = False


class IntentRouter:
    """The stage that passes a turn to the handler for its intent, and yields the replies.

    Only a question or a request for the agent reaches a model, or has its photo kept.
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
        self._agent = AgentHandler(answerer, settings)

    async def spoken(self, turn: Turn, ask: wire.Ask, utterance: UtteranceBuffer) -> Replies:
        record = turn.record
        with closing(utterance.finish(ask)) as transcription:
            asked, transcript = await transcription.asked, await transcription.transcript
            record.asked_at, record.dated = asked.utc, asked.certain
            record.question, record.transcription_s = transcript.text, transcript.seconds
            if not transcript.text and not ask.question.follow_up:
                raise SaccadeError("no words were heard", "I didn't catch that.")
            understood = await transcription.understanding
            if not transcript.text or _is_echo(transcript.text, understood.intent, ask):
                turn.kept = False
                return
            if ask.commands_only and understood.intent.kind not in ("privacy", "command"):
                return
            if turn.previous and understood.intent.kind in ("feedback", "remember", "files"):
                await turn.wait_for_previous()
                understood = await transcription.understand()
            record.kind = understood.intent.kind
            async for reply in self._dispatch(turn, ask, understood, transcription):
                yield reply

    async def typed(self, turn: Turn, typed: TypedQuestion) -> Replies:
        wearer, now = turn.wearer, turn.record.asked_at
        turn.record.question = typed.question
        zone = await asyncio.to_thread(wearer.device_status.zone) or self._answerer.settings.zone
        photo = Evidence(typed.id, typed.photo, 0, fresh=True) if typed.photo else None
        retriever = FrameRetriever(wearer, self._search, Moment(now), zone, photo)
        frames = await asyncio.to_thread(self._answerer.retrieve_frames, typed.question, retriever)
        query = replace(turn.query(typed.question, frames, zone), history=typed.history)
        async for reply in self._agent.typed(turn, query, retriever, typed.reads_files):
            yield reply

    async def _dispatch(
        self,
        turn: Turn,
        ask: wire.Ask,
        understood: Understanding,
        transcription: SpeculativeTranscription,
    ) -> Replies:
        record, intent, zone = turn.record, understood.intent, await transcription.zone
        capable = self._answerer.model.capabilities.follows_instructions
        match intent.kind, intent.name:
            case "privacy", _:
                last = understood.history[-1] if understood.history else None
                pictured = bool(transcription.photo)
                await handle_privacy(turn, ask, intent, last, zone, pictured)
            case "command", name:
                if name == "stop":
                    self._agent.stop(turn)
                handle_command(turn, ask, name)
            case "clock", name if name != "calendar" or not capable:
                record.response = await asyncio.to_thread(tell_time, intent, time.time(), zone)
            case "reminder", _:
                record.response = response("no_reminders")
            case "home", _:
                record.response = response("no_home")
            case "files", "undo" | "undo_last":
                await self._agent.undo(turn, any_age=intent.name == "undo_last")
            case "files", "confirm" | "decline":
                await self._agent.settle(turn, understood.history[-1], intent.name == "confirm")
            case "feedback" | "remember", _ if not intent.question:
                await self._feedback(turn, intent, ask)
            case _:
                async for reply in self._ask_the_model(turn, ask, understood, transcription):
                    yield reply
                return
        # Speech that waited is first only checked for a command. With none, it comes again.
        turn.kept = bool(record.command) or not ask.commands_only
        record.told_at = time.time()
        for reply in record.replies() if turn.kept else ():
            yield reply

    async def _ask_the_model(
        self,
        turn: Turn,
        ask: wire.Ask,
        understood: Understanding,
        transcription: SpeculativeTranscription,
    ) -> Replies:
        """Handle a question or a request for the agent, after any feedback that came with it."""
        record, intent = turn.record, understood.intent
        question, record.permission = intent.question or record.question, intent.permission
        yield wire.Heard(text=record.question)
        if intent.question or intent.corrects:
            verdict = (
                replace(intent, name="wrong", question=question) if intent.corrects else intent
            )
            await self._feedback(turn, verdict, ask)
            yield wire.Sentence(text=record.sentences[0])

        retriever, photo_warning = await transcription.retriever
        frames = await transcription.frames(question)
        if photo_warning and not (frames.time_note or record.permission == "read"):
            yield wire.Notice(text=photo_warning)
        history = (each for each in understood.history if each.kind != "privacy")
        query = replace(
            turn.query(question, frames, retriever.zone),
            history=[(each.question, " ".join(each.sentences)) for each in history],
            follow_up=ask.question.follow_up,
            low_vision=ask.question.low_vision,
        )
        async for reply in self._agent.spoken(turn, query, retriever, ask):
            yield reply

    async def _feedback(self, turn: Turn, intent: Intent, ask: wire.Ask) -> None:
        after, embed = ask.question.after, self._answerer.ranker.embed
        await (await asyncio.to_thread(FeedbackHandler, turn, after, embed)).handle(intent)
        self._feedback_received.set()


def _is_echo(text: str, intent: Intent, ask: wire.Ask) -> bool:
    """A short request to pause is obeyed even if it may be the glasses' own voice."""
    pauses = intent.kind == "privacy" and intent.name == "pause" and intent.exact
    # The glasses said "4 dollars", which a transcriber writes as "$4".
    echo = is_echo(text, ask) or is_echo(spoken_form(text), ask)
    return echo and not (pauses and len(text.split()) <= 4)
