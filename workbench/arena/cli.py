"""The command."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cloud_bridge.cli.options import config_option, model_options
from saccade.commands import json_option, run_until_stopped
from saccade.errors import SaccadeError, one_line
from saccade.gate import GateSettings
from saccade.skills.bank import Bank
from saccade.skills.folders import load_skills
from workbench.eval.cli import evolver_options, settings_from, settings_of
from workbench.options import FILE, gate_option

if TYPE_CHECKING:
    from workbench.arena.scenarios import Scenario


@click.command()
@click.argument("folder", metavar="[DIR]", type=FILE, required=False)
@click.option(
    "--backend",
    type=click.Choice(["saccade", "claude-code", "codex"], case_sensitive=False),
    default="saccade",
    show_default=True,
)
@click.option("--frames", multiple=True, help="gate, fill-N or uniform-N.  [default: gate]")
@click.option(
    "--learning", multiple=True, help="plain, seeds, memory, cat or guide.  [default: seeds]"
)
@click.option("--bank", type=FILE, help="A folder of skills, in place of the seed skills.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the first N scenarios.")
@click.option("--out", type=FILE, help="A folder in which to keep the results and workspaces.")
@click.option(
    "--round-dollars",
    type=click.FloatRange(0.001, 1000),
    default=2.0,
    show_default=True,
    help="A round that has cost this much is stopped, and fails.",
)
@click.option("--check", is_flag=True, help="Only validate the scenarios.")
@click.option("--no-sandbox", is_flag=True, help="Run the scenarios' code with all of your rights.")
@gate_option
@evolver_options
@model_options
@config_option
@json_option
def arena(
    folder: Path | None,
    backend: str,
    frames: Sequence[str],
    learning: Sequence[str],
    bank: Path | None,
    limit: int | None,
    out: Path | None,
    round_dollars: float,
    check: bool,
    no_sandbox: bool,
    gate_settings: GateSettings,
    as_json: bool,
    **models: Any,
) -> None:
    """Score an agent on VisualClawArena's scenarios, or on the three samples if DIR is left out.

    Give --frames or --learning several values, with commas, to compare every combination.
    """
    from cloud_bridge.seeds import seed_bank
    from workbench.arena import report
    from workbench.arena.run import Plan, Run
    from workbench.arena.sandbox import Sandbox
    from workbench.arena.scenarios import SAMPLE, find

    scenarios = find(folder or SAMPLE)[:limit]
    if check:
        sys.exit(0 if _check(scenarios, as_json) else 1)
    for scenario in scenarios:
        scenario.validate()
        if out and any(out.resolve().is_relative_to(p) for p in (scenario.spec, scenario.data)):
            raise SaccadeError(f"--out must be outside the scenario {scenario.id}")
    settings = settings_of(frames, learning, "seeds")
    if any(setting.frames.kind == "all" for setting in settings):
        raise SaccadeError("an agent cannot take all frames: use gate, fill-N or uniform-N")
    plan = Plan(
        scenarios=scenarios,
        settings=settings,
        backend=backend,
        bridge=settings_from(**models),
        gate=gate_settings,
        seeds=Bank(load_skills(bank)) if bank else seed_bank(),
        round_dollars=round_dollars,
        sandbox=Sandbox(walled=not no_sandbox),
    )
    if (figures := run_until_stopped(Run(plan, out).run())) is None:
        raise SaccadeError("stopped: the same command goes on from here")
    if as_json:
        click.echo(json.dumps(figures))
    else:
        report.show(figures)
    if figures["stopped"]:
        raise SaccadeError(f"stopped early, and the same command goes on: {figures['stopped']}")


def _check(scenarios: Sequence["Scenario"], as_json: bool) -> bool:
    from workbench.arena.check import faults_of
    from workbench.progress import count_off

    found = {scenario: faults_of(scenario) for scenario in count_off(scenarios, "Scenarios")}
    if as_json:
        faults = {scenario.id: faults for scenario, faults in found.items()}
        click.echo(json.dumps({"valid": not any(found.values()), "faults": faults}))
    else:
        for scenario, each in found.items():
            for line in each or [f"valid, with {len(scenario.rounds)} rounds"]:
                click.echo(one_line(f"{scenario.id}: {line}"), err=bool(each))
    return not any(found.values())
