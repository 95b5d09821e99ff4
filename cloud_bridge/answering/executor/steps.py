"""Calling the model until it answers. Each call is a fresh request, and the last must answer."""

import asyncio
import json
import logging
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from cloud_bridge.answering.executor import prompts
from cloud_bridge.answering.executor.actions import ViewAction, read_action
from cloud_bridge.answering.executor.sources import View
from cloud_bridge.answering.executor.state import ViewState
from cloud_bridge.core.prompt import Prompt, Usage
from cloud_bridge.core.query import Query
from cloud_bridge.models.base import VisionModel
from saccade.errors import SaccadeError
from saccade.skills.skill import Skill

_JSON_BEGINS = re.compile(r"[{`]")
_NAMES_AN_ACTION = re.compile(r"""["'](?:action|regions)["']\s*:""", re.IGNORECASE)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Step:
    """`views` are those of the prompt, in the order shown; none if the plain view was sent."""

    prompt: Prompt
    views: list[View]
    reply: str
    usage: Usage
    action: ViewAction | None = None


@dataclass
class Trace:
    """`fault` says why the interface gave way to the plain view."""

    steps: list[Step] = field(default_factory=list)
    fault: str | None = None
    view_bytes: int = 0


@dataclass(frozen=True)
class Listener:
    """`retract` drops what has been written but is not yet a whole sentence."""

    write: Callable[[str], None]
    retract: Callable[[], None]
    notify: Callable[[str], None]


@dataclass
class Executor:
    """`plain` is the request with no interface, and `most` the pictures that one may hold."""

    model: VisionModel
    query: Query
    plain: Prompt
    skill: Skill | None
    steps: int
    most: int
    coarse: bool
    trace: Trace = field(default_factory=Trace)
    desk: ViewState | None = None

    async def first_prompt(self) -> Prompt:
        if self.skill and self.query.evidence:
            try:
                self.desk = await ViewState.open(self.query, self.skill, self.most)
            except SaccadeError as error:
                self._give_way(error)
        return await self._prompt(acts=self.steps > 1)

    async def run(self, listener: Listener) -> None:
        prompt = await self.first_prompt()
        if self.desk is None:
            pieces: list[str] = []

            def write(piece: str) -> None:
                pieces.append(piece)
                listener.write(piece)

            usage = await self.model.reply(prompt, write, listener.notify)
            self.trace.steps.append(Step(prompt, [], "".join(pieces), usage))
            return
        left, setbacks, thoughts = self.steps, 0, []
        while (action := await self._call(prompt, listener)) and (left := left - 1):
            thoughts += [f"Your earlier note: {json.dumps(action.note)}"] * bool(action.note)
            setback = await self._act(action, left)
            setbacks += bool(setback)
            left = 1 if setbacks > 1 or self.desk is None else left
            news = [setback, prompts.LAST_STEP if left == 1 else f"You have {left} replies left."]
            prompt = await self._prompt(acts=left > 1)
            notes = "\n".join(filter(None, [prompt.notes, *thoughts, *news]))
            prompt = replace(prompt, notes=notes)

    async def _prompt(self, acts: bool) -> Prompt:
        if self.desk is None:
            return self.plain
        parts = (self.plain, self.desk, self.query, acts, self.coarse)
        return await asyncio.to_thread(prompts.with_views, *parts)

    async def _act(self, action: ViewAction, left: int) -> str | None:
        if action.kind == "malformed" or self.desk is None:
            return prompts.MALFORMED
        try:
            refusal = await self.desk.act(action, len(self.trace.steps) - 1, left)
        except SaccadeError as error:
            self._give_way(error)
            return None
        return refusal.reason if refusal else None

    def _give_way(self, error: SaccadeError) -> None:
        self.desk, self.trace.fault = None, str(error)
        log.warning("Sending the plain view, not %s's: %s", self.skill and self.skill.name, error)

    async def _call(self, prompt: Prompt, listener: Listener) -> ViewAction | None:
        """None means that it answered. Speech streams up to anything that may begin an action."""
        pieces: list[str] = []
        passed, holding = 0, not self.query.spoken

        def write(piece: str) -> None:
            nonlocal passed, holding
            pieces.append(piece)
            if not holding:
                prose, *rest = _JSON_BEGINS.split(piece, maxsplit=1)
                passed, holding = passed + len(prose), bool(rest)
                listener.write(prose)

        usage = await self.model.reply(prompt, write, listener.notify)
        reply = "".join(pieces)
        action = None if self.model.small else await asyncio.to_thread(read_action, reply)
        if action and passed and not _NAMES_AN_ACTION.search(reply):
            action = None  # it is reading out something that has braces in it
        self.trace.view_bytes = self.desk.sources.fetched_bytes if self.desk else 0
        views = self.desk.shown[-usage.pictures :] if self.desk else []
        self.trace.steps.append(Step(prompt, views, reply, usage, action))
        if action is None:
            answer = reply[passed:]
            action = ViewAction("answer", answer=answer)
            if self.query.form == "point":
                action = read_action(json.dumps({"answer": answer})) or action
        else:
            listener.retract()
        if action.kind != "answer":
            return action
        listener.write(self._on_the_source(action))
        return None

    def _on_the_source(self, action: ViewAction) -> str:
        if self.query.form == "point" and self.desk:
            for mark in action.marks:
                if view := self.desk.locate(mark.image):
                    return "{:.4f}, {:.4f}".format(*view.box.outward(mark.x, mark.y))
        return action.answer
