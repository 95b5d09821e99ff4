"""The executor's loop, which calls the model until it answers."""

import asyncio
import json
import logging
import re
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field, replace

from cloud_bridge.answering.executor.actions import ViewAction, read_action
from cloud_bridge.answering.executor.prompts import LAST_STEP, MALFORMED, with_views
from cloud_bridge.answering.executor.sources import View
from cloud_bridge.answering.executor.state import ViewState
from cloud_bridge.answering.policy import AnswerPolicy
from cloud_bridge.answering.repetition import until_it_loops
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.prompt import Picture, Prompt, Usage
from cloud_bridge.core.query import Query
from cloud_bridge.models.base import CutOff, ToolCalls, VisionModel
from saccade.errors import SaccadeError
from saccade.skills.skill import Skill
from saccade.wire import Notice

_JSON_BEGINS = re.compile(r"[{`]")
_NAMES_AN_ACTION = re.compile(r"""["'](?:action|regions)["']\s*:""", re.IGNORECASE)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Step:
    """One call to the model. `views` is empty if the plain pictures were sent."""

    prompt: Prompt
    views: list[View]
    reply: str
    usage: Usage
    action: ViewAction | None = None
    cut_off: CutOff | None = None

    @property
    def pictures(self) -> Sequence[Picture]:
        """The pictures that were sent, in the order in which the model met them."""
        return self.prompt.pictures[: self.usage.pictures][::-1]


@dataclass
class Trace:
    """The steps of one answer. `fault` says why a skill's interface could not be used."""

    steps: list[Step] = field(default_factory=list)
    fault: str | None = None
    view_bytes: int = 0
    used_tools: bool = False

    @property
    def answered(self) -> bool:
        return (action := self.steps[-1].action) is None or action.kind == "answer"

    @property
    def broke_off(self) -> bool:
        return self.steps[-1].cut_off is not None

    @property
    def units(self) -> set[int]:
        """The places in the pool of the pictures that views were made from."""
        return {unit for step in self.steps for view in step.views for unit in view.units}

    def frames(self, evidence: Sequence[Evidence]) -> list[str]:
        """The ids of the pictures that the model saw, plain or through a view."""
        plain = max((step.usage.pictures for step in self.steps if not step.views), default=0)
        places = {*range(plain), *(len(evidence) - 1 - unit for unit in self.units)}
        return [evidence[place].id for place in sorted(places)]


class Retraction:
    """A signal that the unfinished sentence led to an action or a tool, and is not said."""


@dataclass
class Executor:
    """The loop that shows a model a skill's views, and carries out its actions until it answers.

    Each call is a fresh request. With no `skill`, or if its interface fails, `plain` is sent.
    """

    model: VisionModel
    policy: AnswerPolicy
    query: Query
    plain: Prompt
    skill: Skill | None
    state: ViewState | None = None
    fault: str | None = None

    @property
    def max_steps(self) -> int:
        most = self.policy.settings.steps
        return self.query.steps or min(most, (self.skill and self.skill.steps) or most)

    async def first_prompt(self) -> Prompt:
        if self.skill and self.query.evidence:
            try:
                max_pictures = self.model.capabilities.max_pictures
                self.state = await ViewState.open(self.query, self.skill, max_pictures)
            except SaccadeError as error:
                self._fall_back(error)
        return await self._prompt(acts=self.max_steps > 1)

    async def run(self, trace: Trace) -> AsyncIterator[str | Notice | Retraction]:
        """Yield the answer's text as it is written, and add each call to `trace`."""
        prompt, left = await self.first_prompt(), self.max_steps
        reads_actions = self.policy.takes_actions and self.state is not None
        setbacks, thoughts = 0, []
        while True:
            trace.fault = self.fault
            async for event in self._call(prompt, trace, reads_actions):
                yield event
            action, left = trace.steps[-1].action, left - 1
            if action is None or action.kind == "answer" or not left:
                return
            if action.note:
                thoughts.append(f"Your earlier note: {json.dumps(action.note)}")
            if setback := await self._act(action, len(trace.steps) - 1, left):
                setbacks += 1
            if setbacks > 1 or self.state is None:
                left = 1
            countdown = LAST_STEP if left == 1 else f"You have {left} replies left."
            prompt = await self._prompt(acts=left > 1)
            notes = "\n".join(filter(None, [prompt.notes, *thoughts, setback, countdown]))
            prompt = replace(prompt, notes=notes)

    async def _call(
        self, prompt: Prompt, trace: Trace, reads_actions: bool
    ) -> AsyncIterator[str | Notice | Retraction]:
        """Make one call. Speech is passed on at once, up to anything that may begin an action."""
        reply, passed, holding = "", 0, not self.query.spoken
        cut_off = None
        events = self.model.stream(prompt)
        if self.query.spoken:
            events = until_it_loops(events, len(prompt.pictures))
        async for event in events:
            if isinstance(event, Usage):
                usage = event
            elif isinstance(event, Notice):
                yield event
            elif isinstance(event, CutOff):
                if event.error and not self.query.spoken:
                    raise event.error  # or a benchmark would score an outage as a wrong answer
                cut_off = event
            elif isinstance(event, ToolCalls):
                reply, passed, holding = "", 0, not self.query.spoken
                trace.used_tools = True
                yield Retraction()
            else:
                reply += event
                if not holding:
                    prose = _JSON_BEGINS.split(event, maxsplit=1)[0] if reads_actions else event
                    passed, holding = passed + len(prose), prose != event
                    yield prose
        action = await asyncio.to_thread(read_action, reply) if reads_actions else None
        if action and passed and not _NAMES_AN_ACTION.search(reply):
            action = None  # it is reading out something that has braces in it
        trace.view_bytes = self.state.sources.fetched_bytes if self.state else 0
        views = self.state.shown[-usage.pictures :] if self.state else []
        trace.steps.append(Step(prompt, views, reply, usage, action, cut_off))
        if action:
            yield Retraction()
        if trace.answered:
            yield self._answer_text(action, reply[passed:])

    def _answer_text(self, action: ViewAction | None, rest: str) -> str:
        """The part of an answer not yet passed on. A point is moved from its view to the source."""
        if self.query.form == "point" and self.state:
            action = action or read_action(json.dumps({"answer": rest}))
            for mark in action.marks if action else ():
                if view := self.state.locate(mark.image):
                    return "{:.4f}, {:.4f}".format(*view.box.outward(mark.x, mark.y))
        return action.answer if action else rest

    async def _prompt(self, acts: bool) -> Prompt:
        if self.state is None:
            return self.plain
        plain, coarse = self.plain, self.policy.settings.coarse_previews
        return await asyncio.to_thread(with_views, plain, self.state, self.query, acts, coarse)

    async def _act(self, action: ViewAction, step: int, left: int) -> str | None:
        """Carry out an action, and return why it did nothing, in words for the model."""
        if action.kind == "malformed" or self.state is None:
            return MALFORMED
        try:
            return await self.state.act(action, step, left)
        except SaccadeError as error:
            self._fall_back(error)
            return None

    def _fall_back(self, error: SaccadeError) -> None:
        self.state, self.fault = None, str(error)
        log.warning("Sending the plain view, not %s's: %s", self.skill and self.skill.name, error)
