"""The router, which passes a turn to the handler for its intent."""

import asyncio
import secrets
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import tzinfo

from cloud_bridge.announcing.watcher import Watcher
from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.answering.executor.renderers import LocalRenderer
from cloud_bridge.answering.speech.spoken_form import spoken_form
from cloud_bridge.answering.topics.inquiry import ABOUT_A_READING, Inquiry
from cloud_bridge.core.images import AttachedPhoto
from cloud_bridge.core.intent import Intent, Subject
from cloud_bridge.core.naming import Naming
from cloud_bridge.core.query import Query
from cloud_bridge.core.times import Moment, TimeRange
from cloud_bridge.integrations.registry import Integrations
from cloud_bridge.intents.naming import name_given
from cloud_bridge.intents.recognizer import IntentRecognizer
from cloud_bridge.intents.responses import response
from cloud_bridge.intents.transcript import is_echo
from cloud_bridge.perception.inspection import Inspection
from cloud_bridge.perception.quality import Photo
from cloud_bridge.pipeline.handlers import watches
from cloud_bridge.pipeline.handlers.agent import AgentHandler
from cloud_bridge.pipeline.handlers.clock import tell_time
from cloud_bridge.pipeline.handlers.command import handle_command, require_command
from cloud_bridge.pipeline.handlers.feedback import FeedbackHandler
from cloud_bridge.pipeline.handlers.home import handle_home
from cloud_bridge.pipeline.handlers.privacy import handle_privacy
from cloud_bridge.pipeline.handlers.reminders import handle_reminder
from cloud_bridge.pipeline.transcription import SpeculativeTranscription, UtteranceBuffer
from cloud_bridge.pipeline.turn import Replies, Turn
from cloud_bridge.pipeline.understanding import Understanding
from cloud_bridge.retrieval.episodes import Episode, EpisodeFinder
from cloud_bridge.retrieval.frames import Candidates, FrameRetriever
from cloud_bridge.retrieval.scope import QuestionScope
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
    photo: AttachedPhoto | None = None
    history: Sequence[tuple[str, str]] = ()
    by_owner: bool = False
    scope: QuestionScope = field(default_factory=QuestionScope)


class IntentRouter:
    """The stage that passes a turn to the handler for its intent, and yields the replies.

    Only a question or a request for the agent reaches a model, or has its photo kept.
    """

    def __init__(
        self,
        answerer: Answerer,
        recognizer: IntentRecognizer,
        watcher: Watcher,
        search: IndexSearch,
        episodes: EpisodeFinder,
        integrations: Integrations,
        settings: BridgeSettings,
        feedback_received: asyncio.Event,
    ) -> None:
        self._answerer, self._search, self._episodes = answerer, search, episodes
        self._recognizer, self._watcher, self._specialists = (
            recognizer,
            watcher,
            watcher.specialists,
        )
        self._integrations = integrations
        self._feedback_received = feedback_received
        self._agent = AgentHandler(answerer, settings, integrations)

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
            if turn.previous and _builds_on_last_turn(understood):
                await turn.wait_for_previous()
                understood = await transcription.understand()
            record.kind = understood.intent.kind
            await turn.check_access()
            async for reply in self._dispatch(turn, ask, understood, transcription):
                yield reply

    async def typed(self, turn: Turn, typed: TypedQuestion) -> Replies:
        wearer, now = turn.wearer, turn.record.asked_at
        turn.record.question = typed.question
        zone = await asyncio.to_thread(wearer.device_status.zone) or self._answerer.settings.zone
        photo = await _attached(typed.id, typed.photo) if typed.photo else None
        evidence, scope = (photo.evidence, None) if photo else (None, typed.scope)
        retriever = FrameRetriever(wearer, self._search, Moment(now), zone, evidence, scope)
        frames = await asyncio.to_thread(self._answerer.retrieve_frames, typed.question, retriever)
        query = replace(turn.query(typed.question, frames, zone), history=typed.history)
        if photo and photo.original:
            query = replace(query, originals=LocalRenderer.of_attached(typed.id, photo.original))
        subject = await asyncio.to_thread(self._recognizer.subject, typed.question)
        subject = replace(subject, past=False) if photo else subject  # it was attached to be seen
        inquiry = await self._inquiry(turn, query, subject, photo, retriever)
        if typed.scope.is_narrow:  # and so not about the text that was last read
            inquiry.earlier = None
        async for reply in await self._agent.typed(turn, inquiry, retriever, typed.by_owner):
            yield reply

    async def _dispatch(
        self,
        turn: Turn,
        ask: wire.Ask,
        understood: Understanding,
        transcription: SpeculativeTranscription,
    ) -> Replies:
        record, intent, zone = turn.record, understood.intent, await transcription.zone
        abilities, wearer = self._answerer.model.capabilities, turn.wearer.name
        capable = abilities.follows_instructions
        home = await self._integrations.home_of(wearer) if intent.kind == "home" else None
        # A server may have a tool for what the clock does not know exactly, a calendar or the home.
        is_open = intent.kind in ("clock", "home") or intent.name == "calendar"
        may_use_tools = is_open and abilities.uses_tools
        has_tools = may_use_tools and bool(await self._integrations.servers_of(wearer))
        match intent.kind, intent.name:
            case "privacy", _:
                last = understood.history[-1] if understood.history else None
                await handle_privacy(turn, ask, intent, last, zone, transcription.pictured)
            case "command", name:
                if name == "stop":
                    self._agent.stop(turn)
                handle_command(turn, ask, name)
                if intent.text:  # "stop looking for my keys"
                    await watches.cancel_watches(turn, intent.text, quietly=True)
            case "clock", name if (name != "calendar" or not capable) and (
                intent.exact or not has_tools
            ):
                record.response = await asyncio.to_thread(tell_time, intent, time.time(), zone)
            case "reminder", _ if not has_tools:
                await self._remind(turn, ask, understood, zone)
            case "home", "unnamed":
                record.response = response("home_which")
            case "home", _ if home:
                await handle_home(turn, intent.text, home, self._agent.pending)
            case "home", _ if not has_tools:
                record.response = response("no_home")
            case "files", "undo" | "undo_last":
                await self._agent.undo(turn, any_age=intent.name == "undo_last")
            case "files", "confirm" | "decline":
                asked, agreed = understood.history[-1], intent.name == "confirm"
                await self._agent.settle(turn, asked, agreed, ask.question.after_unasked)
            case "feedback" | "remember", _ if not intent.question:
                naming = await self._naming(turn, intent, transcription)
                await self._feedback(turn, intent, ask, naming)
            case _:
                async for reply in self._ask(turn, ask, understood, transcription):
                    yield reply
                return
        # Speech that waited is first only checked for a command. With none, it comes again.
        turn.kept = bool(record.command) or not ask.commands_only
        record.told_at = time.time()
        for reply in record.replies() if turn.kept else ():
            yield reply

    async def _remind(
        self, turn: Turn, ask: wire.Ask, understood: Understanding, zone: tzinfo | None
    ) -> None:
        intent, history = understood.intent, understood.history
        match intent.name:
            case "watch":
                await watches.set_watch(turn, ask, intent.text, self._watcher)
            case "list_watches":
                await watches.list_watches(turn, ask)
            case "undisturbed_status":
                name = "undisturbed_on" if ask.do_not_disturb else "undisturbed_off"
                turn.record.response = response(name)
            case "cancel_watch":
                await watches.cancel_watches(turn, intent.text)
            case "cancel_latest_watch" | "cancel_all_watches":
                await watches.cancel_newest(turn, every=intent.name == "cancel_all_watches")
            case _:
                require_command(ask, "reminders")
                words = await asyncio.to_thread(handle_reminder, turn.record, intent, history, zone)
                await watches.include_errands(turn, words)

    async def _ask(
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

        retriever, frames = await transcription.retriever, await transcription.frames(question)
        history = (each for each in understood.history if each.kind != "privacy" and each.sentences)
        query = replace(
            turn.query(question, frames, retriever.zone),
            history=[(each.question, " ".join(each.sentences)) for each in history],
            follow_up=ask.question.follow_up,
            low_vision=ask.question.low_vision,
        )
        photo = await transcription.photo
        inquiry = await self._inquiry(turn, query, understood.subject, photo, retriever)
        inquiry.unfinished, inquiry.in_parts = ask.unfinished or ask.overlaps, True
        async for reply in await self._agent.spoken(turn, inquiry, retriever, ask):
            yield reply

    async def _inquiry(
        self,
        turn: Turn,
        query: Query,
        subject: Subject,
        photo: Photo | None,
        retriever: FrameRetriever,
    ) -> Inquiry:
        async def candidates(thing: str, count: int) -> Candidates:
            return await asyncio.to_thread(retriever.candidates, query.question, thing, count)

        async def episodes(then: TimeRange) -> list[Episode]:
            day = (
                retriever.scope.search(query.question, asked, retriever.zone)
                if retriever.scope
                else None
            )
            then = day.time_range if day and day.time_range else then
            return await asyncio.to_thread(self._episodes.episodes, wearer, then)

        wearer, record, asked = turn.wearer, turn.record, retriever.asked.utc
        inquiry = Inquiry(
            query,
            subject,
            photo,
            self._answerer,
            self._specialists,
            candidates,
            wearer.memories,
            turn.camera,
            episodes,
        )
        if subject.topic in ABOUT_A_READING:
            last_reading = wearer.turns.last_reading
            inquiry.earlier = await asyncio.to_thread(last_reading, record.device, record.asked_at)
        return inquiry

    async def _naming(
        self, turn: Turn, intent: Intent, transcription: SpeculativeTranscription
    ) -> Naming | None:
        """The name that "remember this is the oat milk" gives, and the barcode in view."""
        if intent.name != "remember" or not self._specialists.settings.enabled:
            return None
        if not (name := await asyncio.to_thread(name_given, intent.text)):
            return None
        if not (photo := await transcription.photo):
            return Naming(name, None)
        await turn.bank()
        codes = await Inspection(photo, self._specialists, turn.renderer).codes()
        return Naming(name, next((code.text for code in codes if code.kind == "product"), None))

    async def _feedback(
        self, turn: Turn, intent: Intent, ask: wire.Ask, naming: Naming | None = None
    ) -> None:
        after, embed = ask.question.after, self._answerer.ranker.embed
        await (await asyncio.to_thread(FeedbackHandler, turn, after, embed, naming)).handle(intent)
        self._feedback_received.set()


async def _attached(id: str, attached: AttachedPhoto) -> Photo:
    photo = await asyncio.to_thread(Photo.fresh, id, attached.picture)
    return replace(photo, original=attached.original)


def _builds_on_last_turn(understood: Understanding) -> bool:
    kind, topic = understood.intent.kind, understood.subject.topic
    return kind in ("feedback", "remember", "files", "reminder") or topic in ABOUT_A_READING


def _is_echo(text: str, intent: Intent, ask: wire.Ask) -> bool:
    """A short request to pause is obeyed even if it may be the glasses' own voice."""
    pauses = intent.kind == "privacy" and intent.name == "pause" and intent.exact
    # The glasses said "4 dollars", which a transcriber writes as "$4".
    echo = is_echo(text, ask) or is_echo(spoken_form(text), ask)
    return echo and not (pauses and len(text.split()) <= 4)
