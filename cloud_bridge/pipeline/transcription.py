"""Transcribing a turn and gathering its pictures, which can start before the turn has ended."""

import asyncio
import time
from collections.abc import Callable
from datetime import tzinfo
from zoneinfo import ZoneInfo

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.query import MAX_QUESTION_CHARS
from cloud_bridge.core.times import Moment
from cloud_bridge.models.base import Transcriber
from cloud_bridge.perception.quality import photo_warning
from cloud_bridge.retrieval.frames import RetrievedFrames, retrieve_frames
from cloud_bridge.retrieval.search import IndexSearch
from cloud_bridge.storage.wearers import Wearer
from saccade import wire
from saccade.errors import SaccadeError, one_line
from saccade.settings import find_zone
from saccade.sound import Samples, from_opus, from_packets

MAX_EARLY_STARTS = 5
_MAX_PACKETS = 400 * wire.MAX_SPEECH_S  # of Opus's shortest


class NothingSaid(SaccadeError):
    def __init__(self) -> None:
        super().__init__("no words were heard", "I didn't catch that.")


class SpeculativeTranscription:
    """It changes nothing but the clock's anchor, so it can be dropped if the wearer goes on."""

    def __init__(
        self,
        wearer: Wearer,
        ask: wire.Ask,
        packets: list[bytes],
        transcriber: Transcriber,
        answerer: Answerer,
        search: IndexSearch,
    ) -> None:
        self._wearer, self._ask, self._packets = wearer, ask, packets
        self._transcriber, self._answerer, self._search = transcriber, answerer, search
        self.seconds: float | None = None
        self.asked = asyncio.create_task(asyncio.to_thread(self._locate, time.time()))
        self.words = asyncio.create_task(self._transcribe())
        self.photo = asyncio.create_task(asyncio.to_thread(self._look))
        self.gathered = asyncio.create_task(self.gather())

    def drop(self) -> None:
        for task in (self.asked, self.words, self.photo, self.gathered):
            if not task.cancel() and not task.cancelled():
                task.exception()  # marks it as seen

    async def gather(self, question: str | None = None) -> RetrievedFrames:
        """For the whole turn, unless only a part of it was a question."""
        words, asked = question or await self.words, await self.asked
        photo, _ = await self.photo
        if self._ask.commands_only:
            return RetrievedFrames([])

        def work() -> RetrievedFrames:
            parts = (self._wearer, self._search, self._answerer)
            gathered = retrieve_frames(*parts, words, photo, asked, self.zone)
            for each in gathered.evidence:
                _ = each.jpeg
            return gathered

        return await asyncio.to_thread(work)

    @property
    def zone(self) -> tzinfo | None:
        name = find_zone(self._ask.question.time_zone or "")
        return ZoneInfo(name) if name else self._answerer.settings.zone

    def _locate(self, arrived: float) -> Moment:
        self._wearer.timeline.anchor(self._ask.now, arrived)
        return self._wearer.timeline.locate(self._ask.question.at, self._ask.now)

    def _look(self) -> tuple[Evidence | None, str]:
        question = self._ask.question
        if not question.photo:
            return None, ""
        photo = Evidence(question.id, question.photo, 0, fresh=True)
        _ = photo.jpeg
        return photo, photo_warning(question.photo)

    def _speech(self) -> Samples:
        try:
            if self._ask.streamed:
                return from_packets(self._packets, wire.MAX_SPEECH_S)
            return from_opus(self._ask.question.speech, wire.MAX_SPEECH_S)
        except SaccadeError as error:
            raise SaccadeError(f"the question's sound is refused: {error}") from error

    async def _transcribe(self) -> str:
        started, speech = time.monotonic(), await asyncio.to_thread(self._speech)
        # Whisper makes words out of silence.
        text = one_line(await self._transcriber.transcribe(speech)) if speech.any() else ""
        self.seconds = time.monotonic() - started
        if not any(character.isalnum() for character in text):
            raise NothingSaid
        return text[:MAX_QUESTION_CHARS]


class UtteranceBuffer:
    """The parts of a turn that is still being spoken. Each pause starts a hearing."""

    def __init__(self, start: Callable[[wire.Ask, list[bytes]], SpeculativeTranscription]) -> None:
        self._start = start
        self._packets: list[bytes] = []
        self._photo: bytes | None = None
        self._bytes = self._starts = 0
        self._early: tuple[str, SpeculativeTranscription] | None = None

    def add(self, part: wire.TurnPart) -> None:
        self._bytes += 20 + sum(map(len, [*part.packets, part.photo or b""]))
        self._packets += part.packets
        self._photo = part.photo or self._photo
        if self._bytes > wire.MAX_MESSAGE_BYTES or len(self._packets) > _MAX_PACKETS:
            raise wire.BadMessage("the parts of this turn are over the limit of a message")
        self.drop()
        if part.pause and self._starts < MAX_EARLY_STARTS:
            self._starts += 1
            self._early = part.pause.question.id, self._hear(part.pause)

    def finish(self, ask: wire.Ask) -> SpeculativeTranscription:
        if self._early and ask.streamed and self._early[0] == ask.question.id:
            (_, hearing), self._early = self._early, None
            return hearing
        return self._hear(ask)

    def drop(self) -> None:
        if self._early:
            self._early[1].drop()
        self._early = None

    def _hear(self, ask: wire.Ask) -> SpeculativeTranscription:
        if ask.streamed:
            question = ask.question.model_copy(update={"photo": self._photo})
            ask = ask.model_copy(update={"question": question})
        return self._start(ask, list(self._packets))
