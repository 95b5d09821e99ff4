"""The check, with no model call, that a candidate changes any recorded view at all."""

import asyncio

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.answering.executor.actions import Mark, ViewAction
from cloud_bridge.learning.examples import Example
from cloud_bridge.learning.runner import ExampleResult, Results
from cloud_bridge.learning.views.edits import Refused
from cloud_bridge.learning.views.journal import digest_of
from saccade.errors import SaccadeError
from saccade.skills.bank import Bank
from saccade.skills.skill import Skill

REPLAYED = 8
_CENTRE_NOTE = ViewAction("note", marks=(Mark(None, 0.5, 0.5),))


async def require_a_difference(
    answerer: Answerer, incumbent: Skill, candidate: Skill, recorded: Results, may_add: bool = True
) -> None:
    """Refuse a candidate that alters no view. Examples with crops are tried first."""
    ordered = sorted(recorded, key=lambda e: all(a.kind != "zoom" for a in recorded[e].actions))
    firsts = {example.group: example for example in ordered[::-1]}.values()
    for example in sorted(ordered, key=lambda each: each not in firsts)[:REPLAYED]:
        after = await _views(answerer, candidate, example, recorded[example])
        if isinstance(after, str):
            raise Refused(f"it fails on a real picture: {after}")
        before = await _views(answerer, incumbent, example, recorded[example])
        if not (may_add or isinstance(before, str)) and len(after[0]) > len(before[0]):
            raise Refused("it adds a picture")
        if after != before:
            return
    raise Refused("it changes no view that was replayed")


async def _views(
    answerer: Answerer, skill: Skill, example: Example, result: ExampleResult
) -> list[list[tuple[int | None, str]]] | str:
    """What each step would show, or else the interface's fault."""
    query = await asyncio.to_thread(example.query)
    executor, _ = await asyncio.to_thread(answerer.prepare, query, Bank([skill]), lead=skill)
    await executor.first_prompt()
    if (state := executor.state) is None:
        return executor.fault or "it shows nothing"
    actions = [each for each in result.actions if each.kind not in ("answer", "malformed")]
    if executor.max_steps > 1 and all(each.kind != "note" for each in actions):
        actions.append(_CENTRE_NOTE)
    shown = [state.shown]
    try:
        for step, action in enumerate(actions):
            await state.act(action, step, max(executor.max_steps - step - 1, 1))
            shown.append(state.shown)
    except SaccadeError as error:
        return str(error)
    return [[(view.unit, digest_of(view.picture)) for view in views] for views in shown]
