"""A turn while it is being spoken, and the messages that carry it up as it goes."""

import asyncio
from collections.abc import AsyncIterator

from device.capture.loop import Shot
from device.system import clock
from device.voice.listener import SpeechChunk
from saccade import wire
from saccade.sound import OpusEncoder, Samples, to_opus

_PACKETS_A_PART = 10  # a fifth of a second: each message costs as much as two packets


class Utterance:
    """Nothing is sent until the wearer speaks, so a false wake shows the bridge nothing."""

    def __init__(
        self, question: wire.Question, shot: asyncio.Future[Shot | None], overlaps: str
    ) -> None:
        self._overlaps = overlaps[-1000:]
        self.id = question.id
        self.shot = shot
        self._question = question
        self._said: asyncio.Queue[SpeechChunk | None] = (
            asyncio.Queue()
        )  # the listener bounds a turn
        self._speech: asyncio.Future[Samples | None] = asyncio.get_running_loop().create_future()
        self._streamed = False

    def hear(self, said: SpeechChunk) -> None:
        self._streamed = True
        self._stamp()
        self._said.put_nowait(said)

    def end(self, speech: Samples | None) -> None:
        if not self._streamed:
            self._stamp()
        self._speech.set_result(speech)
        self._said.put_nowait(None)

    async def question(self) -> wire.Question | None:
        """The whole of it, for the store, or None if nothing was said."""
        if (speech := await asyncio.shield(self._speech)) is None:
            return None
        opus, shot = await asyncio.to_thread(to_opus, speech), await asyncio.shield(self.shot)
        return self._bare(shot).model_copy(update={"speech": opus, "photo": shot and shot.photo})

    async def messages(self) -> AsyncIterator[wire.TurnPart | wire.Ask]:
        encoder, packets, photo_sent = OpusEncoder(), [], False
        while said := await self._said.get():
            packets += await asyncio.to_thread(encoder.encode, said.sound)
            if not photo_sent and (said.pause or self.shot.done()):
                shot, photo_sent = await asyncio.shield(self.shot), True
                yield wire.TurnPart(photo=shot.photo if shot else None)
            if said.pause or len(packets) >= _PACKETS_A_PART:
                yield wire.TurnPart(packets=packets, pause=self._ask() if said.pause else None)
                packets = []
        if self._streamed and self._speech.result() is not None:
            yield self._ask()
        elif question := await self.question():
            yield ask_for(question)

    def _stamp(self) -> None:
        self._question = self._question.model_copy(update={"at": clock.stamp()})

    def _bare(self, shot: Shot | None) -> wire.Question:
        return self._question.model_copy(update={"source_px": shot and shot.long_edge})

    def _ask(self) -> wire.Ask:
        return ask_for(self._bare(self.shot.result()), streamed=True, overlaps=self._overlaps)


def ask_for(question: wire.Question, **manner: bool | str) -> wire.Ask:
    fields = {"now": clock.stamp(), "question": question, "renders": True, "takes_commands": True}
    return wire.Ask.model_validate(fields | manner)
