"""The commands that issue and revoke the tokens of glasses, programs and owners."""

import json
from contextlib import closing
from functools import partial
from pathlib import Path

import click

from cloud_bridge.cli.data import data_option
from cloud_bridge.cli.options import config_option
from cloud_bridge.settings import find_settings
from cloud_bridge.setup_file import card_warnings, one_line_certificate, write_setup_file
from cloud_bridge.storage.devices import DeviceRegistry, Role, plain_name
from cloud_bridge.storage.release_keys import public_key
from saccade.commands import PATH, json_option
from saccade.errors import SaccadeError


@click.command()
@click.argument("name")
@click.option("--wearer", metavar="NAME", help="Whose glasses they are.  [default: NAME]")
@click.option("--card", type=PATH, help="Write saccade.txt, a Pi's set-up file, to this folder.")
@click.option(
    "--trust", type=PATH, metavar="PEM", help="A self-signed certificate for it to trust."
)
@click.option("--program", is_flag=True, help="A token for the chat and MCP routes only.")
@click.option("--announce", is_flag=True, help="A program's token that can make the glasses speak.")
@data_option
@config_option
@json_option
def pair(
    name: str,
    wearer: str | None,
    card: Path | None,
    trust: Path | None,
    program: bool,
    announce: bool,
    data: Path,
    config: Path | None,
    as_json: bool,
) -> None:
    """Issue a token for a device, and print the start of its settings file."""
    program = program or announce
    if program and card:
        raise SaccadeError("--card is for glasses, not for a --program")
    server = find_settings(data, config).server
    link = {"url": server.public_url or server.address(server.port)}
    if trust:
        link["certificate"] = one_line_certificate(trust)
    with closing(DeviceRegistry(data)) as devices:
        if card:
            issue = partial(devices.pair, name, wearer)
            key = public_key(data)
            path = write_setup_file(card, link["url"], link.get("certificate"), issue, key)
            done = {"name": plain_name(name), "card": str(path)}
            click.echo(json.dumps(done) if as_json else f"Now add the Wi-Fi or the APN to {path}")
            for warning in (warnings := card_warnings(link["url"])):
                click.echo(f"Warning: {warning}", err=True)
            if not (warnings or server.public_url):
                click.echo(f"Check its url too: can the glasses reach {link['url']}?", err=True)
            return
        role: Role = "program" if program else "glasses"
        link["token"] = devices.pair(name, wearer, role, may_announce=announce)
    if as_json:
        click.echo(json.dumps({"name": plain_name(name)} | link))
        return
    if program:
        click.echo(f"OPENAI_BASE_URL={link['url']}/v1\nOPENAI_API_KEY={link['token']}")
        return
    click.echo("# Save this as the device's device.toml. The token is not shown again.\n[bridge]")
    for key, value in link.items():
        click.echo(f"{key} = {json.dumps(value)}")


@click.command("owner")
@click.argument("wearer", required=False)
@data_option
@config_option
@json_option
def owner_key(wearer: str | None, data: Path, config: Path | None, as_json: bool) -> None:
    """Issue the key to a wearer's page. An earlier key and its sessions stop working."""
    server = find_settings(data, config).server
    with closing(DeviceRegistry(data)) as devices:
        known = devices.wearers()
        if wearer is None and len(known) != 1:
            choices = f", one of: {', '.join(known)}" if known else ""
            raise SaccadeError(f"name the wearer{choices}")
        name = plain_name(known[0] if wearer is None else wearer)
        key, url = devices.owner_key(name), server.public_url or server.address(server.port)
    if as_json:
        click.echo(json.dumps({"wearer": name, "url": url, "key": key}))
        return
    if known and name not in known:
        click.echo(f"{name} is a new wearer, beside {', '.join(known[:20])}", err=True)
    click.echo(f"Open {url} and sign in to {name}'s page with this key, shown only now:\n{key}")


@click.command()
@click.argument("name")
@data_option
def revoke(name: str, data: Path) -> None:
    """Make a device's token useless at once. Its wearer's data stays."""
    with closing(DeviceRegistry(data)) as devices:
        devices.revoke(name)
    click.echo(f"Revoked {plain_name(name)}")


@click.command("devices")
@data_option
def list_devices(data: Path) -> None:
    """List the paired devices and their wearers."""
    with closing(DeviceRegistry(data)) as devices:
        for device in devices.all():
            right = ", may announce" if device.may_announce else ""
            role = f"  (program{right})" if device.role == "program" else ""
            revoked = "  (revoked)" if device.revoked else ""
            click.echo(f"{device.name:<24} {device.wearer}{role}{revoked}")
