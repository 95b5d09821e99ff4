"""The pages for asking a question, seeing why an answer was given, and judging it."""

import asyncio
import json
import time
from dataclasses import replace
from functools import partial

from aiohttp import web

from cloud_bridge.core.query import check_question
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.page import day
from cloud_bridge.page.actions import PageRoutes
from cloud_bridge.page.context import PageContext, Shown, found, picture
from cloud_bridge.page.forms import digest_of
from cloud_bridge.pipeline.router import TypedQuestion, typed_id
from cloud_bridge.privacy.redaction import DELETED
from cloud_bridge.retrieval.scope import QuestionScope
from cloud_bridge.storage.cases import EvalCase, Judgement
from cloud_bridge.storage.memories import MAX_FACT_CHARS, Memory
from saccade.errors import SaccadeError, one_line

_ON_A_PAGE = 50

routes = PageRoutes()


@routes.post("/ask")
async def _ask(request: web.Request) -> web.Response:
    """Answer a typed question. It is no `action`, or other forms would wait for the answer."""
    context = PageContext.of(request)
    try:
        typed = await asyncio.to_thread(_question, context)
    except SaccadeError as error:
        asked_on = day.keyframe if context["keyframe"] else day.day
        return await asyncio.to_thread(asked_on, replace(context, refusal=error))
    context.services.limits.admit_question(context.owner)
    turn = context.services.turn_manager.typed(context.owner, context.wearer, typed)
    async for _ in turn.follow():
        pass
    return context.url.redirect("/answers", typed.id)


def _question(context: PageContext) -> TypedQuestion:
    """The turn's id follows from the form, so that a second tap joins the first one's turn."""
    question = check_question(context["question"])
    id = f"typed-{digest_of(json.dumps([context['once'] or typed_id(), question]))}"
    if (earlier := context.wearer.turns.get(id)) and earlier.failure:  # so that it can be retried
        id = typed_id()
    keyframe = day.keyframe_asked_for(context) if context["keyframe"] else None
    scope = QuestionScope(keyframe, day.day_asked_for(context)[1] if context["day"] else None)
    return TypedQuestion(question, id, by_owner=True, scope=scope)


def _verdict_typed(context: PageContext, case: EvalCase) -> tuple[Judgement, list[str]]:
    """A verdict and its right answers. "Wrong" alone leaves a correction as it is."""
    if context["verdict"] == "right":
        return "right", [case.answer]
    if reference := one_line(context["truth"]):
        return "wrong", [reference]
    return "wrong", case.references if case.verdict == "wrong" else []


def _verdict_text(context: PageContext, typed: bool) -> str:
    if (case := context.wearer.cases.get(context["id"])) is None:
        return ""
    verdict, right = _verdict_typed(context, case) if typed else (case.verdict, case.references)
    return ": ".join([verdict or "not judged", *right])


_VERDICT = Shown(
    "the verdict", partial(_verdict_text, typed=False), partial(_verdict_text, typed=True)
)


@routes.page("/answers")
def _list(context: PageContext) -> web.Response:
    wearer, skipped = context.wearer, context.number("page") * _ON_A_PAGE
    turns = wearer.turns.between(0, float("inf"), _ON_A_PAGE + 1, skipped)
    rows = [(turn, wearer.cases.get(turn.id)) for turn in turns[:_ON_A_PAGE]]
    return context.show("answers", rows=rows, more=len(turns) > _ON_A_PAGE)


@routes.page("/answers/{id}")
def _answer(context: PageContext) -> web.Response:
    wearer, digest = context.wearer, context.digest(_VERDICT)
    turn = found(wearer.turns.get(context["id"]), "answer")
    answer = turn.answer
    bank = wearer.bank_history.get(answer.bank) if answer else None
    return context.show(
        "answer",
        digest=digest,
        turn=turn,
        answer=answer,
        case=wearer.cases.get(turn.id),
        steps=wearer.prompt_images.captions(turn.id),
        keyframes=day.thumbnails(context, wearer.timeline.refs(answer.frames if answer else [])),
        skills_then=bank.skills if bank else {},
        skills_now=wearer.bank().skills,
        memories=[_as_used(context, turn, id) for id in answer.memories] if answer else [],
        longest=MAX_FACT_CHARS,
    )


def _as_used(context: PageContext, turn: TurnRecord, id: str) -> Memory | None:
    """The memory that a turn used, unless it is gone, or a later verdict has taken its id."""
    memory = context.wearer.memories.get(id)
    return memory if memory and memory.at <= turn.asked_at else None


@routes.page("/answers/{id}/pictures/{step}/{place}")
def _picture(context: PageContext) -> web.Response:
    step, place = context.number("step"), context.number("place")
    return picture(context.wearer.prompt_images.jpeg(context["id"], step, place))


@routes.action("/answers/{id}/verdict", on_error=_answer, on=_VERDICT)
def _judge(context: PageContext) -> web.Response:
    if context["verdict"] not in ("right", "wrong"):
        raise SaccadeError("a verdict is right or wrong")
    if len(one_line(context["truth"])) > MAX_FACT_CHARS:
        raise SaccadeError(f"a correction has up to {MAX_FACT_CHARS} characters")
    if (case := context.wearer.cases.get(context["id"])) is None:
        raise SaccadeError("this answer's pictures are no longer kept, so it cannot be judged")
    verdict, references = _verdict_typed(context, case)
    if verdict == "right" and DELETED in case.answer:
        raise SaccadeError("some of this answer has been deleted, so it cannot be marked right")
    if (verdict, references) == (case.verdict, case.references):
        return context.url.redirect("/answers", case.id, done="unchanged")
    context.recorder.judge(case, verdict, references, max(time.time(), case.judged_at))
    done = "corrected" if verdict == "wrong" and references else verdict
    return context.url.redirect("/answers", case.id, done=done)
