"""The options that several of the commands take."""

from pathlib import Path
from typing import get_args

import click

from cloud_bridge.cli.options import with_model
from cloud_bridge.settings import BridgeSettings
from saccade.gate import GateName, GateSettings
from saccade.settings import load_settings

FILE = click.Path(path_type=Path)

gate_option = click.option(
    "--gate",
    "gate_settings",
    type=click.Choice(get_args(GateName), case_sensitive=False),
    default=GateSettings().name,
    show_default=True,
    callback=lambda _context, _option, name: GateSettings(name=name),
)


def bridge_settings(config: Path | None, model: str | None, url: str | None) -> BridgeSettings:
    settings = load_settings(BridgeSettings, config) if config else BridgeSettings()
    return with_model(settings, model, url)
