"""Questions put to the topics' handlers, with stand-ins for the specialists and the model."""

from contextlib import closing
from datetime import UTC, datetime
from functools import cache

import cv2
import pytest

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.answering.topics.dispatch import answer_inquiry
from cloud_bridge.answering.topics.inquiry import Inquiry
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.images import size_of
from cloud_bridge.core.intent import Subject
from cloud_bridge.core.prompt import Usage
from cloud_bridge.core.query import Query
from cloud_bridge.models.base import Capabilities
from cloud_bridge.perception.quality import Photo
from cloud_bridge.perception.specialists import Specialist, Specialists
from cloud_bridge.retrieval.frames import Candidates
from cloud_bridge.settings import AnswerSettings, PerceptionSettings
from saccade import pictures
from saccade.ocr.text import TextLine, TextRegion
from saccade.skills.bank import Bank
from saccade.views.drawing import WHOLE
from tests.support import scene

NOW = datetime(2026, 3, 4, 12, 0, tzinfo=UTC)


@cache
def _picture(width, spoilt):
    pixels = scene(1, (width, 192))
    if spoilt == "dark":
        pixels = pixels // 10
    elif spoilt == "blurred":
        pixels = cv2.GaussianBlur(pixels, (0, 0), 3)
    return pictures.encode(pixels, "jpeg", 90)


class Bench:
    """It plays the reader, the detector, the camera and the model. A picture's width is its key."""

    name = "scripted"

    def __init__(self, ranker):
        self.capabilities = Capabilities(4, follows_instructions=False)
        self.reply, self.prompts, self.ranker = "It is a cat.", [], ranker
        self.texts, self.sightings, self.next_pictures, self.waits = {}, {}, [], []
        self.keyframes, self.complete, self.memories = [], True, None
        self.inquiry = self.answer = None
        self.specialists = Specialists(PerceptionSettings())
        self.specialists.reader = Specialist("text reader", "ocr", lambda: True, lambda: self)
        self.specialists.detector = Specialist("detector", "local", lambda: True, lambda: self)

    def picture(self, *lines, spoilt=None, cut=(), cuts_lines=False, sighting=None):
        width = 256 + len(self.sightings)
        self.sightings[width] = sighting
        if lines:
            read = [TextLine(each) if isinstance(each, str) else each for each in lines]
            self.texts[width] = TextRegion(WHOLE, 20, cut, cuts_lines), read
        return _picture(width, spoilt)

    def saw(self, age_s, *lines, **picture):
        self.keyframes.append(Evidence(f"k{age_s}", self.picture(*lines, **picture), age_s))

    async def ask(self, topic, question, picture=None, thing="", past=False, **more):
        """Returns all that is said. The last reading carries over, as it does between turns."""
        photo = Photo.fresh("q", picture) if picture else None
        evidence = [*([photo.evidence] if photo else []), *self.keyframes]
        query = Query(
            question, evidence, now=NOW, asked_at=NOW.timestamp(), **more.pop("query", {})
        )
        answerer = Answerer(self, self.ranker, AnswerSettings())
        earlier = self.inquiry and self.inquiry.reading
        self.inquiry = Inquiry(
            query,
            Subject(topic, thing, past),
            photo,
            answerer,
            self.specialists,
            self._candidates,
            self.memories,
            **{"earlier": earlier, "in_parts": True} | more,
        )

        def ask_model(query, check):
            return answerer.stream(query, Bank([]), self.memories, check=check)

        *events, self.answer = [each async for each in answer_inquiry(self.inquiry, ask_model)]
        assert [each.text for each in events if each.kind == "sentence"] == self.answer.sentences
        return self.answer.text

    async def _candidates(self, thing, count):
        return Candidates(self.keyframes[:count], self.complete)

    async def stream(self, prompt):
        self.prompts.append(prompt)
        yield self.reply
        yield Usage(len(prompt.pictures), 1, 1, 0)

    def locate(self, photo):
        return self.texts.get(photo.shape[1], [None])[0]

    def read(self, picture, region, shows):
        yield from self.texts[picture.shape[1]][1]

    def find(self, picture, thing):
        return self.sightings[size_of(picture)[0]]

    def search(self, pictures, thing):
        found = ((place, self.find(each, thing)) for place, each in enumerate(pictures))
        return next((each for each in found if each[1]), None)

    async def retake(self, wait_s):
        self.waits.append(wait_s)
        return await self.preview()

    async def preview(self):
        return self.next_pictures.pop(0) if self.next_pictures else None


@pytest.fixture
def small(ranker):
    bench = Bench(ranker)
    with closing(bench.specialists):
        yield bench


@pytest.fixture
def capable(small):
    small.capabilities = Capabilities(9)
    return small
