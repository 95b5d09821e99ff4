"""The command."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast, get_args

import click

from cloud_bridge.cli.options import F, config_option, model_options
from cloud_bridge.settings import BridgeSettings, ServiceSettings
from saccade.commands import json_option, run_until_stopped
from saccade.errors import SaccadeError
from saccade.files import require_writable
from saccade.gate import GateSettings
from saccade.settings import override, spelling
from saccade.skills.bank import Bank
from saccade.skills.folders import load_skills
from workbench.options import FILE, bridge_settings, gate_option

if TYPE_CHECKING:
    from workbench.eval.arm import Setting
    from workbench.eval.plan import Plan

EVOLVER_DOLLARS = 5.0
_EVOLVER_CALLS = 100_000


def _with(command: F, *options: Callable[[F], F]) -> F:
    for option in reversed(options):
        command = option(command)
    return command


def writer_options(command: F) -> F:
    return _with(
        command,
        click.option("--evolver-model", metavar="NAME", help="[default: the answering model]"),
        click.option("--evolver-base-url", metavar="URL", help="That model's server."),
    )


def evolver_options(command: F) -> F:
    return _with(
        command,
        writer_options,
        click.option(
            "--evolver-dollars",
            type=float,
            default=EVOLVER_DOLLARS,
            show_default=True,
            help="The most that one setting's evolver spends in 24 hours.",
        ),
    )


def run_options(command: F) -> F:
    return _with(
        command,
        click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the first N."),
        click.option("--dry-run", is_flag=True, help="Price the run, and call no model."),
        evolver_options,
        model_options,
        config_option,
        json_option,
    )


def settings_from(
    config: Path | None,
    model: str | None,
    base_url: str | None,
    evolver_model: str | None,
    evolver_base_url: str | None,
    evolver_dollars: float = EVOLVER_DOLLARS,
) -> BridgeSettings:
    settings = bridge_settings(config, model, base_url)
    start = ServiceSettings() if evolver_model else settings.evolver.model
    writer = override(start, name=evolver_model, base_url=evolver_base_url)
    caps = {"daily_dollars": evolver_dollars, "daily_calls": _EVOLVER_CALLS}
    return settings.model_copy(update={"evolver": override(settings.evolver, model=writer, **caps)})


def carry_out(plan: "Plan", out: Path | None, dry_run: bool) -> dict[str, Any]:
    from workbench.eval.dry_run import price
    from workbench.eval.run import Run

    report = price(plan) if dry_run else run_until_stopped(Run(plan, out).run())
    if report is None:
        raise SaccadeError("stopped: the same command goes on from here")
    return report


def _listed(typed: Sequence[str]) -> list[str]:
    return [part for each in typed for part in map(str.strip, each.lower().split(",")) if part]


def settings_of(frames: Sequence[str], learning: Sequence[str], default: str) -> list["Setting"]:
    """Every combination, once."""
    from workbench.eval.arm import Learning, Setting
    from workbench.eval.frames import Policy

    ways = _listed(learning) or [default]
    if unknown := [way for way in ways if way not in get_args(Learning)]:
        raise SaccadeError(f"{unknown[0]} is no way to learn: use {', '.join(get_args(Learning))}")
    policies = map(Policy.parse, _listed(frames) or ["gate"])
    return [*dict.fromkeys(Setting(p, cast(Learning, way)) for p in policies for way in ways)]


def _conditions(typed: Sequence[str]) -> dict[str, set[str]]:
    where: dict[str, set[str]] = defaultdict(set)
    for each in typed:
        key, equals, values = each.partition("=")
        if not equals:
            raise SaccadeError(f"--where needs FIELD=VALUE, such as duration=long, and not {each}")
        where[spelling(key)] |= set(map(spelling, values.split(",")))
    return where


@click.command("eval")
@click.argument("questions", type=FILE)
@click.option("--media", type=FILE, help="The folder of videos.  [default: that of QUESTIONS]")
@click.option("--frames", multiple=True, help="gate, fill-N, uniform-N or all.  [default: gate]")
@click.option(
    "--learning",
    multiple=True,
    help="plain, seeds, memory, cat or guide.  [default: seeds; plain for the embedded model]",
)
@click.option("--answers", type=FILE, help="EgoSchema's answers, if not beside QUESTIONS.")
@click.option("--where", multiple=True, metavar="FIELD=VALUE", help="Such as duration=long.")
@click.option(
    "--scorer",
    type=click.Choice(["exact", "anls", "gist"], case_sensitive=False),
    default="exact",
    show_default=True,
    help="For questions without options.",
)
@click.option("--bank", type=FILE, help="A folder of skills, in place of the seed skills.")
@click.option("--out", type=FILE, help="A folder in which to keep every answer, and the plot.")
@click.option("--plot", type=FILE, metavar="PNG", help="Draw each setting's accuracy and tokens.")
@gate_option
@run_options
def evaluate(
    questions: Path,
    media: Path | None,
    frames: Sequence[str],
    learning: Sequence[str],
    answers: Path | None,
    where: Sequence[str],
    scorer: Any,
    bank: Path | None,
    out: Path | None,
    plot: Path | None,
    gate_settings: GateSettings,
    limit: int | None,
    dry_run: bool,
    as_json: bool,
    **models: Any,
) -> None:
    """Score a model on EgoSchema, NExT-QA, Video-MME, EgoPlan-Bench or a ViewCraft data.jsonl.

    Give --frames or --learning several values, with commas, to compare every combination.
    """
    from cloud_bridge.models.choice import choose_model
    from cloud_bridge.seeds import seed_bank
    from workbench.eval import report
    from workbench.eval.plan import Plan

    bridge = settings_from(**models)
    bare = not (bank or choose_model(bridge.model, to_call=False).capabilities.follows_instructions)
    settings = settings_of(frames, learning, "plain" if bare else "seeds")
    if plot:
        require_writable(plot, ".png")
    plan = Plan(
        questions=questions,
        media=media or questions.parent,
        settings=settings,
        bridge=bridge,
        gate=gate_settings,
        seeds=Bank(load_skills(bank)) if bank else seed_bank(),
        scorer=scorer,
        answers=answers,
        where=_conditions(where),
        limit=limit,
    )
    figures = carry_out(plan, out, dry_run)
    if as_json:
        click.echo(json.dumps(figures))
    else:
        report.show(figures)
    if not dry_run and (picture := plot or (out and out / "plot.png")):
        report.plot(figures, picture)
        click.echo(f"The plot is in {picture}", err=True)
    if figures.get("stopped"):
        raise SaccadeError(f"stopped early: {figures['stopped']}")
