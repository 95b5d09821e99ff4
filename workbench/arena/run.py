"""Taking each setting through each scenario's rounds, in order."""

import asyncio
import shutil
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from cloud_bridge.core.evidence import Evidence
from cloud_bridge.jobs.budget import CapReached
from cloud_bridge.models.base import ModelError, VisionModel
from cloud_bridge.models.choice import choose_model
from cloud_bridge.models.embedding import Embedder
from cloud_bridge.retrieval.skills import SkillRanker
from cloud_bridge.settings import BridgeSettings
from saccade.errors import SaccadeError
from saccade.files import locked
from saccade.folder import Folder
from saccade.gate import GateSettings
from saccade.settings import override
from saccade.skills.bank import Bank
from saccade.skills.skill import content_hash
from workbench.arena import keyframes, report
from workbench.arena.backend import ROUND_S, Assignment, Backend, OwnAgent
from workbench.arena.formats import CheckRound, ChoiceRound, Round
from workbench.arena.learner import Learner
from workbench.arena.programs import PROGRAMS
from workbench.arena.results import Result, Results
from workbench.arena.sandbox import Sandbox
from workbench.arena.scenarios import Scenario
from workbench.arena.scoring import BrokenChecker, Verdict, judge_choice, run_check
from workbench.eval.arm import Setting
from workbench.eval.frames import Policy
from workbench.progress import count_off


@dataclass(frozen=True)
class Plan:
    scenarios: Sequence[Scenario]
    settings: Sequence[Setting]
    backend: str
    bridge: BridgeSettings
    gate: GateSettings
    seeds: Bank
    round_dollars: float
    sandbox: Sandbox

    @property
    def conditions(self) -> dict[str, Any]:
        bridge = self.bridge
        return {
            "backend": self.backend,
            "model": [bridge.model.name, bridge.model.base_url],
            "evolver": [bridge.evolver.model.name, bridge.evolver.model.base_url],
            "--round-dollars": self.round_dollars,
            "gate": self.gate.name,
            "skills": self.seeds.version,
        }


class Run:
    """Without a folder it works in the cache, and keeps that only if something is left to do."""

    def __init__(self, plan: Plan, folder: Path | None) -> None:
        self._plan, self._keep = plan, folder is not None
        name = content_hash(
            [plan.conditions, [*map(str, plan.settings)], [s.digest for s in plan.scenarios]]
        )
        self._folder = (folder or user_cache_path("saccade") / "arena" / name).resolve()
        self._model: VisionModel | None = None
        self._backend: Backend
        if program := PROGRAMS.get(plan.backend):
            secret = [path for s in plan.scenarios for path in (s.spec, s.data)]
            model = plan.bridge.model
            self._backend = program(
                model.name, model.base_url, plan.sandbox, [*secret, self._folder]
            )
        else:
            service = plan.bridge.model
            if "timeout_s" not in service.model_fields_set:  # nobody is waiting to hear it
                service = override(service, timeout_s=ROUND_S / 2)
            self._model = choose_model(service)
            self._backend = OwnAgent(self._model)

    async def run(self) -> dict[str, Any]:
        plan, stopped = self._plan, None
        checks = any(isinstance(each, CheckRound) for s in plan.scenarios for each in s.rounds)
        if checks or plan.backend in PROGRAMS:
            await plan.sandbox.require()
        with ExitStack() as stack:
            busy = SaccadeError(f"another run is at work in {self._folder}")
            stack.enter_context(locked(self._folder / "arena.lock", busy))
            self._results = await asyncio.to_thread(Results, self._folder, plan.conditions)
            stack.enter_context(closing(self._results.database))
            learners = await self._learners(stack)
            try:
                for scenario in count_off(plan.scenarios, "Scenarios"):
                    await self._play(scenario, learners)
            except (ModelError, CapReached, BrokenChecker) as error:
                stopped = str(error).replace("evolver.daily_dollars", "--evolver-dollars")
            head = {"backend": plan.backend, "model": self._backend.model, "stopped": stopped}
            parts = (head, learners, plan.scenarios, self._results)
            figures = await asyncio.to_thread(report.gather, *parts)
        if not (self._keep or stopped):
            await asyncio.to_thread(shutil.rmtree, self._folder)
        return figures

    async def _learners(self, stack: ExitStack) -> list[Learner]:
        plan, writer = self._plan, None
        if any(setting.evolves for setting in plan.settings):
            named = plan.bridge.evolver.model
            writer = await asyncio.to_thread(choose_model, named) if named.name else self._model
            if writer is None:
                raise SaccadeError(f"{plan.backend} cannot write skills: give --evolver-model")
            await writer.load()
        ranker, learners = SkillRanker((await asyncio.to_thread(Embedder)).embed), []
        for setting in plan.settings:
            parts = (setting, self._folder, plan.seeds, ranker, writer, plan.bridge)
            learners.append(await asyncio.to_thread(Learner, *parts))
            stack.enter_context(closing(learners[-1].wearer))
        return learners

    async def _play(self, scenario: Scenario, learners: Sequence[Learner]) -> None:
        """Each round works on a copy of the last one's files, so a stop leaves no half round."""
        frames: dict[Policy, list[Evidence]] = {}
        for learner in learners:
            done = len(await asyncio.to_thread(self._results.of, learner.setting, scenario))
            folder = learner.folder / scenario.id
            for place, round in [*enumerate(scenario.rounds)][done:]:
                policies = [each.setting.frames for each in learners]
                frames = frames or await asyncio.to_thread(
                    keyframes.choose, scenario, policies, self._plan.gate
                )
                own = frames[learner.setting.frames]
                files = await asyncio.to_thread(_next_files, scenario, folder, place, own)
                result = await self._round(scenario, round, learner, files, own)
                await asyncio.to_thread(self._results.add, learner.setting, scenario, result)
            await asyncio.to_thread(_finish, folder, len(scenario.rounds))

    async def _round(
        self,
        scenario: Scenario,
        round: Round,
        learner: Learner,
        files: Folder,
        frames: Sequence[Evidence],
    ) -> Result:
        id, shows = f"{scenario.id}/{round.id}", keyframes.cites_the_clip(round.question)
        context, shown = await learner.retrieve(id, round.question), [*frames] * shows
        request, started = _request(round, shown), time.monotonic()
        attempt = await self._backend.attempt(
            Assignment(request, files, frames, shows, context, self._plan.round_dollars)
        )
        seconds = time.monotonic() - started
        if attempt.error:
            verdict = Verdict(False)
        elif isinstance(round, ChoiceRound):
            verdict = judge_choice(attempt.reply, round.eval)
        else:
            verdict = await run_check(scenario, round.eval, files, self._plan.sandbox)
        result = Result(
            id=round.id,
            type=round.type,
            passed=verdict.passed,
            detail=verdict.detail,
            error=attempt.error,
            reply=attempt.reply,
            frames=len(shown),
            skills=context.skills.hot,
            steps=attempt.steps,
            input_tokens=attempt.usage.input_tokens,
            output_tokens=attempt.usage.output_tokens,
            dollars=attempt.usage.dollars,
            seconds=seconds,
        )
        await asyncio.to_thread(learner.learn, id, round, result, shown)
        return result


def _request(round: Round, frames: Sequence[Evidence]) -> str:
    lines = [f"The clip's keyframes are {', '.join(each.id for each in frames)}.\n"] * bool(frames)
    lines.append(round.question)
    if isinstance(round, ChoiceRound):
        lines += [f"{letter}. {text}" for letter, text in round.eval.options.items()]
        lines.append(r"End your reply with the best option's letter, written as \bbox{X}.")
    return "\n".join(lines)


def _next_files(scenario: Scenario, folder: Path, place: int, frames: Sequence[Evidence]) -> Folder:
    last, files = Folder(folder / f"round-{place}"), Folder(folder / f"round-{place + 1}")
    for old in (path for path in folder.glob("round-*") if path != last.root):
        shutil.rmtree(old)
    if place and not last.root.is_dir():
        raise SaccadeError(f"{last.root} is gone, so this run cannot go on: name a new --out")
    if place:
        last.copy_to(files)
    else:
        scenario.lay_out(files)
    for update in scenario.rounds[place].update_ids:
        scenario.update(files, update)
    for frame in frames:
        files.clear(frame.id)
        files.write(frame.id, frame.jpeg)
    return files


def _finish(folder: Path, rounds: int) -> None:
    if (last := folder / f"round-{rounds}").is_dir():
        Folder(last).copy_to(Folder(folder / "workspace"))
    for old in folder.glob("round-*"):
        shutil.rmtree(old)
