"""Questions for the model: those that any model is fit for, and all the others."""

import re

from cloud_bridge.answering.topics import recall
from cloud_bridge.answering.topics.aim import Aim, Obstacle, fault_obstacle
from cloud_bridge.answering.topics.inquiry import Inquiry, Steps
from cloud_bridge.answering.topics.reading import keep_reading
from cloud_bridge.answering.topics.text import answer_in
from cloud_bridge.intents.responses import response
from cloud_bridge.perception.inspection import Inspection
from cloud_bridge.perception.quality import Fault
from cloud_bridge.retrieval.memories import is_deictic

_ABOUT_COLOUR = re.compile(r"\b(?:colou?rs?|colou?red|shade)\b", re.I)


async def describe(inquiry: Inquiry) -> Steps:
    """Have the model say what is in view, unless the photo cannot show it."""
    in_the_way: set[Fault] = {"dark", "covered", "glare"}
    # A blurred room is still a room, and a plain cloth has a colour.
    if not (inquiry.capable or _ABOUT_COLOUR.search(inquiry.query.question)):
        in_the_way.add("featureless")
    if not inquiry.capable and inquiry.subject.topic == "count":
        in_the_way.add("blurred")

    async def judge(inspection: Inspection) -> Obstacle | None:
        fault = inspection.photo.fault
        return fault_obstacle(fault) if fault and fault in in_the_way else None

    aim = Aim(inquiry, judge)
    if inquiry.about_the_photo:
        async for sentence in aim.sentences():
            yield sentence
    if not aim.failed:
        yield inquiry.query


async def anything_else(inquiry: Inquiry) -> Steps:
    """A capable model answers. For a small one, only print or the wearer's own words do."""
    if inquiry.capable:
        yield inquiry.query
        return
    told = await recall.anything_close(inquiry)
    for sentence in told:
        yield sentence
    if not (inquiry.photo and inquiry.about_the_photo and is_deictic(inquiry.query.question)):
        if not told:
            yield response("cannot_answer")
            yield response("can_do")
        return
    inquiry.cite(inquiry.photo.evidence)
    inspection = await inquiry.inspect(inquiry.photo.evidence)
    if answer := await answer_in(inquiry, inspection):
        await keep_reading(inquiry, inspection)
    elif await inspection.has_text():
        answer = [response("cannot_tell"), response("can_read")]
    elif fault := inquiry.photo.fault:
        answer = [response("cannot_tell"), *fault_obstacle(fault).sentences]
    else:
        answer = [response("cannot_tell"), response("can_do")]
    for sentence in answer:
        yield sentence
