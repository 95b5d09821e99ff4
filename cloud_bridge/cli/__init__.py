"""The `saccade-bridge` command."""

import click

from saccade.commands import CommandGroup


def _commands() -> tuple[click.Command, ...]:
    from cloud_bridge.cli import devices, releases, server, skills, wearer

    return (
        *(server.serve, server.backup, server.restore),
        *(devices.pair, devices.owner_key, devices.revoke, devices.list_devices),
        *(wearer.answers, wearer.memories, wearer.workspace, wearer.gate),
        *(skills.skills, skills.evolve, releases.release),
    )


@click.group(cls=CommandGroup, with_extras=_commands)
@click.version_option(package_name="saccade-glasses")
def main() -> None:
    """The server that the glasses talk to."""
