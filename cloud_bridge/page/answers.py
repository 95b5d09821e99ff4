"""Asking a question, each answer with why it was given, and the owner's verdict on it."""

import asyncio
import re
import time
from dataclasses import replace

from aiohttp import web

from cloud_bridge.core.query import check_question
from cloud_bridge.page import day
from cloud_bridge.page.context import PageContext, PageRoutes, found, go_to, picture
from cloud_bridge.pipeline.handlers.question import TypedQuestion, typed_id
from cloud_bridge.storage.memories import MAX_FACT_CHARS
from saccade.errors import SaccadeError, one_line

_ON_A_PAGE = 50

routes = PageRoutes()


@routes.post("/ask")
async def _ask(request: web.Request) -> web.Response:
    """The form brings its own id, so that pressing the button twice is paid for once."""
    visit = PageContext.of(request)
    try:
        question = check_question(visit["question"])
    except SaccadeError as error:
        return await asyncio.to_thread(day.day, replace(visit, error=str(error)))
    id = visit["id"] if re.fullmatch(r"typed-[0-9a-f]{24}", visit["id"]) else typed_id()
    earlier = await asyncio.to_thread(visit.wearer.turns.get, id)
    if earlier and (earlier.question != question or earlier.failure):  # after the Back button
        id = typed_id()
    visit.bridge.limits.admit_question(visit.owner)
    turn = visit.bridge.turns.type(visit.owner, visit.wearer, TypedQuestion(question, id))
    async for _ in turn.follow():
        pass
    return go_to(f"/answers/{id}")


@routes.page("/answers")
def _list(visit: PageContext) -> web.Response:
    wearer, skipped = visit.wearer, visit.number("page") * _ON_A_PAGE
    turns = wearer.turns.between(0, float("inf"), _ON_A_PAGE + 1, skipped)
    rows = [(turn, wearer.cases.get(turn.id)) for turn in turns[:_ON_A_PAGE]]
    return visit.show("answers", rows=rows, more=len(turns) > _ON_A_PAGE)


@routes.page("/answers/{id}")
def _answer(visit: PageContext) -> web.Response:
    wearer = visit.wearer
    turn = found(wearer.turns.get(visit["id"]), "answer")
    answer = turn.answer
    bank = wearer.bank_history.get(answer.bank) if answer else None
    return visit.show(
        "answer",
        turn=turn,
        answer=answer,
        case=wearer.cases.get(turn.id),
        steps=wearer.prompt_images.captions(turn.id),
        keyframes=day.thumbnails(visit, wearer.timeline.sightings(answer.frames if answer else [])),
        skills_then=bank.skills if bank else {},
        skills_now=wearer.bank().skills,
        memories=[wearer.memories.get(id) for id in answer.memories] if answer else [],
        longest=MAX_FACT_CHARS,
    )


@routes.page("/answers/{id}/pictures/{step}/{place}")
def _picture(visit: PageContext) -> web.Response:
    return picture(
        visit.wearer.prompt_images.jpeg(visit["id"], visit.number("step"), visit.number("place"))
    )


@routes.action("/answers/{id}/verdict", on_error=_answer)
def _judge(visit: PageContext) -> web.Response:
    reference, right = one_line(visit["truth"]), visit["verdict"] == "right"
    if visit["verdict"] not in ("right", "wrong"):
        raise SaccadeError("a verdict is right or wrong")
    if len(reference) > MAX_FACT_CHARS:
        raise SaccadeError(f"a correction has up to {MAX_FACT_CHARS} characters")
    with visit.wearer.database.write():
        if (case := visit.wearer.cases.get(visit["id"])) is None:
            raise SaccadeError("this answer's pictures are no longer kept, so it cannot be judged")
        references = [case.answer] if right else [reference] * bool(reference)
        at = max(time.time(), case.judged_at)
        visit.lessons.judge(case, "right" if right else "wrong", references, at)
    done = "right" if right else "corrected" if reference else "wrong"
    return go_to(f"/answers/{case.id}", done=done)
