"""Questions that print answers, such as "what's the total?"."""

import asyncio
from dataclasses import replace

from cloud_bridge.answering.fields.answer import answer_from_text, asks_for_a_field
from cloud_bridge.answering.topics import recall
from cloud_bridge.answering.topics.aim import Aim, Obstacle, framing_advice, unreadable
from cloud_bridge.answering.topics.findings import findings_in, findings_of_reading, with_findings
from cloud_bridge.answering.topics.inquiry import Inquiry, Steps
from cloud_bridge.answering.topics.reading import MAX_KEYFRAMES_READ, keep_reading
from cloud_bridge.core.reading import Reading
from cloud_bridge.intents.responses import response
from cloud_bridge.perception.inspection import Inspection
from saccade.ocr.speech import UNREADABLE
from saccade.ocr.text import TextLine

_SHORT_TEXT_WORDS = 15


async def ask_text(inquiry: Inquiry) -> Steps:
    if not inquiry.capable:
        for sentence in await recall.health_facts(inquiry):
            yield sentence
    if (reading := inquiry.earlier) and await _means_earlier_text(inquiry):
        if inquiry.capable:
            inquiry.reading = reading
            yield with_findings(inquiry, findings_of_reading(inquiry, reading))
            return
        if answer := await _from_reading(inquiry, reading):
            for sentence in answer:
                yield sentence
            return
    async for step in (_ask_photo if inquiry.about_the_photo else _ask_keyframes)(inquiry):
        yield step


async def answer_in(inquiry: Inquiry, inspection: Inspection) -> list[str]:
    """The answer that a picture's text gives, if it gives one."""
    lines = await inspection.lines()
    return await _answer(inquiry, lines, incomplete=bool(await inspection.cut_off()))


async def _answer(inquiry: Inquiry, lines: list[TextLine], incomplete: bool) -> list[str]:
    question, today = inquiry.query.question, inquiry.today
    return await asyncio.to_thread(answer_from_text, question, lines, today, incomplete)


async def _means_earlier_text(inquiry: Inquiry) -> bool:
    """Whether the wearer has put down what was read, and holds up nothing else."""
    if not (inquiry.photo and inquiry.about_the_photo):
        return not inquiry.query.time_note or inquiry.photo is None
    inspection = await inquiry.inspect(inquiry.photo.evidence)
    return inquiry.query.follow_up and not (inquiry.photo.fault or await inspection.region())


async def _from_reading(inquiry: Inquiry, reading: Reading) -> list[str]:
    if not (answer := await _answer(inquiry, reading.lines, reading.incomplete)):
        return []
    inquiry.reading = reading
    return [response("seen_text", when=inquiry.when(inquiry.now - reading.seen_at)), *answer]


async def _ask_photo(inquiry: Inquiry) -> Steps:
    answer: list[str] = []

    async def judge(inspection: Inspection) -> Obstacle | None:
        if inquiry.capable:
            spoilt = inspection.photo.fault and not await inspection.has_text()
            return await unreadable(inspection) if spoilt else None
        answer[:] = await answer_in(inquiry, inspection) or await recall.corrections(inquiry)
        if answer:
            return None
        if not await inspection.has_text():
            return await unreadable(inspection)
        region = await inspection.region()
        advice = framing_advice(region) if region else []
        return Obstacle(advice) if advice else None

    aim = Aim(inquiry, judge)
    async for sentence in aim.sentences():
        yield sentence
    if not inquiry.photo:
        return
    inspection = await inquiry.inspect(inquiry.photo.evidence)
    reading = await keep_reading(inquiry, inspection) if await inspection.has_text() else None
    if aim.failed:
        return
    if inquiry.capable:
        # A model may call the last figure in view the total, and that figure was read.
        may_be_cut = asks_for_a_field(inquiry.query.question) and await inspection.cut_off()
        unchecked = bool(may_be_cut) and not await answer_in(inquiry, inspection)
        yield replace(with_findings(inquiry, await findings_in(inspection)), unchecked=unchecked)
    elif not answer and reading:
        text = " ".join(each for each in reading.sentences if each != UNREADABLE)
        short = len(text.split()) <= _SHORT_TEXT_WORDS
        answer = [response("cannot_tell")]
        answer += [response("only_text", text=text) if short else response("not_in_print")]
    for sentence in [*answer, *(await inspection.cut_off() if reading else ())]:
        yield sentence


async def _ask_keyframes(inquiry: Inquiry) -> Steps:
    keyframes = [each for each in inquiry.query.evidence if not each.fresh][:MAX_KEYFRAMES_READ]
    for keyframe in keyframes:
        inspection = await inquiry.inspect(keyframe)
        if inquiry.capable and await inspection.has_text():
            inquiry.cite(keyframe)
            yield with_findings(inquiry, await findings_in(inspection))
            return
        if not inquiry.capable and (answer := await answer_in(inquiry, inspection)):
            await keep_reading(inquiry, inspection)
            yield response("seen_text", when=inquiry.when(keyframe.age_s, keyframe.certain))
            for sentence in answer:
                yield sentence
            return
    if inquiry.capable:
        yield inquiry.query
        return
    nothing = response("not_in_seen_text" if keyframes else "no_picture")
    for sentence in await recall.anything_close(inquiry) or [nothing]:
        yield sentence
