"""The choice of who answers a question, and the making of one answer from what they say."""

import logging
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import replace

from cloud_bridge.answering.answerer import AnswerEvents, SentenceCheck
from cloud_bridge.answering.claims import declines
from cloud_bridge.answering.fields.answer import asks_for_a_field
from cloud_bridge.answering.fields.sums import work_out
from cloud_bridge.answering.topics import finding, products, reading, scene, spelling, summary, text
from cloud_bridge.answering.topics.aim import fault_obstacle
from cloud_bridge.answering.topics.evidence_check import EvidenceCheck
from cloud_bridge.answering.topics.inquiry import Inquiry, Steps
from cloud_bridge.core.answer import NO_MODEL, Answer
from cloud_bridge.core.intent import Topic
from cloud_bridge.core.query import Query
from cloud_bridge.intents.responses import response
from cloud_bridge.perception.specialists import Unavailable
from cloud_bridge.retrieval.memories import is_deictic
from saccade.wire import Notice, Sentence

AskModel = Callable[[Query, SentenceCheck | None], AnswerEvents]

_HANDLERS: dict[Topic, Callable[[Inquiry], Steps]] = {
    "read": reading.read,
    "continue": reading.move,
    "back": reading.move,
    "restart": reading.move,
    "spell": spelling.spell,
    "text": text.ask_text,
    "code": products.scan_code,
    "product": products.identify,
    "identify": products.identify,
    "find": finding.find,
    "guide": finding.guide,
    "scene": scene.describe,
    "count": scene.describe,
    "summary": summary.summarise,
    "other": scene.anything_else,
}

log = logging.getLogger(__name__)


async def answer_inquiry(inquiry: Inquiry, ask_model: AskModel) -> AnswerEvents:
    """Yield each sentence as it is ready, and last the whole answer."""
    if not inquiry.specialists.settings.enabled and inquiry.subject.topic != "summary":
        async for event in ask_model(inquiry.query, None):
            yield event
        return
    started, first_sentence_s = time.monotonic(), 0.0
    said: list[str] = []
    answer = NO_MODEL
    async for event in _events(inquiry, ask_model):
        if isinstance(event, Answer):
            answer = event
            continue
        if isinstance(event, Sentence):
            first_sentence_s = first_sentence_s or time.monotonic() - started
            said.append(event.text)
        yield event
    yield answer.model_copy(
        update={
            "sentences": said,
            "frames": [*dict.fromkeys([*answer.frames, *inquiry.pictures])],
            "memories": [*dict.fromkeys([*answer.memories, *inquiry.recalled])],
            "first_sentence_s": first_sentence_s,
            "seconds": time.monotonic() - started,
        }
    )


async def _events(inquiry: Inquiry, ask_model: AskModel) -> AnswerEvents:
    async for step in _steps(inquiry):
        if isinstance(step, Query):
            events = ask_model(step, EvidenceCheck(inquiry, step))
            async for event in _only_a_guess(events) if step.second_opinion else events:
                yield event
                for sentence in _advice(inquiry, event) if isinstance(event, Answer) else ():
                    yield Sentence(text=sentence)
        else:
            yield step if isinstance(step, Notice) else Sentence(text=step)


async def _only_a_guess(events: AnswerEvents) -> AnswerEvents:
    """An unchecked reply if it offers a guess. One that declines would repeat what was said."""
    guesses = None
    async for event in events:
        if isinstance(event, Sentence):
            guesses = event.text == response("guess") if guesses is None else guesses
        if guesses or not isinstance(event, Sentence):
            yield event


async def _steps(inquiry: Inquiry) -> AsyncIterator[str | Notice | Query]:
    """The handler's steps. If it lacks a specialist, that is said, and a capable model guesses."""
    try:
        async for step in _handler_for(inquiry)(inquiry):
            yield step
    except Unavailable as error:
        news = inquiry.specialists.is_news(error)
        if news:
            log.warning("%s", error)
        if news or not inquiry.capable:
            yield error.spoken
        if inquiry.capable:
            by_specialist_alone = inquiry.subject.topic in ("read", "find", "guide")
            yield replace(inquiry.query, unchecked=by_specialist_alone)


def _handler_for(inquiry: Inquiry) -> Callable[[Inquiry], Steps]:
    """The topic's handler. With a small model, rules take any question that they know."""
    topic, question = inquiry.subject.topic, inquiry.query.question
    if not inquiry.capable and topic in ("other", "count", "text"):
        if work_out(question):
            return _sum
        if asks_for_a_field(question):
            return text.ask_text
    return _HANDLERS[topic]


async def _sum(inquiry: Inquiry) -> Steps:
    yield work_out(inquiry.query.question)[0]


def _advice(inquiry: Inquiry, answer: Answer) -> list[str]:
    """What is wrong with the photo, if that may be why the model could not tell."""
    fault = inquiry.photo.fault if inquiry.photo and inquiry.about_the_photo else None
    pictured = inquiry.subject.topic != "other" or is_deictic(inquiry.query.question)
    stood_in_the_way = pictured and answer.sentences and declines(answer.sentences[0])
    return fault_obstacle(fault).sentences if fault and stood_in_the_way else []
