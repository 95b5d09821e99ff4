"""The options that say which data folder and which wearer a command is about."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cloud_bridge.settings import default_data_folder, find_settings
from cloud_bridge.storage.devices import DeviceRegistry, plain_name
from saccade.errors import SaccadeError

if TYPE_CHECKING:
    from cloud_bridge.storage.wearers import Wearer

data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    default=default_data_folder,
    envvar="SACCADE_BRIDGE_DATA",
    help="The folder of databases and bridge.toml.  [default: ~/.local/share/saccade/bridge]",
)
wearer_option = click.option("--wearer", metavar="NAME", help="Needed if there are several.")


@contextmanager
def open_wearer(data: Path, name: str | None) -> Iterator["Wearer"]:
    from cloud_bridge.storage.wearers import WearerRegistry

    with closing(DeviceRegistry(data)) as devices:
        known = devices.wearers()
    if not known:
        raise SaccadeError(f"{data} has no wearers yet: run `saccade-bridge pair NAME`")
    matching = [each for each in known if name is None or each == plain_name(name)]
    if len(matching) != 1:
        raise SaccadeError(f"give --wearer one of: {', '.join(known)}")
    with closing(WearerRegistry(data, find_settings(data, None).storage)) as wearers:
        yield wearers.get(matching[0])
