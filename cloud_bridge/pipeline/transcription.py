"""The transcription stage, which can start before the wearer has finished speaking."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import tzinfo

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.core.times import Moment, zone_named
from cloud_bridge.intents.recognizer import IntentRecognizer
from cloud_bridge.models.base import Transcriber
from cloud_bridge.perception.quality import Photo
from cloud_bridge.pipeline.prediction import EndPredictor, needs_photo
from cloud_bridge.pipeline.read_ahead import ReadAhead
from cloud_bridge.pipeline.understanding import Understanding, understand
from cloud_bridge.retrieval.frames import FrameRetriever, RetrievedFrames
from cloud_bridge.retrieval.search import IndexSearch
from cloud_bridge.storage.room import room_to_write
from cloud_bridge.storage.wearers import Wearer
from saccade import wire
from saccade.errors import SaccadeError
from saccade.sound import Samples, from_opus, from_packets

MAX_EARLY_STARTS = 5
_MAX_PACKETS = 400 * wire.MAX_SPEECH_S  # of Opus's shortest


@dataclass(frozen=True)
class Transcript:
    """The words of a turn, which are empty if there were none, and the seconds that they took."""

    text: str
    seconds: float


@dataclass(frozen=True)
class TurnStages:
    """The parts that a spoken turn goes through before its handler, which all turns share."""

    transcriber: Transcriber
    recognizer: IntentRecognizer
    answerer: Answerer
    search: IndexSearch
    predictor: EndPredictor


class SpeculativeTranscription:
    """The tasks that transcribe an utterance, recognise its intent, and prefetch its frames.

    One is started at each pause, and closed if speech resumes. That is safe, because it stores
    nothing but the offset of the device's clock. The photo may come later than the speech, and what
    needs it waits for `set_photo`.
    """

    def __init__(
        self, stages: TurnStages, device: str, wearer: Wearer, ask: wire.Ask, packets: list[bytes]
    ) -> None:
        self._stages, self._device, self._wearer, self._ask = stages, device, wearer, ask
        self._jpeg = asyncio.Future[bytes | None]()
        self.pictured = False
        self.asked = asyncio.create_task(asyncio.to_thread(self._date, time.time()))
        self.zone = asyncio.create_task(asyncio.to_thread(self._zone))
        self._speech = asyncio.create_task(asyncio.to_thread(self._decode, packets))
        self.transcript = asyncio.create_task(self._transcribe())
        self.understanding = asyncio.create_task(self.understand())
        self.photo = asyncio.create_task(self._check_photo())
        self.retriever = asyncio.create_task(self._make_retriever())
        self._prefetched = asyncio.create_task(self._prefetch())

    def set_photo(self, jpeg: bytes | None) -> None:
        """Give the turn's photo, or say that it has none. Only the first call counts."""
        if not self._jpeg.done():
            self._jpeg.set_result(jpeg)
            self.pictured = bool(jpeg)

    async def understand(self) -> Understanding:
        text, asked = (await self.transcript).text, await self.asked
        recognizer, wearer = self._stages.recognizer, self._wearer
        return await asyncio.to_thread(
            understand,
            recognizer,
            wearer,
            self._device,
            text,
            asked.utc,
            self._ask.question.after_unasked,
        )

    async def prediction(self, pause_number: int) -> wire.Prediction:
        """Whether the wearer has finished, if this is all that they have said so far."""
        understood = await asyncio.shield(self.understanding)  # the turn needs it too
        speech, text = self._speech.result(), self.transcript.result().text
        ending = await asyncio.to_thread(self._stages.predictor.predict, speech, text, understood)
        wanted = needs_photo(understood.intent)
        return wire.Prediction(pause_number=pause_number, ending=ending, needs_photo=wanted)

    async def frames(self, question: str) -> RetrievedFrames:
        """The pictures for the question, which is the transcript or the end of it."""
        prefetched = await self._prefetched if question == (await self.transcript).text else None
        return prefetched or await self._retrieve(question)

    def close(self) -> None:
        tasks = self.asked, self.zone, self.transcript, self.understanding, self.photo
        for task in (*tasks, self._speech, self.retriever, self._prefetched):
            if not task.cancel() and not task.cancelled():
                task.exception()  # marks it as seen

    def _date(self, arrived: float) -> Moment:
        with room_to_write(self._wearer.data):  # the turn may be an erasure
            self._wearer.timeline.anchor(self._ask.now, arrived)
        return self._wearer.timeline.locate(self._ask.question.at, self._ask.now)

    def _zone(self) -> tzinfo | None:
        return zone_named(self._ask.question.time_zone) or self._stages.answerer.settings.zone

    async def _transcribe(self) -> Transcript:
        started, speech = time.monotonic(), await self._speech
        # Whisper makes words out of silence.
        text = await self._stages.transcriber.transcribe(speech) if speech.any() else ""
        return Transcript(self._stages.recognizer.words_in(text), time.monotonic() - started)

    def _decode(self, packets: list[bytes]) -> Samples:
        try:
            if self._ask.streamed:
                return from_packets(packets, wire.MAX_SPEECH_S)
            return from_opus(self._ask.question.speech, wire.MAX_SPEECH_S)
        except SaccadeError as error:
            raise SaccadeError(f"the question's sound is refused: {error}") from error

    async def _check_photo(self) -> Photo | None:
        jpeg = await self._jpeg
        return await asyncio.to_thread(Photo.fresh, self._ask.question.id, jpeg) if jpeg else None

    async def _make_retriever(self) -> FrameRetriever:
        photo, asked, zone = await self.photo, await self.asked, await self.zone
        evidence = photo.evidence if photo else None
        return FrameRetriever(self._wearer, self._stages.search, asked, zone, evidence)

    async def _prefetch(self) -> RetrievedFrames | None:
        text, intent = (await self.transcript).text, (await self.understanding).intent
        wanted = text and intent.kind in ("ask", "files") and not self._ask.commands_only
        return await self._retrieve(text) if wanted else None

    async def _retrieve(self, question: str) -> RetrievedFrames:
        retriever = await self.retriever
        frames = await asyncio.to_thread(self._stages.answerer.retrieve_frames, question, retriever)
        await asyncio.to_thread(lambda: [each.jpeg for each in frames.evidence])  # now, not later
        return frames


class UtteranceBuffer:
    """The audio and photo of a turn that is still being spoken.

    A pause starts a transcription, and the photo starts the model's reading of it.
    """

    def __init__(
        self,
        start: Callable[[wire.Ask, list[bytes]], SpeculativeTranscription],
        read_ahead: ReadAhead,
    ) -> None:
        self._start, self._read_ahead = start, read_ahead
        self._packets: list[bytes] = []
        self._photo: bytes | None = None
        self._bytes = self._starts = 0
        self._early: tuple[str, SpeculativeTranscription] | None = None

    def add(self, part: wire.TurnPart) -> SpeculativeTranscription | None:
        """Take a part, and return the transcription that it has started, if any."""
        self._bytes += 20 + sum(map(len, [*part.packets, part.photo or b""]))
        self._packets += part.packets
        is_late_photo = part.photo and not (self._photo or part.packets or part.pause)
        self._photo = part.photo or self._photo
        if self._bytes > wire.MAX_MESSAGE_BYTES or len(self._packets) > _MAX_PACKETS:
            raise wire.BadMessage("the parts of this turn are over the limit of a message")
        self._read_ahead.start(self._photo)
        if not is_late_photo:
            self._drop_early()
        if part.pause and self._starts < MAX_EARLY_STARTS:
            self._starts += 1
            self._early = part.pause.question.id, self._start(part.pause, list(self._packets))
        if self._early and self._photo:
            self._early[1].set_photo(self._photo)
        return self._early[1] if self._early and part.pause else None

    def finish(self, ask: wire.Ask) -> SpeculativeTranscription:
        """The transcription of the whole turn: the last pause's, if nothing was said after it."""
        if self._early and ask.streamed and self._early[0] == ask.question.id:
            (_, transcription), self._early = self._early, None
        else:
            transcription = self._start(ask, list(self._packets))
        transcription.set_photo(self._photo if ask.streamed else ask.question.photo)
        transcription.understanding.add_done_callback(self._read_ahead.stop_if_unwanted)
        return transcription

    def close(self) -> None:
        self._drop_early()
        self._read_ahead.close()

    def _drop_early(self) -> None:
        """Cancel the transcription that a pause started."""
        if self._early:
            self._early[1].close()
        self._early = None
