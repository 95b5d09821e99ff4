"""Putting each question to every setting, in the file's order."""

import asyncio
import shutil
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from platformdirs import user_cache_path

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.jobs.budget import CapReached
from cloud_bridge.learning.skills.job import load_writer
from cloud_bridge.models.base import ModelError
from cloud_bridge.models.choice import choose_model
from saccade.errors import SaccadeError
from saccade.files import locked
from saccade.skills.skill import content_hash
from workbench.eval.arm import Arm, evolution, query_for
from workbench.eval.figures import summarise
from workbench.eval.formats import Item
from workbench.eval.plan import Plan, Questions
from workbench.eval.results import Results
from workbench.progress import count_off

FAILURES_IN_A_ROW = 5


class Run:
    """Without a folder it works in the cache, and keeps that only if something is left to do."""

    def __init__(self, plan: Plan, folder: Path | None) -> None:
        self._plan = plan
        self._questions = Questions(plan)
        self._model = choose_model(plan.bridge.model)
        self._scenes = self._questions.scenes(self._model)
        self._conditions = self._questions.conditions(self._model)
        self._keep = folder is not None
        name = content_hash([self._conditions, [*map(str, plan.settings)]])
        self._folder = folder or user_cache_path("saccade") / "eval" / name
        self._failed: dict[str, dict[str, str]] = defaultdict(dict)
        self._in_a_row: dict[str, int] = defaultdict(int)
        self._stopped: str | None = None

    async def run(self) -> dict[str, Any]:
        with ExitStack() as stack:
            busy = SaccadeError(f"another run is at work in {self._folder}")
            stack.enter_context(locked(self._folder / "results.lock", busy))
            self._results = await asyncio.to_thread(Results, self._folder, self._conditions)
            stack.enter_context(closing(self._results.database))
            arms = await self._arms(stack)
            await self._ask_all(arms)
            report = await asyncio.to_thread(self._report, arms)
        if not (self._keep or self._stopped or report["failed"]):
            await asyncio.to_thread(shutil.rmtree, self._folder)
        return report

    async def _arms(self, stack: ExitStack) -> list[Arm]:
        plan, arms = self._plan, []
        answerer = await Answerer.load(self._model, plan.bridge.answers)
        evolves = any(setting.evolves for setting in plan.settings)
        writer = await load_writer(plan.bridge.evolver, answerer) if evolves else self._model
        for setting in plan.settings:
            parts = (setting, self._folder, plan.seeds, answerer, writer, plan.bridge)
            arms.append(await asyncio.to_thread(Arm, *parts))
            stack.enter_context(closing(arms[-1].wearer.database))
        return arms

    async def _ask_all(self, arms: Sequence[Arm]) -> None:
        done = {arm: await asyncio.to_thread(self._results.of, str(arm.setting)) for arm in arms}
        left = [(n, i) for n, i in self._questions if any(i.id not in done[arm] for arm in arms)]
        if resumed := len(self._questions.ready) - len(left):
            click.echo(f"Resuming after {resumed} questions", err=True)
        # A provider takes the settings side by side. A model of one's own takes them in turn.
        self._turn = asyncio.Semaphore(len(arms) if self._model.capabilities.concurrent else 1)
        for place, item in count_off(left, "Questions"):
            try:
                chosen = await asyncio.to_thread(self._scenes.evidence, item.source, item.question)
            except SaccadeError as error:
                self._questions.unreadable[item.id] = str(error)
                continue
            async with asyncio.TaskGroup() as group:
                for arm in (arm for arm in arms if item.id not in done[arm]):
                    group.create_task(self._ask(arm, place, item, chosen[arm.setting.frames]))
            if self._stopped:
                return

    async def _ask(self, arm: Arm, place: int, item: Item, evidence: Sequence[Evidence]) -> None:
        name, scorer = str(arm.setting), self._plan.scorer
        try:
            async with self._turn:
                query = query_for(item, place, self._scenes.within_limit(evidence), scorer)
                query = replace(query, originals=self._scenes.originals(item.source))
                result = await arm.ask(item, query, scorer)
        except CapReached as error:
            self._stopped = str(error).replace("evolver.daily_dollars", "--evolver-dollars")
        except ModelError as error:
            self._failed[name][item.id] = str(error)
            self._in_a_row[name] += 1
            if self._in_a_row[name] >= FAILURES_IN_A_ROW:
                self._stopped = f"{FAILURES_IN_A_ROW} calls in a row failed: {error}"
        else:
            self._in_a_row[name] = 0
            result.thinned = len(result.frames) < len(evidence)
            await asyncio.to_thread(self._results.add, result)

    def _report(self, arms: Sequence[Arm]) -> dict[str, Any]:
        scored = {}
        for arm in arms:
            stored = self._results.of(str(arm.setting))
            scored[str(arm.setting)] = [stored[i.id] for _, i in self._questions if i.id in stored]
        if not any(scored.values()):
            failures = [cause for failed in self._failed.values() for cause in failed.values()]
            causes = [*failures, *self._questions.unreadable.values(), self._stopped]
            raise SaccadeError(f"no question could be scored: {causes[0]}")
        with (self._folder / "results.jsonl").open("w") as file:
            file.writelines(f"{r.model_dump_json()}\n" for rows in scored.values() for r in rows)
        figures = summarise(scored)
        for arm, row in zip(arms, figures["settings"], strict=True):
            failed = self._failed[row["name"]]
            row |= {"failed": len(failed), "failed_causes": failed}
            row |= {"evolver": evolution(arm.wearer)} if arm.setting.evolves else {}
        options = [len(item.options) for _, item in self._questions]
        return {
            **{key: figures["settings"][0][key] for key in ("questions", "accuracy", "interval")},
            "model": self._model.name,
            "chance": sum(1 / count for count in options) / len(options) if all(options) else None,
            **self._questions.counts(),
            "failed": sum(map(len, self._failed.values())),
            "stopped": self._stopped,
            **figures,
        }
