"""From scored rounds to each setting's accuracy and cost, and each pair's difference."""

import json
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import click

from cloud_bridge.core.prompt import Usage, total
from cloud_bridge.learning.statistics import Comparison
from saccade.errors import SaccadeError, one_line
from workbench.arena.learner import Learner
from workbench.arena.results import Result, Results
from workbench.arena.scenarios import Scenario
from workbench.bench.tables import show_table
from workbench.eval.arm import evolution
from workbench.eval.figures import Scores, pair_up

Scored = Mapping[str, Sequence[Result]]


def gather(
    head: Mapping[str, Any],
    learners: Sequence[Learner],
    scenarios: Sequence[Scenario],
    results: Results,
) -> dict[str, Any]:
    """It also writes each scenario's `results.json`. The headline is the first setting's."""
    scores, settings = {}, []
    for learner in learners:
        played = {s.id: rounds for s in scenarios if (rounds := results.of(learner.setting, s))}
        if played:
            scores[str(learner.setting)] = _scores(played)
            settings.append(_setting(head, learner, played))
    if not settings:
        raise SaccadeError(f"no round could be scored: {head['stopped']}")
    headline = {key: settings[0][key] for key in ("macro", "micro", "rounds", "dollars")}
    return {**headline, **head, "settings": settings, "pairs": pair_up(scores)}


def _setting(head: Mapping[str, Any], learner: Learner, played: Scored) -> dict[str, Any]:
    each = [
        {
            "run_id": learner.folder.name,
            "scenario": id,
            "backend": head["backend"],
            "model": head["model"],
            "keyframe_mode": str(learner.setting.frames),
            "n_rounds": len(rounds),
            "n_passed": sum(result.passed for result in rounds),
            "outcome_accuracy": fmean(result.passed for result in rounds),
            "per_question": {result.id: result.model_dump(exclude={"id"}) for result in rounds},
        }
        for id, rounds in played.items()
    ]
    for id, figures in zip(played, each, strict=True):
        (learner.folder / id / "results.json").write_text(json.dumps(figures, indent=2))
    rounds = [result for results in played.values() for result in results]
    usage = total([Usage(r.frames, r.input_tokens, r.output_tokens, r.dollars) for r in rounds])
    return {
        "name": str(learner.setting),
        "macro": fmean(fmean(result.passed for result in results) for results in played.values()),
        "micro": fmean(result.passed for result in rounds),
        "rounds": len(rounds),
        "errors": sum(bool(result.error) for result in rounds),
        "input_tokens": usage.input_tokens,
        "output_tokens": usage.output_tokens,
        "dollars": usage.dollars,
        **({"evolver": evolution(learner.wearer)} if learner.setting.evolves else {}),
        "scenarios": each,
    }


def _scores(played: Scored) -> Scores:
    return {(id, r.id): (float(r.passed), id) for id, rounds in played.items() for r in rounds}


def show(figures: Mapping[str, Any]) -> None:
    for setting in figures["settings"]:
        click.echo(setting["name"])
        for each in setting["scenarios"]:
            failed = [id for id, result in each["per_question"].items() if not result["passed"]]
            line = f"{each['scenario']}: {each['n_passed']} of {each['n_rounds']}"
            click.echo("  " + one_line(line + f"; failed {', '.join(failed)}" * bool(failed)))
        if evolver := setting.get("evolver"):
            skills = ", ".join(f"{count} {fate}" for fate, count in evolver["skills"].items())
            cost = (
                "an unknown price" if evolver["dollars"] is None else f"${evolver['dollars']:.2f}"
            )
            click.echo(
                f"  Evolver: {evolver['calls']} calls for {cost}; skills: {skills or 'none'}"
            )
    show_table(
        f"\n{figures['backend']}, {figures['model']}",
        {setting["name"]: setting for setting in figures["settings"]},
        {
            "macro": ("macro", ".1%"),
            "micro": ("micro", ".1%"),
            "rounds": ("rounds", "d"),
            "errors": ("errors", "d"),
            "input_tokens": ("tokens in", ",d"),
            "dollars": ("dollars", ".3f"),
        },
    )
    for pair in figures["pairs"]:
        comparison = Comparison(**{k: v for k, v in pair.items() if k not in ("from", "to")})
        click.echo(f"{pair['from']} to {pair['to']}: {comparison}")
