"""The pages for asking a question, seeing why an answer was given, and judging it."""

import asyncio
import re
import time
from dataclasses import replace

from aiohttp import web

from cloud_bridge.core.query import check_question
from cloud_bridge.page import day
from cloud_bridge.page.context import PageContext, PageRoutes, found, go_to, picture
from cloud_bridge.pipeline.router import TypedQuestion, typed_id
from cloud_bridge.storage.memories import MAX_FACT_CHARS
from saccade.errors import SaccadeError, one_line

_ON_A_PAGE = 50

routes = PageRoutes()


@routes.post("/ask")
async def _ask(request: web.Request) -> web.Response:
    """The form brings its own id, so that pressing the button twice is paid for once."""
    context = PageContext.of(request)
    try:
        question = check_question(context["question"])
    except SaccadeError as error:
        return await asyncio.to_thread(day.day, replace(context, error=str(error)))
    id = context["id"] if re.fullmatch(r"typed-[0-9a-f]{24}", context["id"]) else typed_id()
    earlier = await asyncio.to_thread(context.wearer.turns.get, id)
    if earlier and (earlier.question != question or earlier.failure):  # after the Back button
        id = typed_id()
    context.services.limits.admit_question(context.owner)
    turn = context.services.turn_manager.typed(
        context.owner, context.wearer, TypedQuestion(question, id, reads_files=True)
    )
    async for _ in turn.follow():
        pass
    return go_to(f"/answers/{id}")


@routes.page("/answers")
def _list(context: PageContext) -> web.Response:
    wearer, skipped = context.wearer, context.number("page") * _ON_A_PAGE
    turns = wearer.turns.between(0, float("inf"), _ON_A_PAGE + 1, skipped)
    rows = [(turn, wearer.cases.get(turn.id)) for turn in turns[:_ON_A_PAGE]]
    return context.show("answers", rows=rows, more=len(turns) > _ON_A_PAGE)


@routes.page("/answers/{id}")
def _answer(context: PageContext) -> web.Response:
    wearer = context.wearer
    turn = found(wearer.turns.get(context["id"]), "answer")
    answer = turn.answer
    bank = wearer.bank_history.get(answer.bank) if answer else None
    return context.show(
        "answer",
        turn=turn,
        answer=answer,
        case=wearer.cases.get(turn.id),
        steps=wearer.prompt_images.captions(turn.id),
        keyframes=day.thumbnails(context, wearer.timeline.refs(answer.frames if answer else [])),
        skills_then=bank.skills if bank else {},
        skills_now=wearer.bank().skills,
        memories=[wearer.memories.get(id) for id in answer.memories] if answer else [],
        longest=MAX_FACT_CHARS,
    )


@routes.page("/answers/{id}/pictures/{step}/{place}")
def _picture(context: PageContext) -> web.Response:
    step, place = context.number("step"), context.number("place")
    return picture(context.wearer.prompt_images.jpeg(context["id"], step, place))


@routes.action("/answers/{id}/verdict", on_error=_answer)
def _judge(context: PageContext) -> web.Response:
    reference, right = one_line(context["truth"]), context["verdict"] == "right"
    if context["verdict"] not in ("right", "wrong"):
        raise SaccadeError("a verdict is right or wrong")
    if len(reference) > MAX_FACT_CHARS:
        raise SaccadeError(f"a correction has up to {MAX_FACT_CHARS} characters")
    with context.wearer.database.write():
        if (case := context.wearer.cases.get(context["id"])) is None:
            raise SaccadeError("this answer's pictures are no longer kept, so it cannot be judged")
        references = [case.answer] if right else [*filter(None, [reference])]
        at = max(time.time(), case.judged_at)
        context.recorder.judge(case, "right" if right else "wrong", references, at)
    done = "right" if right else "corrected" if reference else "wrong"
    return go_to(f"/answers/{case.id}", done=done)
