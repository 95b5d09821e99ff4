"""The `saccade evolve` command."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from cloud_bridge.cli.options import evolution_options
from saccade.commands import PATH, json_option, start_logging
from saccade.settings import override
from saccade.skills.skill import content_hash
from workbench.options import bridge_options, experiment_settings, writer_options
from workbench.progress import run_resumable


@click.command()
@click.argument("path", metavar="TASK", type=PATH)
@click.option("--skill", type=PATH, help="The folder to start from.  [default: the whole frame]")
@click.option("--scorer", help="exact_match, edit_similarity, anls, gist or file.py:function.")
@evolution_options
@click.option("--baseline", is_flag=True, help="Also test plain pictures at the same token budget.")
@click.option("--compare", type=PATH, multiple=True, help="Also test the skill in this folder.")
@click.option("--out", type=PATH, help="The run's folder.  [default: a new one under evolved]")
@click.option("--check", is_flag=True, help="Check the task, and call no model.")
@writer_options
@bridge_options
@json_option
def evolve(
    path: Path,
    skill: Path | None,
    scorer: str | None,
    rules: dict[str, Any],
    baseline: bool,
    compare: Sequence[Path],
    out: Path | None,
    check: bool,
    as_json: bool,
    **models: Any,
) -> None:
    """Evolve what a skill shows the model. TASK is a task.yaml, or a data.jsonl.

    The same command goes on from where it was stopped.
    """
    from cloud_bridge.answering.answerer import Answerer
    from cloud_bridge.learning.skills.job import load_writer
    from cloud_bridge.learning.views import run
    from cloud_bridge.learning.views.history import RunHistory
    from cloud_bridge.models.choice import choose_model
    from workbench.evolve.scoring import TaskScorer
    from workbench.evolve.task import load_task, read_task, starting_skill

    file, settings = read_task(path), experiment_settings(**models)
    file = file.model_copy(update={"initial_skill": skill or file.initial_skill})
    task = load_task(file, TaskScorer(scorer or file.scorer, Path() if scorer else path.parent))
    rivals = {f"{folder}/": starting_skill(folder) for folder in compare}
    task = replace(task, rules=override(task.rules, **rules), baseline=baseline, rivals=rivals)
    click.echo(task.splits, err=not check)
    if check:
        return

    async def work() -> tuple[Path, RunHistory]:
        answerer = await Answerer.load(choose_model(settings.model), settings.answers)
        writer = await load_writer(settings.evolver, answerer)
        name = content_hash([run.conditions(task, answerer, writer), not task.rules.rounds])[:8]
        folder = out or Path("evolved", f"{file.data.resolve().parent.name}-{name}")
        return folder, (await run.evolve(task, answerer, writer, folder))[1]

    start_logging()
    folder, history = run_resumable(work())
    click.echo(history.model_dump_json() if as_json else history.summary())
    click.echo(f"The report is {folder / 'report.html'}", err=True)
    if history.changed:
        final = folder / "snapshots" / "final"
        click.echo(f"To wear the result: saccade-bridge skills import {final}", err=True)
    if history.changed and not file.initial_skill:
        click.echo("First say in its SKILL.md's description what it is for.", err=True)
