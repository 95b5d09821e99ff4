"""Reading a text aloud word for word, in parts that the wearer can move between."""

from contextlib import aclosing
from dataclasses import replace

from cloud_bridge.answering.speech.spoken_form import spoken_form
from cloud_bridge.answering.topics.aim import Aim, Obstacle, framing_advice, unreadable
from cloud_bridge.answering.topics.inquiry import Inquiry, Steps
from cloud_bridge.core.reading import Reading
from cloud_bridge.intents.responses import response
from cloud_bridge.perception.inspection import Inspection

PART_WORDS = 120
MAX_KEYFRAMES_READ = 4


async def read(inquiry: Inquiry) -> Steps:
    if inquiry.photo and inquiry.about_the_photo:
        steps = _read_photo(inquiry)
    else:
        steps = _read_keyframe(inquiry)
    async for step in steps:
        yield step


async def move(inquiry: Inquiry) -> Steps:
    """Go on with the last reading, go back in it, or start it again."""
    if (reading := inquiry.earlier) is None:
        # To a model that can hold a conversation, "go on" also means something else.
        goes_on = inquiry.capable and inquiry.query.history
        yield inquiry.query if goes_on else response("no_reading")
        return
    sentences, cut_at = reading.sentences, where_cut_off(inquiry, reading)
    match inquiry.subject.topic:
        case "continue":
            start = reading.end if cut_at is None else cut_at
        case "back" if cut_at is not None:
            start = max(cut_at - 1, 0)
        case "back":
            start = reading.start - _part_length(sentences[: reading.start][::-1])
        case _:
            start = 0
    if start == len(sentences):
        inquiry.reading = reading
        yield response("end_of_text")
        return
    end = start + _part_length(sentences[start:]) if inquiry.in_parts else len(sentences)
    inquiry.reading = reading.model_copy(update={"start": start, "end": end})
    for sentence in sentences[start:end]:
        yield sentence
    if end < len(sentences):
        yield response("more_text")
    else:
        yield response("end_of_picture" if reading.incomplete else "end_of_text")


def where_cut_off(inquiry: Inquiry, reading: Reading) -> int | None:
    """The sentence of the last part that the wearer interrupted, if they did."""
    heard = f" {inquiry.unfinished.strip()}"
    places = range(reading.start, reading.end)
    return next(
        (n for n in places if heard.endswith(f" {spoken_form(reading.sentences[n])}")), None
    )


async def keep_reading(inquiry: Inquiry, inspection: Inspection, end: int = 0) -> Reading:
    """Keep a picture's whole text for the next turns. The sentences up to `end` have been said."""
    picture = inspection.photo.evidence
    inquiry.cite(picture)
    inquiry.reading = Reading(
        lines=await inspection.lines(),
        sentences=[sentence async for sentence in inspection.sentences()],
        end=end,
        incomplete=bool(await inspection.cut_off()),
        picture=picture.id,
        seen_at=inquiry.now - picture.age_s,
    )
    return inquiry.reading


async def _read_photo(inquiry: Inquiry) -> Steps:
    async def judge(inspection: Inspection) -> Obstacle | None:
        if not await inspection.has_text():
            return (
                None
                if inquiry.capable and not inspection.photo.fault
                else await unreadable(inspection)
            )
        region = await inspection.region()
        if region and region.cuts_lines:
            return Obstacle(framing_advice(region), partial=True)
        return None

    aim = Aim(inquiry, judge)
    async for sentence in aim.sentences():
        yield sentence
    if aim.failed or not inquiry.photo:
        return
    inspection = await inquiry.inspect(inquiry.photo.evidence)
    if not await inspection.has_text():
        # A capable model may make out handwriting, or a script that the reader does not know.
        yield replace(inquiry.query, unchecked=True)
        return
    for sentence in [response("what_shows")] if aim.obstacle else await inspection.cut_off():
        yield sentence
    async for step in _first_part(inquiry, inspection):
        yield step


async def _read_keyframe(inquiry: Inquiry) -> Steps:
    keyframes = [each for each in inquiry.query.evidence if not each.fresh]
    for keyframe in keyframes[:MAX_KEYFRAMES_READ]:
        inspection = await inquiry.inspect(keyframe)
        if await inspection.has_text():
            yield response("seen_text", when=inquiry.when(keyframe.age_s, keyframe.certain))
            for sentence in await inspection.cut_off():
                yield sentence
            async for step in _first_part(inquiry, inspection):
                yield step
            return
    if inquiry.capable and keyframes:
        yield replace(inquiry.query, unchecked=True)
    else:
        yield response("no_text_seen" if keyframes else "no_picture")


async def _first_part(inquiry: Inquiry, inspection: Inspection) -> Steps:
    """Say each sentence as it is read. The rest is read while the wearer listens."""
    said: list[str] = []
    async with aclosing(inspection.sentences()) as sentences:
        async for sentence in sentences:
            if inquiry.in_parts and _part_length([*said, sentence]) == len(said):
                yield response("more_text")
                break
            said.append(sentence)
            yield sentence
    await keep_reading(inquiry, inspection, end=len(said))


def _part_length(sentences: list[str]) -> int:
    """How many of these make a part: enough to reach its length in words."""
    words = 0
    for count, sentence in enumerate(sentences):
        if words >= PART_WORDS:
            return count
        words += len(sentence.split())
    return len(sentences)
