"""The transcription stage, which can start before the wearer has finished speaking."""

import asyncio
import time
from collections.abc import Callable

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.query import MAX_QUESTION_CHARS
from cloud_bridge.core.times import Moment, zone_named
from cloud_bridge.models.base import Transcriber
from cloud_bridge.perception.quality import photo_warning
from cloud_bridge.retrieval.frames import FrameRetriever, RetrievedFrames
from cloud_bridge.retrieval.search import IndexSearch
from cloud_bridge.storage.wearers import Wearer
from saccade import wire
from saccade.errors import SaccadeError, one_line
from saccade.sound import Samples, from_opus, from_packets

MAX_EARLY_STARTS = 5
_MAX_PACKETS = 400 * wire.MAX_SPEECH_S  # of Opus's shortest


class SpeculativeTranscription:
    """The tasks that transcribe an utterance, and prefetch its frames in case it is a question.

    One is started at each pause, and closed if speech resumes. That is safe, because it stores
    nothing but the offset of the device's clock.
    """

    def __init__(
        self,
        transcriber: Transcriber,
        answerer: Answerer,
        search: IndexSearch,
        wearer: Wearer,
        ask: wire.Ask,
        packets: list[bytes],
    ) -> None:
        self._answerer, self._wearer, self._ask = answerer, wearer, ask
        self.asked = asyncio.create_task(asyncio.to_thread(self._date, time.time()))
        self.text = asyncio.create_task(self._transcribe(transcriber, packets))
        self.retriever = asyncio.create_task(self._check_photo(search))
        self._prefetched = asyncio.create_task(self._prefetch())

    async def frames(self, question: str) -> RetrievedFrames:
        """The pictures for the question, which is the transcript or the end of it."""
        whole, _ = await self.text
        return await (self._prefetched if question == whole else self._retrieve(question))

    def close(self) -> None:
        for task in (self.asked, self.text, self.retriever, self._prefetched):
            if not task.cancel() and not task.cancelled():
                task.exception()  # marks it as seen

    def _date(self, arrived: float) -> Moment:
        self._wearer.timeline.anchor(self._ask.now, arrived)
        return self._wearer.timeline.locate(self._ask.question.at, self._ask.now)

    async def _transcribe(
        self, transcriber: Transcriber, packets: list[bytes]
    ) -> tuple[str, float]:
        """The words, which are empty if there were none, and the seconds that it took."""
        started, speech = time.monotonic(), await asyncio.to_thread(self._decode, packets)
        # Whisper makes words out of silence.
        text = one_line(await transcriber.transcribe(speech)) if speech.any() else ""
        has_words = any(character.isalnum() for character in text)
        return text[:MAX_QUESTION_CHARS] if has_words else "", time.monotonic() - started

    def _decode(self, packets: list[bytes]) -> Samples:
        try:
            if self._ask.streamed:
                return from_packets(packets, wire.MAX_SPEECH_S)
            return from_opus(self._ask.question.speech, wire.MAX_SPEECH_S)
        except SaccadeError as error:
            raise SaccadeError(f"the question's sound is refused: {error}") from error

    async def _check_photo(self, search: IndexSearch) -> tuple[FrameRetriever, str]:
        """The retriever for this turn, and any warning that its photo is dark or blurred."""
        question, photo, warning = self._ask.question, None, ""
        if question.photo:
            photo = Evidence(question.id, question.photo, 0, fresh=True)
            warning = await asyncio.to_thread(photo_warning, question.photo)
            await asyncio.to_thread(lambda: photo.jpeg)
        zone = (
            await asyncio.to_thread(zone_named, question.time_zone) or self._answerer.settings.zone
        )
        return FrameRetriever(self._wearer, search, await self.asked, zone, photo), warning

    async def _prefetch(self) -> RetrievedFrames:
        text, _ = await self.text
        wanted = text and not self._ask.commands_only
        return await self._retrieve(text) if wanted else RetrievedFrames([])

    async def _retrieve(self, question: str) -> RetrievedFrames:
        retriever, _ = await self.retriever
        frames = await asyncio.to_thread(self._answerer.retrieve_frames, question, retriever)
        await asyncio.to_thread(lambda: [each.jpeg for each in frames.evidence])  # now, not later
        return frames


class UtteranceBuffer:
    """The audio and photo of a turn that is still being spoken. A pause starts a transcription."""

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
        self.close()
        if part.pause and self._starts < MAX_EARLY_STARTS:
            self._starts += 1
            self._early = part.pause.question.id, self._transcribe(part.pause)

    def finish(self, ask: wire.Ask) -> SpeculativeTranscription:
        """The transcription of the whole turn: the last pause's, if nothing was said after it."""
        if self._early and ask.streamed and self._early[0] == ask.question.id:
            (_, transcription), self._early = self._early, None
            return transcription
        return self._transcribe(ask)

    def close(self) -> None:
        """Cancel the transcription that a pause started."""
        if self._early:
            self._early[1].close()
        self._early = None

    def _transcribe(self, ask: wire.Ask) -> SpeculativeTranscription:
        if ask.streamed:
            question = ask.question.model_copy(update={"photo": self._photo})
            ask = ask.model_copy(update={"question": question})
        return self._start(ask, list(self._packets))
