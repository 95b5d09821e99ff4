import asyncio

import pytest

from device.system import clock
from saccade import sound, wire
from tests.support import question, spoken_question


class PhotoSpy:
    """A model's `read_ahead`, which notes its photos and lasts until it is cancelled."""

    def __init__(self):
        self.photos, self.begun, self.ended = [], asyncio.Event(), asyncio.Event()

    async def __call__(self, photo):
        self.photos.append(photo)
        self.begun.set()
        try:
            await asyncio.Future()
        finally:
            self.ended.set()


async def talk(link, spy, finishes=True):
    """Send the photo, go on talking only once the model has it, and yield the replies."""
    photo, encoder = question("q").photo, sound.OpusEncoder()
    asked = wire.Question(id="q", at=clock.device_time(), speech=b"", photo=None)

    async def messages():
        yield wire.TurnPart(photo=photo)
        await asyncio.wait_for(spy.begun.wait(), 30)
        yield wire.TurnPart(packets=encoder.encode(spoken_question()[-40_000:]))
        if finishes:
            yield wire.Ask(now=clock.device_time(), question=asked, streamed=True)

    async for reply in link.converse(messages()):
        yield reply


@pytest.fixture
async def spy(bridge):
    async with bridge.up():
        bridge.models.answerer.model.read_ahead = spy = PhotoSpy()
        yield spy


async def test_the_model_has_the_photo_from_before_the_question_until_its_answer(
    bridge, model, spy
):
    model.transcript, held = "What am I looking at?", []
    stream = bridge.models.answerer.model.stream
    bridge.models.answerer.model.stream = lambda prompt: (
        held.append(not spy.ended.is_set()) or stream(prompt)
    )
    async with bridge.link() as link:
        replies = [reply async for reply in talk(link, spy)]
    assert isinstance(replies[-1], wire.Done)
    assert (spy.photos, held) == ([question("q").photo], [True])
    await asyncio.wait_for(spy.ended.wait(), 30)


async def test_a_question_about_the_past_stops_it_before_the_model_is_called(bridge, model, spy):
    model.transcript, held = "What colour was the door?", []
    stream = bridge.models.answerer.model.stream
    bridge.models.answerer.model.stream = lambda prompt: (
        held.append(not spy.ended.is_set()) or stream(prompt)
    )
    async with bridge.link() as link:
        await anext(reply async for reply in talk(link, spy) if isinstance(reply, wire.Done))
    assert held == [False]


async def test_a_turn_that_is_given_up_leaves_nothing_of_its_photo(bridge, spy):
    async with bridge.link() as link:
        talking = asyncio.create_task(anext(talk(link, spy, finishes=False)))
        await asyncio.wait_for(spy.begun.wait(), 30)
        talking.cancel()
    await asyncio.wait_for(spy.ended.wait(), 30)
