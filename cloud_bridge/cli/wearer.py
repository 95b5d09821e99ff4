"""The commands that show a wearer's answers, memories, files and gate settings."""

import json
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import click

from cloud_bridge.cli.data import data_option, open_wearer, wearer_option
from saccade.commands import json_option
from saccade.errors import SaccadeError
from saccade.gate import GateSettings
from saccade.settings import override
from saccade.skills.bank import Bank


@click.command()
@data_option
@wearer_option
@click.option("--last", default=20, type=click.IntRange(1, 100_000), show_default=True)
@json_option
def answers(data: Path, wearer: str | None, last: int, as_json: bool) -> None:
    """Show the latest answers, with their frames, skills, tokens, cost and time."""
    with open_wearer(data, wearer) as found:
        for record in found.turns.latest(last):
            click.echo(record.model_dump_json() if as_json else record.summary())


@click.command()
@click.option("--name", help="fixation, handmade or paper.")
@click.option("--threshold", type=float, help="Above 1 keeps fewer frames; below 1, more.")
@click.option("--refresh-minutes", type=float, help="The age at which a scene is pictured afresh.")
@click.option("--daily-mb", type=float, help="The data budget.")
@click.option("--reset", is_flag=True, help="Start from the defaults, which have no data budget.")
@data_option
@wearer_option
def gate(data: Path, wearer: str | None, reset: bool, **flags: object) -> None:
    """Show or change the gate settings that a wearer's glasses get with the bank."""

    def edit(old: Bank) -> Bank:
        settings = override(GateSettings().over({} if reset else old.gate), **flags)
        return Bank(old.skills.values(), settings.model_dump(exclude_unset=True))

    with open_wearer(data, wearer) as found:
        bank = found.change_bank(edit, "gate settings from the owner")
    for key, value in GateSettings().over(bank.gate):
        click.echo(f"{key:<16} {'none' if value is None else value}")


@click.command()
@click.option("--forget", "id", metavar="ID", help="Remove this one.")
@data_option
@wearer_option
@json_option
def memories(id: str | None, data: Path, wearer: str | None, as_json: bool) -> None:
    """List the facts and the confirmed and corrected answers that the wearer has given."""
    from cloud_bridge.privacy.erasure import erase_memory

    with open_wearer(data, wearer) as found:
        if id is None:
            listed = found.memories.all()
        elif memory := found.memories.get(id):
            erase_memory(found, memory)
            listed = [memory]
        else:
            raise SaccadeError(f"no memory has the id {id}")
    for each in listed:
        told = f"{datetime.fromtimestamp(each.at):%Y-%m-%d %H:%M}"
        words = f"{each.question} {each.text}".strip()
        line = f"{each.id}  {told}  {'forgotten' if id else each.kind:<9}  {words}"
        click.echo(json.dumps(asdict(each)) if as_json else line)


@click.command()
@data_option
@wearer_option
@json_option
def workspace(data: Path, wearer: str | None, as_json: bool) -> None:
    """Show where the wearer's files are, and what the agent last did to them."""
    with open_wearer(data, wearer) as found:
        found.workspace.prepare()
        folder, change_sets = found.workspace.folder, found.workspace.change_sets()[::-1]
    changes, files = [each.summary() for each in change_sets], [*folder.sizes()]
    if as_json:
        click.echo(json.dumps({"folder": str(folder.root), "files": files, "changes": changes}))
        return
    click.echo(folder.root)
    for each in changes:
        when = f"{datetime.fromtimestamp(each['at']):%Y-%m-%d %H:%M}"
        click.echo(f"{when}  {each['request']}  ({', '.join(each['files'])})")
