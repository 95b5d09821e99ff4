"""A whole run, from the starting skill to the folder that it leaves."""

import asyncio
import json
import logging
import shutil
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.learning.examples import SPLITS, Splits, batches, capped
from cloud_bridge.learning.runner import Results, mean_score, paired, scores
from cloud_bridge.learning.views.acceptance import LEAST_NET_REPAIRS, AcceptanceTest
from cloud_bridge.learning.views.baseline import baseline
from cloud_bridge.learning.views.history import HeldOutResult, RunHistory
from cloud_bridge.learning.views.journal import FILE_NAME, CachedModel, Journal
from cloud_bridge.learning.views.model_proposer import ModelProposer
from cloud_bridge.learning.views.report import write_report
from cloud_bridge.learning.views.resumable import ResumableRunner
from cloud_bridge.learning.views.rounds import EvolutionState, Proposer, ViewEvolver
from cloud_bridge.learning.views.rules import EvolutionRules
from cloud_bridge.learning.views.search_proposer import SearchProposer
from cloud_bridge.models.base import VisionModel
from saccade.errors import SaccadeError
from saccade.files import locked_async
from saccade.settings import override
from saccade.skills.folders import save_files
from saccade.skills.skill import Skill

_ROOM_FOR_ANY_SKILL = 100_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class EvolutionTask:
    """`data` changes if any question, picture or the scorer does. `rivals` are only tested."""

    start: Skill
    splits: Splits
    rules: EvolutionRules
    data: str
    seed: int = 42
    baseline: bool = False
    rivals: Mapping[str, Skill] = field(default_factory=dict)


def settled(job: EvolutionTask, answerer: Answerer, writer: VisionModel) -> EvolutionTask:
    """With the choices made that depend on the models, and the splits within their caps."""
    rules, splits = job.rules, job.splits
    proposer = rules.proposer or ("model" if writer.capabilities.follows_instructions else "search")
    reads = proposer == "model" and answerer.policy.takes_skills
    if rules.scope == "reader" and not reads:
        raise SaccadeError(
            "evolving the reader takes the model proposer, and an answering model that is given "
            "skills: name a larger model"
        )
    splits = Splits(
        splits.train,
        capped(splits.gate, rules.gate_question_cap, job.seed),
        capped(splits.test, rules.test_question_cap, job.seed),
    )
    rules = override(rules, proposer=proposer, scope=None if reads else "interface")
    return replace(job, rules=rules, splits=splits)


def conditions(job: EvolutionTask, answerer: Answerer, writer: VisionModel) -> dict[str, Any]:
    """More rounds may be added to a run, so their number is not among these."""
    return {
        "questions": job.data,
        "starting skill": job.start.digest,
        "models": [answerer.model.name, writer.name],
        "rules": [job.seed, job.rules.model_dump(exclude={"rounds"})],
    }


async def evolve(
    job: EvolutionTask, answerer: Answerer, writer: VisionModel, folder: Path
) -> tuple[Skill, RunHistory]:
    job = settled(job, answerer, writer)
    await asyncio.to_thread(_require_own, folder)
    busy = SaccadeError(f"another run is at work in {folder}")
    async with locked_async(folder / "journal.lock", busy):
        journal = await asyncio.to_thread(Journal, folder, conditions(job, answerer, writer))
        with closing(journal.database):
            if (played := len(await asyncio.to_thread(journal.note, "played"))) > job.rules.rounds:
                raise SaccadeError(
                    f"{folder} has played {played} rounds: for fewer, name a new --out"
                )
            room = override(answerer.settings, skill_tokens=_ROOM_FOR_ANY_SKILL, hot_skills=1)
            answerer = Answerer(CachedModel(answerer.model, journal), answerer.ranker, room)
            return await _run(
                job, ResumableRunner(answerer, journal), CachedModel(writer, journal), folder
            )


def _require_own(folder: Path) -> None:
    names = {each.name for each in folder.iterdir()} if folder.exists() else set()
    if FILE_NAME not in names and names - {"journal.lock"}:
        raise SaccadeError(f"{folder} is in use, and holds no run: name a new or empty --out")


async def _run(
    job: EvolutionTask, runner: ResumableRunner, writer: VisionModel, folder: Path
) -> tuple[Skill, RunHistory]:
    rules, splits, journal = job.rules, job.splits, runner.journal
    search = rules.proposer == "search"
    proposer: Proposer = SearchProposer(runner) if search else ModelProposer(writer, runner, rules)
    rounds = ViewEvolver(
        job.start, proposer, AcceptanceTest(runner, splits.gate, rules.rule), rules
    )
    progress = rounds.progress
    history = RunHistory(
        skill=job.start.name,
        model=runner.answerer.model.name,
        proposer="search" if search else writer.name,
        rules=rules,
        questions={name: len(getattr(splits, name)) for name in SPLITS},
        sources={name: len({e.group for e in getattr(splits, name)}) for name in SPLITS},
    )
    too_few = history.sources["gate"] < 2 or len(splits.gate) < LEAST_NET_REPAIRS
    if too_few and rules.rounds and rules.rule == "proven":
        log.warning("The gate split is too small to prove any gain: add to it, or use --rule paper")
    await asyncio.to_thread(shutil.rmtree, folder / "snapshots", ignore_errors=True)
    await asyncio.to_thread(_save, folder, history, progress, "round00")
    stream = batches(splits.train, rules.train_batch_size, job.seed)
    for number in range(1, rules.rounds + 1):
        before = progress.incumbent
        await rounds.play(next(stream))
        await asyncio.to_thread(journal.note, "played", [str(number)])
        snapshot = None if progress.incumbent is before else f"round{number:02}"
        await asyncio.to_thread(_save, folder, history, progress, snapshot)

    final = progress.incumbent
    log.info("Scoring the start and the result on %d test questions", len(splits.test))
    history.changed = final is not job.start
    history.test_uses = len(await asyncio.to_thread(journal.note, "tested", [final.digest]))
    skills = {"start": job.start, "result": final, **job.rivals}
    arms = {name: await runner.run(skill, splits.test) for name, skill in skills.items()}
    if job.baseline:
        arms["baseline"] = await baseline(runner, final, splits)
    history.test = {name: _arm(results, arms["start"]) for name, results in arms.items()}
    history.calls, history.dollars = await asyncio.to_thread(journal.spent)
    await asyncio.to_thread(_save, folder, history, progress, "final")
    await asyncio.to_thread(write_report, folder / "report.html", history, final, arms, runner)
    await asyncio.to_thread(journal.drop_pictures)
    return final, history


def _arm(results: Results, start: Results) -> HeldOutResult:
    tokens = [each.input_tokens for each in results.values()]
    view_bytes = fmean(each.view_bytes for each in results.values())
    return HeldOutResult(
        questions=len(results),
        score=mean_score(results),
        pictures=fmean(each.pictures for each in results.values()),
        input_tokens=None if None in tokens else sum(filter(None, tokens)) / len(tokens),
        view_bytes=view_bytes,
        view_share=view_bytes / fmean(each.original_bytes for each in results),
        against_start=paired(scores(start), scores(results)),
    )


def _save(
    folder: Path, history: RunHistory, progress: EvolutionState, snapshot: str | None
) -> None:
    history.rounds = progress.rounds
    if snapshot:
        save_files(progress.incumbent.files, folder / "snapshots" / snapshot)
    book = {"format": 1, "strategies": [s.model_dump() for s in progress.book.strategies.values()]}
    (folder / "history.json").write_text(json.dumps(history.model_dump(), indent=1))
    (folder / "strategy_book.json").write_text(json.dumps(book, indent=1))
