"""Asking a question, each answer with why it was given, and the owner's verdict on it."""

import asyncio
import re
import time
from dataclasses import replace

from aiohttp import web

from cloud_bridge.answering.answerer import check_question
from cloud_bridge.learning.feedback import MAX_FACT_CHARS
from cloud_bridge.page import day
from cloud_bridge.page.visits import Routes, Visit, found, go_to, picture
from cloud_bridge.talk.questions import Typed, typed_id
from saccade.errors import SaccadeError, one_line

_ON_A_PAGE = 50

routes = Routes()


@routes.post("/ask")
async def _ask(request: web.Request) -> web.Response:
    """The form brings its own id, so that pressing the button twice is paid for once."""
    visit = Visit.of(request)
    try:
        question = check_question(visit["question"])
    except SaccadeError as error:
        return await asyncio.to_thread(day.day, replace(visit, error=str(error)))
    id = visit["id"] if re.fullmatch(r"typed-[0-9a-f]{24}", visit["id"]) else typed_id()
    earlier = await asyncio.to_thread(visit.wearer.answers.get, id)
    if earlier and (earlier.question != question or earlier.failure):  # after the Back button
        id = typed_id()
    visit.bridge.limits.admit_question(visit.owner)
    turn = visit.bridge.turns.type(visit.owner, visit.wearer, Typed(question, id))
    async for _ in turn.follow():
        pass
    return go_to(f"/answers/{id}")


@routes.page("/answers")
def _list(visit: Visit) -> web.Response:
    wearer, skipped = visit.wearer, visit.number("page") * _ON_A_PAGE
    turns = wearer.answers.between(0, float("inf"), _ON_A_PAGE + 1, skipped)
    rows = [(turn, wearer.cases.get(turn.id)) for turn in turns[:_ON_A_PAGE]]
    return visit.show("answers", rows=rows, more=len(turns) > _ON_A_PAGE)


@routes.page("/answers/{id}")
def _answer(visit: Visit) -> web.Response:
    wearer = visit.wearer
    turn = found(wearer.answers.get(visit["id"]), "answer")
    answer = turn.answer
    bank = wearer.history.get(answer.bank) if answer else None
    return visit.show(
        "answer",
        turn=turn,
        answer=answer,
        case=wearer.cases.get(turn.id),
        steps=wearer.shown.captions(turn.id),
        keyframes=day.tiles(visit, wearer.timeline.sightings(answer.frames if answer else [])),
        skills_then=bank.skills if bank else {},
        skills_now=wearer.bank().skills,
        memories=[wearer.memories.get(id) for id in answer.memories] if answer else [],
        longest=MAX_FACT_CHARS,
    )


@routes.page("/answers/{id}/pictures/{step}/{place}")
def _picture(visit: Visit) -> web.Response:
    return picture(
        visit.wearer.shown.jpeg(visit["id"], visit.number("step"), visit.number("place"))
    )


@routes.action("/answers/{id}/verdict", on_error=_answer)
def _judge(visit: Visit) -> web.Response:
    truth, right = one_line(visit["truth"]), visit["verdict"] == "right"
    if visit["verdict"] not in ("right", "wrong"):
        raise SaccadeError("a verdict is right or wrong")
    if len(truth) > MAX_FACT_CHARS:
        raise SaccadeError(f"a correction has up to {MAX_FACT_CHARS} characters")
    with visit.wearer.database.write():
        if (case := visit.wearer.cases.get(visit["id"])) is None:
            raise SaccadeError("this answer's pictures are no longer kept, so it cannot be judged")
        truths = [case.answer] if right else [truth] * bool(truth)
        at = max(time.time(), case.judged_at)
        visit.lessons.judge(case, "right" if right else "wrong", truths, at)
    done = "right" if right else "corrected" if truth else "wrong"
    return go_to(f"/answers/{case.id}", done=done)
