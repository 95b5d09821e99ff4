"""The options that several commands take, and the settings that they make."""

from pathlib import Path
from typing import Any, get_args

import click

from cloud_bridge.cli.options import combine, config_option, model_options, with_model
from cloud_bridge.seeds import seed_bank
from cloud_bridge.settings import BridgeSettings, ServiceSettings
from saccade.commands import PATH, json_option
from saccade.gate import GateName, GateSettings
from saccade.settings import load_settings, override
from saccade.skills.bank import Bank
from saccade.skills.folders import load_skills

EVOLVER_DOLLARS = 5.0
_EVOLVER_CALLS = 100_000


gate_option = click.option(
    "--gate",
    "gate_settings",
    type=click.Choice(get_args(GateName), case_sensitive=False),
    default=GateSettings().name,
    show_default=True,
    callback=lambda _context, _option, name: GateSettings(name=name),
)
bank_option = click.option(
    "--bank", type=PATH, help="A folder of skills, in place of the seed skills."
)
bridge_options = combine(model_options, config_option)
writer_options = combine(
    click.option("--evolver-model", metavar="NAME", help="[default: the answering model]"),
    click.option("--evolver-base-url", metavar="URL", help="That model's server."),
)
_cap_option = click.option(
    "--evolver-dollars",
    default=EVOLVER_DOLLARS,
    show_default=True,
    help="The most that one setting's evolver spends in 24 hours.",
)
experiment_options = combine(writer_options, _cap_option, bridge_options, json_option)
eval_options = combine(
    click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the first N."),
    click.option("--dry-run", is_flag=True, help="Price the run, and call no model."),
    experiment_options,
)


def load_bank(folder: Path | None) -> Bank:
    return Bank(load_skills(folder)) if folder else seed_bank()


def bridge_settings(config: Path | None, model: str | None, base_url: str | None) -> BridgeSettings:
    """Return the settings that the values of `bridge_options` stand for."""
    settings = load_settings(BridgeSettings, config) if config else BridgeSettings()
    return with_model(settings, model, base_url)


def experiment_settings(
    evolver_model: str | None,
    evolver_base_url: str | None,
    evolver_dollars: float = EVOLVER_DOLLARS,
    **bridge: Any,
) -> BridgeSettings:
    """Return `bridge_settings`, with the evolver's model and a cap fit for an experiment."""
    settings = bridge_settings(**bridge)
    start = ServiceSettings() if evolver_model else settings.evolver.model
    writer = override(start, name=evolver_model, base_url=evolver_base_url)
    caps = {"daily_dollars": evolver_dollars, "daily_calls": _EVOLVER_CALLS}
    return settings.model_copy(update={"evolver": override(settings.evolver, model=writer, **caps)})
