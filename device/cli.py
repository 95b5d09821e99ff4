"""The `saccade-device` command."""

import asyncio
import json
import sys
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import click

from device.settings import DeviceSettings, default_settings_file
from device.storage.ownership import is_anothers
from device.storage.store import DeviceStore
from saccade.commands import CommandGroup, json_option, run_until_stopped, show_bank, start_logging
from saccade.errors import SaccadeError
from saccade.settings import load_settings
from saccade.skills.history import BankHistory

settings_option = click.option(
    "--config",
    "settings",
    type=click.Path(path_type=Path),
    default=default_settings_file,
    envvar="SACCADE_DEVICE_CONFIG",
    callback=lambda _context, _option, path: load_settings(DeviceSettings, path),
    help="The settings file.  [default: ~/.config/saccade/device.toml]",
)


@click.group(cls=CommandGroup)
@click.version_option(package_name="saccade-glasses")
def main() -> None:
    """The glasses."""


@main.command()
@settings_option
def run(settings: DeviceSettings) -> None:
    """Watch, listen and answer."""
    from device.app import open_glasses
    from device.system.process import limit_process

    async def wear() -> bool:
        async with open_glasses(settings) as glasses:
            return await glasses.run()

    limit_process()
    start_logging()
    if run_until_stopped(wear()) is False:
        sys.exit(1)


@main.command()
@click.option("--root", type=click.Path(path_type=Path), default="/", help="Where the system is.")
def setup(root: Path) -> None:
    """Take the settings from saccade.txt on the boot partition. A mistake is spoken."""
    from device.setup.apply import SystemPaths, set_up, speak_mistake

    start_logging()
    try:
        click.echo(set_up(SystemPaths(root)))
    except SaccadeError as mistake:
        asyncio.run(speak_mistake(mistake, SystemPaths(root)))
        raise


@main.command()
@settings_option
@json_option
def doctor(settings: DeviceSettings, as_json: bool) -> None:
    """Try each part, and name the fix for any that fails. Stop the service first."""
    from device.doctor import run_checks

    async def report() -> bool:
        healthy = True
        async for result in run_checks(settings):
            healthy &= result.ok
            line = f"{'ok' if result.ok else 'FAIL':<5}{result.part:<13}{result.detail}"
            click.echo(json.dumps(asdict(result)) if as_json else line)
        return healthy

    sys.exit(0 if asyncio.run(report()) else 1)


@main.command()
@settings_option
@json_option
def skills(settings: DeviceSettings, as_json: bool) -> None:
    """List the device's copy of the skill bank."""
    with closing(DeviceStore(settings.store).database) as database:
        bank = BankHistory(database, versions_kept=1).current()
    if bank is None or is_anothers(settings.store.folder, settings.bridge):
        raise click.ClickException("no skills yet: they arrive when the device reaches the bridge")
    show_bank(bank, as_json)
