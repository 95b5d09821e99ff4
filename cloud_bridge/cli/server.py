"""The commands that run the bridge, back it up and restore it."""

import asyncio
import logging
from pathlib import Path

import click

from cloud_bridge.cli.allocator import give_back_large_blocks
from cloud_bridge.cli.data import data_option
from cloud_bridge.cli.options import config_option, model_options, with_model
from cloud_bridge.settings import find_settings
from cloud_bridge.storage import backup as backups
from saccade import systemd
from saccade.commands import PATH, allow_many_files, run_until_stopped, start_logging
from saccade.settings import override

log = logging.getLogger(__name__)


@click.command()
@data_option
@config_option
@click.option("--host", help="The address to listen on.  [default: 127.0.0.1]")
@click.option("--port", type=int, help="[default: 8765]")
@model_options
def serve(
    data: Path,
    config: Path | None,
    host: str | None,
    port: int | None,
    model: str | None,
    base_url: str | None,
) -> None:
    """Take keyframes and answer questions."""
    from cloud_bridge.app import load_models, serving
    from cloud_bridge.models.embedded import EmbeddedModel

    settings = with_model(find_settings(data, config), model, base_url)
    server = override(settings.server, host=host, port=port)
    settings = settings.model_copy(update={"server": server})

    async def run() -> None:
        models = await load_models(settings)
        # The embedded model reuses large blocks, and would be 7% slower.
        if not isinstance(models.answerer.model, EmbeddedModel):
            give_back_large_blocks()
        async with serving(data, settings, models) as address:
            names = models.answerer.model.name, models.transcriber.name
            log.info("Listening on %s with %s and %s", address, *names)
            await systemd.supervise(lambda: asyncio.to_thread(data.is_dir))

    start_logging()
    allow_many_files()
    with backups.sole_use(data):
        run_until_stopped(run())


@click.command()
@click.argument("folder", type=PATH)
@data_option
def backup(folder: Path, data: Path) -> None:
    """Copy the databases and settings to a new folder. The bridge may be running.

    What is damaged is left out and named, and the exit status is then 1.
    """
    click.echo(f"Wearers copied to {folder}: {backups.back_up(data, folder)}")


@click.command()
@click.argument("folder", type=PATH)
@click.option("--wearer", metavar="NAME", help="Restore only this one.")
@data_option
def restore(folder: Path, wearer: str | None, data: Path) -> None:
    """Put a backup in place of the data. Stop the bridge first.

    A wearer whom the backup does not hold stays as they are.
    """
    from cloud_bridge.privacy.erasure import reapply_erasures

    aside = backups.restore(folder, data, reapply_erasures, wearer)
    click.echo(f"Restored. The data that was there is in {aside}")
    for part in backups.left_out(folder):
        click.echo(f"The backup had left out {part}, so that is not restored", err=True)
    if kept := sorted({*backups.wearers_in(data)} - {*backups.wearers_in(folder)}):
        click.echo(f"Not in the backup, and kept as they were: {', '.join(kept)}", err=True)
